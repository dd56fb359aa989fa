import type { DeepBuffer, DeepEntry } from '../deep-buffer.ts'
import type { DeepWireEvent } from '../deep-wire.ts'
import type { DeepEvent, Kernel } from '../kernel.ts'
import { headBytes } from '../text.ts'

/** A page's events that the relay does not have yet. A number up to `last` with no entry was sent or dropped. */
export type Backlog = Pick<DeepBuffer, 'entries' | 'last' | 'size'>

/** Returns an entry's JSON, and caches it. The first call runs the masking of the module that made the event. */
export type Serialise = (entry: DeepEntry, backlog: Backlog) => string

export function createSerialiser({
  guard,
  masker,
  settings,
}: Pick<Kernel, 'guard' | 'masker' | 'settings'>): Serialise {
  const toJson = guard(({ n, addedAt }: DeepEntry, event: DeepEvent) => {
    const { kind, name, t = addedAt, ms, stack } = event
    const sent: DeepWireEvent = {
      n,
      t,
      ms,
      kind,
      name,
      stack: stack && masker.text(headBytes(stack, settings.stringBytes)),
      data: event.data(),
      body: event.body?.(),
    }
    return JSON.stringify(sent)
  })

  return (entry, backlog) => {
    if (typeof entry.content === 'string') return entry.content
    // The relay counts an event that has only a number as lost.
    const json = toJson(entry, entry.content) || `{"n":${entry.n}}`
    backlog.size += json.length - entry.bytes
    Object.assign(entry, { content: json, bytes: json.length })
    return json
  }
}

export function forgetUpTo(backlog: Backlog, n: number): void {
  const firstKept = backlog.entries.findIndex((entry) => entry.n > n)
  const forgotten = backlog.entries.splice(0, firstKept < 0 ? backlog.entries.length : firstKept)
  for (const { bytes } of forgotten) backlog.size -= bytes
}

/**
 * Returns the leading entries that were added by time `until`.
 * Taking a prefix keeps their order if the clock was set back.
 */
export function entriesUntil({ entries }: Backlog, until: number): DeepEntry[] {
  const firstLater = entries.findIndex((entry) => entry.addedAt > until)
  return entries.slice(0, firstLater < 0 ? entries.length : firstLater)
}
