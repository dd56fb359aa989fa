import type { EventDetails, OpenRequest } from '../../core/kernel.ts'
import type { Probe } from '../../core/probe.ts'
import { trackRequests } from '../../core/requests.ts'
import { socketUrl } from '../../core/socket-url.ts'
import type { EvidenceKind, Json } from '../../core/wire.ts'
import type { Entry, WorkerType } from '../../core/worker-wire.ts'
import { maskIfLabelled } from '../../web/console.ts'
import type { WorkerFeed } from './feed.ts'

type EventEntry = Extract<Entry, { event: object }>

/** Keeps the ids of workers' requests apart from those of the page's own, in the stream that they share. */
const FIRST_REQUEST_ID = 1000000
/** A body can still fail after its request has been recorded. */
const LATE_FAILURE_MS = 60000

/** How a row names a worker, such as `service worker sw.js`. */
export function labelOf(type: WorkerType, url: string): string {
  const name = /^https?:/.test(url)
    ? new URL(url).pathname.split('/').filter(Boolean).pop()
    : url.split(':')[0]
  return `${type} ${name || '/'}`.slice(0, 100)
}

/** Requests have entries of their own. An event that was too large arrives as text, without its fields. */
function isOfSocket({ event }: EventEntry): boolean {
  return event.kind === 'network' && typeof event.data === 'object'
}

/** Returns a function that masks a worker's entry, and records it as one of this page's events. */
export function recordForWorkers(
  probe: Probe,
  feed: WorkerFeed,
): (entry: Entry, id: string, label: string) => void {
  const { clock } = probe
  const requests = new Map<string, OpenRequest>()
  /** When each socket opened, by its worker's id and its URL. A worker does not know of a pause, so the page applies it. */
  const socketsOpenedAt = new Map<string, number>()
  /** The time of the entry that is being recorded. It may be well in the past, if the worker had to wait for a page. */
  let entryAt: number | undefined
  let pausedUntil = 0
  probe.onPause((isPaused) => {
    if (!isPaused) pausedUntil = clock.now()
  })
  const isSincePause = (t: number): boolean => !probe.isPaused() && t > pausedUntil && !probe.wasPausedAt(t)
  const now = (): number => entryAt || clock.now()

  const beginRequest = trackRequests({
    ...probe,
    clock: { ...clock, now },
    watchForPause() {
      const beganAt = now()
      return () => !isSincePause(beganAt)
    },
    emit(kind, name, data, details) {
      const { worker, id, ...fields } = data as { worker: string; id: number }
      probe.emit(kind, name, { id: FIRST_REQUEST_ID + id, ...fields }, { ...details, worker })
    },
  })

  function recordRequest(entry: Extract<Entry, { request: number }>, key: string, worker: string): void {
    const { type, fields, isFinished } = entry
    if (type) requests.set(key, beginRequest(type, { ...fields, worker }))
    else if (!isFinished) requests.get(key)?.update(fields)
    else {
      requests.get(key)?.finish(fields)
      clock.after(LATE_FAILURE_MS, () => requests.delete(key))
    }
  }

  /** The fields that identify a worker's socket. Workers with one script share a label, so the id is needed too. */
  function socketOf(id: string, url: string): { workerId: string; url: string } {
    const openedAt = socketsOpenedAt.get(`${id} ${url}`) || now()
    return { workerId: id, url: socketUrl(probe, url, openedAt) }
  }

  function recordSocketEvent({ event, t }: EventEntry, id: string, worker: string): void {
    const { url, ...fields } = event.data as { event: string; url: string }
    if (fields.event === 'connect') socketsOpenedAt.set(`${id} ${url}`, t)
    const details = { t, worker: probe.masker.text(worker) }
    if (isSincePause(t)) probe.record('network', event.name, { ...socketOf(id, url), ...fields }, details)
  }

  function recordEvent({ event, t }: EventEntry, worker: string): void {
    const { kind, name, data, hypothesis, stack } = event
    const details: EventDetails = { t, hypothesis, stack, worker: probe.masker.text(worker) }
    const args = kind === 'console' && (data as { args?: Json[] }).args
    if (args) {
      const masked = args.map((value, index) => maskIfLabelled(probe, args[index - 1], value))
      probe.emit(kind, name, { args: probe.capture(masked) }, details)
    } else probe.record(kind as EvidenceKind, name, data, details)
  }

  function recordBody(
    { owner, t, body, recorded }: Extract<Entry, { owner: unknown }>,
    id: string,
    worker: string,
  ): void {
    const request = requests.get(`${id} ${owner}`)
    const ownId = request?.recordedId?.()
    if (typeof owner === 'string') {
      const { url, workerId } = socketOf(id, owner)
      feed.addBody?.({ owner: url, t, body, recorded, worker: probe.masker.text(worker), workerId })
    } else if (request && ownId)
      feed.addBody?.({ owner: { ...request, recordedId: () => FIRST_REQUEST_ID + ownId }, t, body, recorded })
  }

  return (entry, id, label) => {
    entryAt = entry.t
    try {
      if ('request' in entry) recordRequest(entry, `${id} ${entry.request}`, label)
      else if ('event' in entry && isOfSocket(entry)) recordSocketEvent(entry, id, label)
      else if ('event' in entry && isSincePause(entry.t)) recordEvent(entry, label)
      else if ('owner' in entry && isSincePause(entry.t)) recordBody(entry, id, label)
      else if ('calls' in entry && isSincePause(entry.calls.since)) feed.addCalls?.(entry.calls, id, label)
    } finally {
      entryAt = undefined
    }
  }
}
