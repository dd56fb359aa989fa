import * as z from 'zod'
import { endCompanions } from '../control/companions.ts'
import { endRelay } from '../control/relay-calls.ts'
import type { OtherRelay } from '../control/relay-status.ts'
import { openCheckpoint } from '../model/attempt.ts'
import { paragraph } from '../plain.ts'
import { findSession, readPointer, savePointer } from '../store/project.ts'
import type { Recording } from '../store/recordings.ts'
import { loadState } from '../store/snapshot.ts'
import { callerOperation } from './operation.ts'
import { otherRelaysText, runningRelays } from './other-relays.ts'
import { resumeCommand } from './status.ts'

interface Stopped {
  stopped: boolean
  session?: string
  logFile?: string
  checkpoint?: string
  /** Set if a checkpoint is open: the command that resumes the session. */
  resume?: string
  /**
   * Set if there was nothing to stop: the other running relays.
   * `stop` still exits 0, since scripts call it to clean up.
   */
  elsewhere?: OtherRelay[]
}

export async function stopSession(recording: Recording): Promise<boolean> {
  const wasRunning = await endRelay(recording, 'stopped')
  await endCompanions(recording)
  const { root } = recording.meta
  if (root && readPointer(root)?.session === recording.id) savePointer(root, recording.id, true)
  return wasRunning
}

function nothingStoppedText(elsewhere: OtherRelay[]): string {
  if (elsewhere.length === 0) return 'The relay was not running.'
  return paragraph(
    'Nothing was stopped, because no relay runs for this session.',
    otherRelaysText(elsewhere, 'stop'),
  )
}

export const stop = callerOperation({
  name: 'stop',
  input: z.object({}),
  async run(_input, caller): Promise<Stopped> {
    const recording = findSession(caller)
    if (!recording) return { stopped: false, elsewhere: runningRelays() }
    const stopped = await stopSession(recording)
    const state = loadState(recording)
    const checkpoint = openCheckpoint(state)?.id
    return {
      stopped,
      session: recording.id,
      logFile: recording.logFile,
      checkpoint,
      resume: checkpoint && resumeCommand(recording, state.origin),
      elsewhere: stopped ? undefined : runningRelays(),
    }
  },
  render: ({ stopped, session, checkpoint, resume, elsewhere = [] }) =>
    paragraph(
      stopped
        ? `Stopped. The links no longer work; the recording ${session} is kept.`
        : nothingStoppedText(elsewhere),
      checkpoint &&
        `${checkpoint} is unanswered. \`${resume}\` carries it on, and \`tapline cancel ${checkpoint}\` withdraws it.`,
    ),
})
