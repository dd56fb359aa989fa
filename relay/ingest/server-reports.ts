import { setTimeout } from 'node:timers/promises'
import { openCheckpoint } from '../model/attempt.ts'
import { serversOf } from '../model/servers.ts'
import { followedSources } from '../model/state.ts'
import type { Journal } from '../store/journal.ts'

/** Well within the time that a phone waits for the reply to its answer. */
const WAIT_MS = 3000
const CHECK_EVERY_MS = 20

/** For each journal, the time up to which each server command or followed log has delivered all of its events. */
const reports = new WeakMap<Journal, Map<string, number>>()

export function noteReport(journal: Journal, sender: string, sentUpTo: number): void {
  const latest = Math.max(sentUpTo, lastReportOf(journal, sender))
  reports.set(journal, (reports.get(journal) ?? new Map()).set(sender, latest))
}

export function lastReportOf(journal: Journal, sender: string): number {
  return reports.get(journal)?.get(sender) ?? 0
}

/** Delays an answer until the open checkpoint's servers have forwarded the probe events that came before it. */
export async function waitForServers(journal: Journal): Promise<void> {
  const checkpoint = openCheckpoint(journal.state)
  if (!checkpoint) return
  const askedAt = Date.now()
  const deadline = performance.now() + WAIT_MS
  const senders = (): string[] => [
    ...serversOf(checkpoint, journal.state).map(({ id }) => id),
    ...followedSources(journal.state),
  ]
  while (!checkpoint.answer && senders().some((sender) => lastReportOf(journal, sender) < askedAt)) {
    if (performance.now() > deadline) {
      journal.append([{ kind: 'gap', name: 'server_silent', attempt: checkpoint.id, data: {} }])
      return
    }
    await setTimeout(CHECK_EVERY_MS)
  }
}
