import * as z from 'zod'
import { endCompanions } from '../control/companions.ts'
import { endRelay } from '../control/relay-calls.ts'
import { openCheckpoint } from '../model/attempt.ts'
import { paragraph } from '../plain.ts'
import { findSession, readPointer, savePointer } from '../store/project.ts'
import type { Recording } from '../store/recordings.ts'
import { loadState } from '../store/snapshot.ts'
import { callerOperation } from './operation.ts'

export async function stopSession(recording: Recording): Promise<boolean> {
  const wasRunning = await endRelay(recording, 'stopped')
  await endCompanions(recording)
  const { root } = recording.meta
  if (root && readPointer(root)?.session === recording.id) savePointer(root, recording.id, true)
  return wasRunning
}

export const stop = callerOperation({
  name: 'stop',
  input: z.object({}),
  async run(
    _input,
    caller,
  ): Promise<{ stopped: boolean; session?: string; logFile?: string; checkpoint?: string }> {
    const recording = findSession(caller)
    if (!recording) return { stopped: false }
    const stopped = await stopSession(recording)
    return {
      stopped,
      session: recording.id,
      logFile: recording.logFile,
      checkpoint: openCheckpoint(loadState(recording))?.id,
    }
  },
  render: ({ stopped, session, checkpoint }) =>
    paragraph(
      stopped
        ? `Stopped. The links no longer work; the recording ${session} is kept.`
        : 'The relay was not running.',
      checkpoint &&
        `${checkpoint} is unanswered. \`tapline start <port> --session ${session}\` carries it on, and \`tapline cancel ${checkpoint}\` withdraws it.`,
    ),
})
