import type { Platform } from './platform.ts'
import { acknowledge, type Backlog, dropToFit, type PackedBatches, pack, rankOf, sizeOf } from './queue.ts'
import { parseJson } from './text.ts'
import type { Settings, WireEvent } from './wire.ts'

/** Holds this stream's events, and those that earlier streams left in storage, until the relay has them. */
export interface Outbox {
  own: SessionBacklog
  /** `serialise` is given the event's number. */
  add(kind: WireEvent['kind'], serialise: (n: number) => string): void
  isEmpty(): boolean
  pack(room: number): PackedBatches
  acknowledge(acks: Record<string, number>): void
  /**
   * Takes over the queues that other streams left in storage. Returns the last event number of this stream,
   * and of every stream with unsent events.
   */
  adopt(): Record<string, number>
  /** `leaving` says that this stream may never run again. */
  save(leaving?: boolean): void
  /** Forgets every event, as if it had not been recorded. Only for a stream that has sent none. */
  discard(): void
}

interface SessionBacklog extends Backlog {
  session?: string
  /** The recording's id, once known. It lets a page of a later session of that recording send these events. */
  recording?: string | undefined
}

interface Saved extends SessionBacklog {
  savedAt: number
  /** The relay tracks a stream's events per device, so only the same device may send them. */
  device?: string | undefined
  /** Some events did not fit in storage. The stream may still be running, and have them in memory. */
  partial: boolean
}

export const QUEUE_PREFIX = 'tapline:queue:'
const SAVE_DELAY_MS = 200
const PRESUMED_DEAD_MS = 60000
const OTHER_SESSION_KEPT_MS = 24 * 60 * 60 * 1000

/** `session` keeps queues apart when two sessions have used one origin. */
export function createOutbox(
  { clock, storage, randomId, isAlone }: Pick<Platform, 'clock' | 'storage' | 'randomId' | 'isAlone'>,
  session: string,
  settings: Pick<Settings, 'queueEvents' | 'queueBytes' | 'storedBytes'>,
  device?: string,
): Outbox {
  const own: SessionBacklog = {
    session,
    stream: randomId().slice(0, 10),
    startedAt: clock.now(),
    last: 0,
    acked: 0,
    entries: [],
  }
  const keyOf = (backlog: SessionBacklog): string =>
    `${QUEUE_PREFIX}${backlog.session || session}:${backlog.stream}`
  const mayAdopt = (saved: Saved): boolean =>
    (saved.device || device) === device &&
    ((saved.session || session) === session || (!!own.recording && saved.recording === own.recording))
  let adopted: Saved[] = []
  let size = 0
  let isSaved = false
  let cancelSave: (() => void) | undefined

  /**
   * The adopted queues that are no longer in storage, which the app may have cleared. If another tab has sent
   * them, sending them again does no harm.
   */
  const cleared = (): Saved[] => adopted.filter((backlog) => !storage.read(keyOf(backlog)))

  function save(leaving?: boolean): void {
    cancelSave?.()
    cancelSave = undefined
    if (leaving) for (const backlog of cleared()) storage.write(keyOf(backlog), JSON.stringify(backlog))
    if (own.acked >= own.last) {
      if (isSaved) storage.remove(keyOf(own))
      isSaved = false
      return
    }
    isSaved = true
    let room = adopted.reduce((left, backlog) => left - sizeOf(backlog.entries), settings.storedBytes)
    // When storage is nearly full, retry with fewer events. Even a record with no events reveals the loss.
    for (;;) {
      const entries = dropToFit(own.entries, Infinity, room)
      const partial = !leaving && entries.length < own.entries.length
      const saved: Saved = { ...own, entries, partial, device, savedAt: clock.now() }
      if (storage.write(keyOf(own), JSON.stringify(saved)) || room <= 0) return
      room = Math.floor(Math.min(room, size) / 4)
    }
  }

  function adopt(): Record<string, number> {
    const marks: Record<string, number> = { [own.stream]: own.last }
    adopted = cleared()
    for (const { stream, last } of adopted) marks[stream] = last
    for (const key of new Set(storage.keys())) {
      if (!key.startsWith(QUEUE_PREFIX) || key === keyOf(own)) continue
      const saved = parseJson<Saved>(storage.read(key))
      const age = saved && Array.isArray(saved.entries) ? Math.abs(clock.now() - saved.savedAt) : Infinity
      if (saved && age < Infinity && key === keyOf(saved) && mayAdopt(saved)) {
        marks[saved.stream] = saved.last
        // Sending a live tab's whole backlog is harmless.
        // Sending only part would make the relay count the rest as lost.
        if (isAlone || !saved.partial || age > PRESUMED_DEAD_MS) adopted.push(saved)
      } else if (age > OTHER_SESSION_KEPT_MS) storage.remove(key)
    }
    adopted.sort((a, b) => a.startedAt - b.startedAt)
    return marks
  }

  return {
    own,
    save,
    adopt,
    discard() {
      adopt()
      for (const backlog of adopted.splice(0)) storage.remove(keyOf(backlog))
      Object.assign(own, { last: 0, entries: [] })
      size = 0
      save()
    },
    add(kind, serialise) {
      const json = serialise(own.last + 1)
      own.entries.push([++own.last, rankOf(kind), json])
      size += json.length
      if (own.entries.length > settings.queueEvents || size > settings.queueBytes) {
        // Drop a tenth at a time, so that a full queue is not scanned for every new event.
        own.entries = dropToFit(own.entries, settings.queueEvents * 0.9, settings.queueBytes * 0.9)
        size = sizeOf(own.entries)
      }
      cancelSave ||= clock.after(SAVE_DELAY_MS, save)
    },
    isEmpty: () => adopted.length === 0 && own.acked >= own.last,
    pack: (room) => pack([...adopted, own], room),
    acknowledge(acks) {
      size -= acknowledge(own, acks[own.stream] || 0)
      if (own.acked >= own.last) save()
      adopted = adopted.filter((backlog) => {
        acknowledge(backlog, acks[backlog.stream] || 0)
        if (backlog.acked < backlog.last) return true
        // The queue's tab may still be open and have saved more events, so remove the queue only if it is unchanged.
        if (parseJson<Saved>(storage.read(keyOf(backlog)))?.last === backlog.last)
          storage.remove(keyOf(backlog))
        return false
      })
    },
  }
}
