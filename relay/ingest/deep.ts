import type { DeepEnd, DeepReply, DeepWireEvent } from '../../probes/core/deep-wire.ts'
import type { Json } from '../../probes/core/wire.ts'
import { personsAttemptAt } from '../model/attempt.ts'
import { streamKey } from '../model/base/envelope.ts'
import type { Draft } from '../model/line.ts'
import type { Locator } from '../sources/locator.ts'
import type { Writer } from '../store/writer.ts'
import type { ReadBatch, ReadTrace } from './call-trace.ts'
import { type DeepMessage, parseDeepEvent } from './deep-messages.ts'
import { createPartJoiner } from './deep-parts.ts'
import { deviceId } from './devices.ts'
import { withoutEchoes } from './echoed-secrets.ts'
import { type Arrival, locateAll } from './locating.ts'
import type { Timekeeper } from './timekeeper.ts'

/** `isProcess` is set for a page in the agent's own browser, which is not a device. */
export type ReceiveDeep = (message: DeepMessage, options?: { isProcess?: boolean }) => Promise<DeepReply>

interface DeepOptions
  extends Pick<Writer, 'journal' | 'limits' | 'settings' | 'masker' | 'isFull' | 'saveBody'> {
  locate: Locator['locate']
  timekeeper: Timekeeper
  readTrace: ReadTrace
}

interface DeepArrival extends Arrival<DeepWireEvent> {
  trace?: ReadBatch
}

/** A film's snapshot holds a whole DOM tree, so it may be deeply nested. */
export const DEEP_NESTING = 1000

/** Stores each event of a page's deep record once, or counts it in a `lost` line. */
export function createDeepReceiver(options: DeepOptions): ReceiveDeep {
  const { journal, settings, timekeeper, locate, masker, isFull, saveBody, readTrace } = options
  const { state } = journal
  // Allow three times the limit, since escapes make an event's JSON longer than the size that the phone counted.
  const joinPart = createPartJoiner(settings.deepBytes * 3, DEEP_NESTING)
  const storedUpTo = (key: string): number => state.streams[key]?.deep?.n ?? 0

  /** Synchronous, so that two copies of a request cannot both pass the check for duplicates. */
  function store(
    from: { device: string | undefined; stream: string },
    arrivals: DeepArrival[],
    last: { n: number; at: number; name?: DeepEnd['name'] },
  ): void {
    let n = storedUpTo(streamKey(from.device, from.stream))
    const drafts: Draft[] = []
    function countLost(upTo: number, at: number): void {
      if (upTo > n)
        drafts.push({ ...from, at, kind: 'deep', name: 'lost', deepN: upTo, data: { count: upTo - n } })
      n = Math.max(n, upTo)
    }

    for (const { event, at, located, trace } of arrivals) {
      if (event.n <= n || isFull()) continue
      const { kind, name, ms } = event
      const data = withoutEchoes(event.data ?? null, masker)
      countLost(event.n - 1, at)
      n = event.n
      const large = trace ? (trace.body as Json) : event.body
      const body = large === undefined ? undefined : saveBody(withoutEchoes(large, masker))
      const own = { ...from, deepN: n, worker: trace?.worker }
      const attempt = personsAttemptAt(state, at)
      drafts.push({ ...own, at, kind, name, attempt, ms, data: trace?.data ?? data, body, ...located })
      for (const found of trace?.findings() ?? [])
        drafts.push({ ...own, kind: 'call', attempt: personsAttemptAt(state, found.at), ...found })
    }
    countLost(last.n, last.at)
    if (last.name) drafts.push({ ...from, at: last.at, kind: 'deep', name: last.name, deepN: n, data: null })
    journal.append(drafts)
  }

  return async (
    { key: deviceKey, stream, startedAt, sentAt, events: sent, part, end },
    { isProcess } = {},
  ) => {
    const sender = deviceId(deviceKey)
    const device = isProcess ? undefined : sender
    const key = streamKey(device, stream)
    const offset = timekeeper.offsetOf(sender) ?? journal.now() - sentAt
    const onRelayClock = (t: number): number =>
      Math.min(journal.now(), timekeeper.placeAmong(key, t) ?? Math.round(t + offset))

    const joined = part && part.n > storedUpTo(key) ? joinPart(key, part) : undefined
    const events = (joined?.event ? [joined.event] : sent).map(parseDeepEvent)
    const info = journal.state.devices[device ?? '']?.info
    const arrivals: DeepArrival[] = []
    for (const event of events) {
      if (!('kind' in event) || isReservedForRelay(event)) continue
      const at = onRelayClock(event.t)
      const isTrace = event.kind === 'trace'
      const trace = isTrace
        ? await readTrace(event, at, { key, startedAt: onRelayClock(startedAt), info })
        : undefined
      // A batch that cannot be read is counted as lost.
      if (trace || !isTrace) arrivals.push({ event, at, located: {}, trace })
    }
    await Promise.all(locateAll(locate, arrivals, onRelayClock(startedAt), info))
    const last = end
      ? { ...end, at: onRelayClock(end.t) }
      : { n: events.at(-1)?.n ?? 0, at: arrivals.at(-1)?.at ?? journal.now() }
    store({ device, stream }, arrivals, last)
    return { stream, stored: storedUpTo(key), held: joined?.held ?? 0 }
  }
}

function isReservedForRelay({ kind, name }: DeepWireEvent): boolean {
  if (kind === 'call') return name !== 'none'
  return kind === 'deep' && name !== 'paused' && name !== 'resumed'
}
