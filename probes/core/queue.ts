import type { WireEvent } from './wire.ts'

/** An event that is waiting to be acknowledged, already serialised. Saved queues hold it in this form. */
export type Entry = [n: number, rank: number, json: string]

/** The unacknowledged part of one stream. A number up to `last` with no entry marks a dropped event. */
export interface Backlog {
  stream: string
  startedAt: number
  last: number
  acked: number
  entries: Entry[]
}

const DROPPED_FIRST = 0
const DROPPED_LAST = 1
/** The rank of card events, such as an answer. */
const KEPT_ALWAYS = 2

export function rankOf(kind: WireEvent['kind']): number {
  if (kind === 'card') return KEPT_ALWAYS
  return kind === 'error' || kind === 'probe' ? DROPPED_LAST : DROPPED_FIRST
}

export function sizeOf(entries: Entry[]): number {
  return entries.reduce((size, [, , json]) => size + json.length, 0)
}

/** Drops entries until the rest fit: the lowest rank first, and within it the oldest. */
export function dropToFit(entries: Entry[], maxCount: number, maxSize: number): Entry[] {
  let count = entries.length
  let size = sizeOf(entries)
  let kept = entries
  for (const dropping of [DROPPED_FIRST, DROPPED_LAST]) {
    kept = kept.filter(([, rank, json]) => {
      if (rank !== dropping || (count <= maxCount && size <= maxSize)) return true
      count--
      size -= json.length
      return false
    })
  }
  return kept
}

/** Removes the events that the relay has stored, and returns how many characters that freed. */
export function acknowledge(backlog: Backlog, n: number): number {
  backlog.acked = Math.max(backlog.acked, Math.min(n, backlog.last))
  const firstKept = backlog.entries.findIndex(([number]) => number > n)
  return sizeOf(backlog.entries.splice(0, firstKept < 0 ? backlog.entries.length : firstKept))
}

export interface PackedBatches {
  /** The `batches` of a request, as JSON. */
  json: string
  /** For each stream, the event number that the relay should acknowledge. */
  expects: Record<string, number>
}

/** Packs the oldest events of each backlog in turn, up to about `room` characters and at least one event. */
export function pack(backlogs: Backlog[], room: number): PackedBatches {
  const batches: string[] = []
  const expects: Record<string, number> = {}
  let used = 0
  for (const { stream, startedAt, last, acked, entries } of backlogs) {
    if (acked >= last) continue
    const events: string[] = []
    let to = last
    for (const [n, , json] of entries) {
      if (used > 0 && used + json.length > room) {
        to = n - 1
        break
      }
      used += json.length + 1
      events.push(json)
    }
    expects[stream] = to
    batches.push(`{"stream":"${stream}","startedAt":${startedAt},"to":${to},"events":[${events.join()}]}`)
    // Later backlogs must wait, so that an answer never overtakes an earlier page's evidence.
    if (to < last) break
  }
  return { json: `[${batches.join()}]`, expects }
}
