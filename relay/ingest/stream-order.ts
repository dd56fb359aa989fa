const MAX_STREAMS = 200
const MAX_MARKS = 500
/** The gap to leave between two events' times, so that a request that began between them but is sent later still fits. */
const ROOM_MS = 2

/** One event's time on the sender's clock (`t`), and the time assigned to it on the relay's clock (`at`). */
interface Mark {
  t: number
  at: number
}

interface Timed extends Mark {
  /** The duration of a request or call. Such an event is sent when it ends, but is ordered by its start. */
  ms: number | undefined
}

export interface OrderKeeper {
  /**
   * Assigns a time to a stream's next event.
   * `lastAt` is the stream's latest time on disk, which is all that survives a restart.
   */
  keepOrder(stream: string, event: Timed, lastAt: number): number
  /**
   * Converts a time on the sender's clock to the relay's, keeping its order among the stream's events.
   * Returns undefined if the events around that time are no longer in memory.
   */
  placeAmong(stream: string, t: number): number | undefined
}

/** Keeps each stream's events in order, although the estimate of the sender's clock changes as messages arrive. */
export function createOrderKeeper(now: () => number): OrderKeeper {
  const streams = new Map<string, Mark[]>()
  function keepOrder(stream: string, { t, at: estimate, ms }: Timed, lastAt: number): number {
    const marks = streams.get(stream) ?? []
    streams.delete(stream)
    streams.set(stream, marks)
    if (streams.size > MAX_STREAMS) streams.delete(streams.keys().next().value as string)

    const latest = marks.at(-1)
    // The sender's clock was set back, so its earlier marks cannot be compared with new times.
    if (latest && ms === undefined && t < latest.t) marks.splice(0, marks.length, { t, at: latest.at })

    const index = marks.findLastIndex((mark) => mark.t <= t) + 1
    const [before, after] = [marks[index - 1], marks[index]]
    const earliest = before ? soonestAfter(before, t, now()) : lastAt - Math.max(0, ms ?? 0)
    // Events with equal times are shown in arrival order, which would wrongly put this event second.
    const last = after ? Math.max(after.at - 1, before?.at ?? 0) : Infinity
    const at = Math.min(Math.max(estimate, earliest), last)
    marks.splice(index, 0, { t, at })
    if (marks.length > MAX_MARKS) marks.shift()
    return at
  }

  function placeAmong(stream: string, t: number): number | undefined {
    const marks = streams.get(stream) ?? []
    const index = marks.findLastIndex((mark) => mark.t <= t)
    const [before, after] = [marks[index], marks[index + 1]]
    if (!before) return after && marks.length < MAX_MARKS ? Math.round(after.at - (after.t - t)) : undefined
    const at = Math.round(before.at + (t - before.t))
    return after ? Math.min(at, Math.max(after.at - 1, before.at)) : at
  }

  return { keepOrder, placeAmong }
}

function soonestAfter(before: Mark, t: number, now: number): number {
  const room = Math.min(ROOM_MS, Math.floor(t - before.t), now - before.at)
  return before.at + Math.max(0, room)
}
