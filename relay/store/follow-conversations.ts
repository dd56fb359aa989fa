import { setTimeout as sleep } from 'node:timers/promises'
import type { Line } from '../model/line.ts'
import { newestSeq, readLines } from './reader.ts'
import { listRecordings, type Recording } from './recordings.ts'

const POLL_MS = 300

function conversations(): Recording[] {
  return listRecordings().filter(({ meta }) => meta.conversationId)
}

/** Yields what is added to any conversation from now on, until `signal` aborts. */
export function followConversations(signal: AbortSignal): AsyncGenerator<{ id: string; lines: Line[] }> {
  // A conversation that is deleted and then posted to again keeps its id, but its lines start over.
  const keyOf = ({ id, meta }: Recording): string => `${id} ${meta.createdAt}`
  const seen = new Map<string, number>()
  for (const recording of conversations()) {
    seen.set(keyOf(recording), newestSeq(recording.logFile))
  }
  function news(recording: Recording): Line[] {
    try {
      const lines = [...readLines(recording.logFile, seen.get(keyOf(recording)))]
      if (lines.length > 0) seen.set(keyOf(recording), lines.at(-1)?.seq ?? 0)
      return lines
    } catch {
      // The conversation has just been deleted.
      return []
    }
  }
  return (async function* () {
    do {
      await sleep(POLL_MS, undefined, { signal }).catch(() => {})
      for (const recording of conversations()) {
        const lines = news(recording)
        if (lines.length > 0) yield { id: recording.id, lines }
      }
    } while (!signal.aborted)
  })()
}
