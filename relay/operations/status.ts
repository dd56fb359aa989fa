import * as z from 'zod'
import { notRunning } from '../control/call.ts'
import { liveStatus } from '../control/relay-calls.ts'
import { describeSession, type Status } from '../control/relay-status.ts'
import { paragraph, words } from '../plain.ts'
import { readPointer } from '../store/project.ts'
import type { Recording } from '../store/recordings.ts'
import { readRun } from '../store/run-file.ts'
import { flagsToServe, type Served, servedBeforeStop, withConversations } from './conversation-server.ts'
import { callerOperation, EXIT } from './operation.ts'
import { otherRelaysText, requireSessionFor, runningRelays } from './other-relays.ts'
import { silentDevServer } from './silent-dev-server.ts'
import { renderStatus } from './status-text.ts'

export function statusExitCode(status: Status): number {
  if (!status.running) return EXIT.failed
  if (status.tunnel.state === 'failed') return EXIT.noTunnel
  return status.tunnel.state === 'starting' ? EXIT.pending : EXIT.done
}

/** Resuming a session that had no public address must not open one. */
function exposureFlag(origin = 'http://127.0.0.1'): string | false {
  if (origin.startsWith('http://127.0.0.1')) return '--no-tunnel'
  return /^http:\/\/[\d.]+:/.test(origin) && '--lan'
}

/**
 * The command that resumes a session. After `stop`, a bare `start` would begin a new one. After any exit but
 * a crash, the dev server and the exposure are forgotten too. `origin` is the session's last address.
 */
export function resumeCommand(recording: Recording, origin: string | undefined, served?: Served): string {
  const pointer = readPointer(recording.meta.root ?? '')
  const isCurrent = pointer?.session === recording.id && !pointer.ended
  const isForgotten = !readRun(recording)
  return words(
    'tapline start',
    isForgotten && (served ? flagsToServe(served) : '<port>'),
    !isCurrent && `--session ${recording.id}`,
    isForgotten && !served?.only && exposureFlag(origin),
  )
}

export async function resumeHint(recording: Recording): Promise<string> {
  const { loadState } = await import('../store/snapshot.ts')
  const command = resumeCommand(recording, loadState(recording).origin, await servedBeforeStop(recording))
  return `To carry this session on, run \`${command}\`.`
}

export const status = callerOperation({
  name: 'status',
  input: z.object({}),
  async run(_input, caller): Promise<Status> {
    const recording = requireSessionFor('status', caller)
    const live = await liveStatus(recording)
    if (live)
      return { ...(await withConversations(live, recording)), devServerDown: await silentDevServer(live) }
    const { loadState } = await import('../store/snapshot.ts')
    const elsewhere = runningRelays()
    return {
      ...describeSession(recording, loadState(recording)),
      running: false,
      elsewhere,
      error: {
        ...notRunning().toJSON(),
        hint: paragraph(await resumeHint(recording), otherRelaysText(elsewhere, 'status')),
      },
    }
  },
  render: (output) => renderStatus(output),
  exitCode: statusExitCode,
})
