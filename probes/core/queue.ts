import type { WireEvent } from './wire.ts'

/** An event that is waiting to be acknowledged, already serialised. */
export type Entry = [n: number, rank: number, json: string]

/** The unacknowledged part of one stream. Numbers up to `last` that it has no entry for were dropped. */
export interface Backlog {
  stream: string
  startedAt: number
  last: number
  acked: number
  entries: Entry[]
}

/** What the person did with the card is never dropped. */
const KEPT_ALWAYS = 2

export function rankOf(kind: WireEvent['kind']): number {
  return kind === 'card' ? KEPT_ALWAYS : kind === 'error' || kind === 'probe' ? 1 : 0
}

export function sizeOf(entries: Entry[]): number {
  return entries.reduce((size, entry) => size + entry[2].length, 0)
}

/** Drops entries until the rest fit: the lowest rank first, and within it the oldest. */
export function shed(entries: Entry[], maxCount: number, maxSize: number): Entry[] {
  let count = entries.length
  let size = sizeOf(entries)
  let kept = entries
  for (let rank = 0; rank < KEPT_ALWAYS; rank++) {
    kept = kept.filter((entry) => {
      if (entry[1] !== rank || (count <= maxCount && size <= maxSize)) return true
      count--
      size -= entry[2].length
      return false
    })
  }
  return kept
}

/** Forgets what the relay has stored, and returns how much room that freed. */
export function acknowledge(backlog: Backlog, n: number): number {
  backlog.acked = Math.max(backlog.acked, Math.min(n, backlog.last))
  const firstKept = backlog.entries.findIndex((entry) => entry[0] > n)
  return sizeOf(backlog.entries.splice(0, firstKept < 0 ? backlog.entries.length : firstKept))
}

export interface Parcel {
  /** The `batches` of a request, as JSON. */
  json: string
  /** The acknowledgements that it should earn. */
  expects: Record<string, number>
}

/** Packs the oldest events of each backlog in turn, up to about `room` characters and at least one event. */
export function pack(backlogs: Backlog[], room: number): Parcel {
  const batches: string[] = []
  const expects: Record<string, number> = {}
  let used = 0
  for (const { stream, startedAt, last, acked, entries } of backlogs) {
    if (acked >= last) continue
    const events: string[] = []
    let to = last
    for (const entry of entries) {
      if (used > 0 && used + entry[2].length > room) {
        to = entry[0] - 1
        break
      }
      used += entry[2].length + 1
      events.push(entry[2])
    }
    expects[stream] = to
    batches.push(`{"stream":"${stream}","startedAt":${startedAt},"to":${to},"events":[${events.join()}]}`)
    // What comes later waits, so that an answer never overtakes an earlier page's evidence.
    if (to < last) break
  }
  return { json: `[${batches.join()}]`, expects }
}
