import type { WriteContext } from '../control/call.ts'
import { PREVIEW_AGAIN, stampOf } from '../model/mini-program-build.ts'
import type { State } from '../model/state.ts'
import { clip } from '../plain.ts'
import { readStamp, stampedProgramOf } from '../project/stamp.ts'

/** Warns of phones whose mini program is older than its source, before a person wastes an attempt on it. */
export function staleBuildWarning(
  recording: WriteContext['recording'],
  devices: { id: string; name: string; state: string }[],
  state: State,
): string | undefined {
  const program = stampedProgramOf(recording)
  const current = program && readStamp(recording.meta.root ?? process.cwd(), program.file)
  if (!current) return undefined
  const isStale = ({ id }: { id: string }): boolean => (stampOf(state.devices[id]?.info) ?? current) < current
  const connected = devices.filter((device) => device.state === 'connected')
  // A phone is often in the background while the IDE's simulator is connected.
  const isSimulator = ({ id }: { id: string }): boolean => !!state.devices[id]?.info.simulator
  const stale = (connected.every(isSimulator) ? devices : connected).filter(isStale)
  if (stale.length === 0) return undefined
  const names = stale.map(({ name }) => clip(name, 40)).join(' and ')
  return `${names} last ran a build from before the latest edit. ${PREVIEW_AGAIN} The checkpoint stays open meanwhile.`
}
