// biome-ignore-all lint/correctness/noUnusedLabels lint/suspicious/noConfusingLabels: the mini-program build drops what is labelled BROWSER
import type { Outbox } from './outbox.ts'
import type { Platform, Socket } from './platform.ts'
import type { Parcel } from './queue.ts'
import { doNothing, parseJson, utf8Length } from './text.ts'
import { HEARTBEAT_MS, POLL_HOLD_MS, type SyncReply, type SyncRequest, type View } from './wire.ts'

export type LinkState = 'connecting' | 'connected' | 'offline'

/** Carries the outbox to the relay, one request at a time, and brings back the view. */
export interface Link {
  /** Sends what is waiting, unless a request is under way or the link is backing off. */
  send(): void
  /** Starts afresh at once: after the page or the network has been away, no connection can be trusted. */
  reconnect(): void
  /** Hands what fits to the platform to send after the page has gone. It stays queued, as no reply will come. */
  sendBeacon(): void
  /** The request that would carry the next `room` characters. */
  nextRequest(room: number): string
}

interface LinkOptions {
  platform: Pick<Platform, 'clock' | 'transport' | 'info'>
  outbox: Outbox
  deviceKey: string
  onState(state: LinkState): void
  onView(view: View, isFirst: boolean): void
}

interface Flight {
  id: number
  parcel: Parcel
  abort(): void
}

/** At three bytes a character this stays under the relay's 1 MiB. */
export const BATCH_CHARACTERS = 250000
/** Browsers allow 64 KiB for all of a page's beacons, and the app needs its share. */
const BEACON_BYTES = 30000
const REPLY_TIMEOUT_MS = 5000
const SLOWEST_CHARACTERS_PER_MS = 10
const MAX_BACKOFF_MS = 5000
const SOCKET_RETRY_MS = 30000
const NOTHING: Parcel = { json: '[]', expects: {} }

export function startLink({ platform, outbox, deviceKey, onState, onView }: LinkOptions): Link {
  const { clock, transport } = platform
  let nextId = 1
  let rev = 0
  let failures = 0
  /** The relay should hear from us, even if there is no event. */
  let isDue = !transport.sendOnly
  let inFlight: Flight | undefined
  let isBackingOff = false
  let socket: Socket | undefined
  let isSocketOpen = false
  let nextSocketAt = 0
  let stopPoll: (() => void) | undefined
  let cancelTimer = doNothing

  /** One timer does for the reply's deadline, the back-off and the heartbeat, as only one applies at a time. */
  function setTimer(ms: number, callback: () => void): void {
    cancelTimer()
    cancelTimer = clock.after(ms, callback)
  }

  function request(parcel: Parcel, wait?: boolean): string {
    const { stream, startedAt, last } = outbox.own
    const head: Omit<SyncRequest, 'batches'> = {
      v: 1,
      id: nextId++,
      key: deviceKey,
      stream,
      startedAt,
      sentAt: clock.now(),
      last,
      rev,
      info: platform.info(),
      wait,
    }
    return `${JSON.stringify(head).slice(0, -1)},"batches":${parcel.json}}`
  }

  function send(): void {
    if (inFlight || isBackingOff || (!isDue && outbox.isEmpty())) return
    isDue = false
    const flight: Flight = { id: nextId, parcel: outbox.pack(BATCH_CHARACTERS), abort: doNothing }
    const body = request(flight.parcel)
    inFlight = flight
    setTimer(REPLY_TIMEOUT_MS + body.length / SLOWEST_CHARACTERS_PER_MS, fail)
    if (socket && isSocketOpen) socket.send(body)
    else {
      flight.abort = transport.post(body, (text) => {
        if (inFlight !== flight) return
        receive(text)
        if (inFlight === flight) fail()
      })
    }
  }

  function sendNow(): void {
    isDue = true
    send()
  }

  /** A service worker or a captive portal can answer 200, so only a reply of the right form counts. */
  function receive(text: string | undefined): boolean {
    const reply = parseJson<SyncReply>(text)
    if (!reply || reply.v !== 1 || !reply.acks) return false
    outbox.acknowledge(reply.acks)
    if (inFlight && inFlight.id === reply.id) {
      const { expects } = inFlight.parcel
      if (Object.keys(expects).some((stream) => (reply.acks[stream] || 0) < (expects[stream] as number))) {
        fail()
        return true
      }
      inFlight = undefined
      if (failures) outbox.adopt()
      failures = 0
      onState('connected')
    }
    // A reply to a poll can be overtaken by a later one.
    if (reply.view && reply.rev > rev) {
      const isFirst = !rev
      rev = reply.rev
      isDue = !transport.sendOnly
      onView(reply.view, isFirst)
    }
    if (inFlight || isBackingOff) return true
    cancelTimer()
    if (!transport.sendOnly) {
      setTimer(HEARTBEAT_MS, sendNow)
      listen()
    }
    send()
    return true
  }

  /** Keeps a way open for the relay to speak first: a socket where one works, else a held request. */
  function listen(): void {
    BROWSER: if (!socket && transport.openSocket && clock.now() >= nextSocketAt)
      openSocket(transport.openSocket)
    if (!isSocketOpen && !stopPoll) poll()
  }

  function openSocket(open: NonNullable<typeof transport.openSocket>): void {
    nextSocketAt = clock.now() + SOCKET_RETRY_MS
    const opened: Socket | undefined = open({
      open() {
        if (socket !== opened) return
        isSocketOpen = true
        if (stopPoll) stopPoll()
        sendNow()
      },
      message(text) {
        if (socket !== opened) return
        // This one worked, so its successor need not wait.
        nextSocketAt = 0
        receive(text)
      },
      close() {
        if (socket !== opened) return
        // HTTP is tried before the link is called offline: an edge closes healthy sockets too.
        hangUp()
        sendNow()
      },
    })
    socket = opened
  }

  function poll(): void {
    const finish = (text?: string): void => {
      if (stopPoll !== stop) return
      stop()
      // A plain request then finds out whether the relay is there. The pause prevents a spin.
      if (!receive(text) && !inFlight && !isBackingOff) setTimer(1000, sendNow)
    }
    const cancelDeadline = clock.after(POLL_HOLD_MS + REPLY_TIMEOUT_MS, finish)
    const abort = transport.post(request(NOTHING, true), finish)
    const stop = (): void => {
      stopPoll = undefined
      cancelDeadline()
      abort()
    }
    stopPoll = stop
  }

  function hangUp(): void {
    const [flight, closing] = [inFlight, socket]
    inFlight = socket = undefined
    isSocketOpen = isBackingOff = false
    cancelTimer()
    if (stopPoll) stopPoll()
    if (flight) flight.abort()
    if (closing) closing.close()
  }

  function fail(): void {
    hangUp()
    isBackingOff = true
    onState('offline')
    // Jitter keeps the pages that one outage cut off from all coming back at once.
    setTimer(Math.min(MAX_BACKOFF_MS, 250 << Math.min(failures++, 5)) * (1 - Math.random() / 4), () => {
      isBackingOff = false
      sendNow()
    })
  }

  return {
    send,
    nextRequest: (room) => request(outbox.pack(room)),
    reconnect() {
      hangUp()
      nextSocketAt = 0
      outbox.adopt()
      sendNow()
    },
    sendBeacon() {
      BROWSER: if (!outbox.isEmpty()) {
        const bodies = [BEACON_BYTES - 2000, BEACON_BYTES / 4].map((room) => request(outbox.pack(room)))
        const body = bodies.find((candidate) => utf8Length(candidate) <= BEACON_BYTES)
        if (body && transport.beacon) transport.beacon(body)
      }
    },
  }
}
