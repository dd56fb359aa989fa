import { CONVERSATIONS_PORT, servesOnlyConversations } from '../config.ts'
import type { RelayStatus } from '../control/relay-status.ts'
import type { LineOf } from '../model/line.ts'
import type { Recording } from '../store/recordings.ts'
import { readRun } from '../store/run-file.ts'

export type Served = NonNullable<NonNullable<LineOf<'session'>['data']>['conversations']>

/**
 * Adds the details of a `--conversations` relay. The caller counts the conversations, as the relay is polled too often.
 */
export async function withConversations(status: RelayStatus, recording: Recording): Promise<RelayStatus> {
  const config = readRun(recording)?.config
  if (!config?.conversations) return status
  const { countConversations } = await import('../ingest/conversations.ts')
  const { localUrl, devices, checkpoint } = status
  return {
    ...status,
    conversations: {
      count: countConversations(),
      postUrl: `${localUrl}/log`,
      listUrl: `${localUrl}/conversations`,
      only: servesOnlyConversations(config) && devices.length === 0 && !checkpoint,
    },
  }
}

/** How a stopped relay had served conversations. Its run file is gone, so this reads its last `session` line. */
export async function servedBeforeStop(recording: Recording): Promise<Served | undefined> {
  if (readRun(recording) || recording.meta.readOnly) return undefined
  const { firstOf, readLinesBackwards } = await import('../store/reader.ts')
  const lines = readLinesBackwards(recording.logFile)
  return firstOf(lines, (line): line is LineOf<'session'> => line.kind === 'session')?.data?.conversations
}

/** The arguments that `start` needs to serve the conversations again. */
export function flagsToServe({ port, only }: Served): string {
  return `${only ? '' : '<port> '}--conversations${port === CONVERSATIONS_PORT ? '' : ` --port ${port}`}`
}
