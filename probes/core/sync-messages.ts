import type { Outbox } from './outbox.ts'
import type { Platform } from './platform.ts'
import type { PackedBatches } from './queue.ts'
import { parseJson, utf8Length } from './text.ts'
import type { Abilities, SyncReply, SyncRequest } from './wire.ts'

export interface WrittenRequest {
  id: number
  body: string
  /** For each stream, the event number that the relay should acknowledge. */
  expects: Record<string, number>
}

/** Builds sync requests, each with the next id. */
export interface RequestWriter {
  /** Carries about `room` characters of events. */
  withEvents(room: number): WrittenRequest
  /** A request for a socket. It omits the device info and abilities if this socket has already carried them. */
  forSocket(room: number): WrittenRequest
  /** Call this for a new socket, so that its first request carries the device info and abilities. */
  forgetSocket(): void
  /** Carries no events, and asks the relay to hold its reply until the view changes. */
  poll(): string
  /** Carries as many events as fit in a beacon. Returns undefined if the first event is too large. */
  beacon(): string | undefined
}

export interface WriterOptions {
  platform: Pick<Platform, 'clock' | 'info'>
  outbox: Outbox
  deviceKey: string
  abilities(): Abilities
  /** While this is true no event is sent, or even counted. */
  isWithheld(): boolean
}

type Description = Pick<SyncRequest, 'info' | 'abilities'>

/** Browsers allow 64 KiB for all of a page's beacons, and the app needs its share. */
const BEACON_BYTES = 30000
/** `room` counts characters. The first try assumes one byte per character, and the second assumes the worst case. */
const BEACON_ROOMS = [BEACON_BYTES - 2000, BEACON_BYTES / 4]
const NO_BATCHES: PackedBatches = { json: '[]', expects: {} }

/** `currentRev` gives the revision of the last view that was acted on. */
export function createRequestWriter(options: WriterOptions, currentRev: () => number): RequestWriter {
  const { platform, outbox, deviceKey, abilities, isWithheld } = options
  let nextId = 1
  let toldOnSocket = ''

  const describe = (): Description => ({ info: platform.info(), abilities: abilities() })
  const pack = (room: number): PackedBatches => (isWithheld() ? NO_BATCHES : outbox.pack(room))

  function write({ json, expects }: PackedBatches, more: Partial<SyncRequest>): WrittenRequest {
    const { stream, startedAt, last } = outbox.own
    const head: Partial<SyncRequest> & { id: number } = {
      v: 1,
      id: nextId++,
      key: deviceKey,
      stream,
      startedAt,
      sentAt: platform.clock.now(),
      last: isWithheld() ? 0 : last,
      rev: currentRev(),
      ...more,
    }
    // The events were serialised when they were queued.
    return { id: head.id, expects, body: `${JSON.stringify(head).slice(0, -1)},"batches":${json}}` }
  }

  const withEvents = (room: number): WrittenRequest => write(pack(room), describe())
  return {
    withEvents,
    forSocket(room) {
      const description = describe()
      const told = toldOnSocket
      toldOnSocket = JSON.stringify(description)
      return write(pack(room), told === toldOnSocket ? {} : description)
    },
    forgetSocket() {
      toldOnSocket = ''
    },
    poll: () => write(NO_BATCHES, { ...describe(), wait: true }).body,
    beacon: () =>
      BEACON_ROOMS.map((room) => withEvents(room).body).find((body) => utf8Length(body) <= BEACON_BYTES),
  }
}

/** A service worker or a captive portal can answer 200, so only a reply of the right form counts. */
export function parseReply(text: string | undefined): SyncReply | undefined {
  const reply = parseJson<SyncReply>(text)
  return reply?.v === 1 && reply.acks ? reply : undefined
}

export function acknowledgesAll({ acks }: SyncReply, { expects }: WrittenRequest): boolean {
  return Object.keys(expects).every((stream) => (acks[stream] || 0) >= (expects[stream] as number))
}
