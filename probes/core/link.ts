import type { Platform } from './platform.ts'
import {
  acknowledgesAll,
  createRequestWriter,
  parseReply,
  type WriterOptions,
  type WrittenRequest,
} from './sync-messages.ts'
import { createSyncPoll } from './sync-poll.ts'
import { createSyncSocket } from './sync-socket.ts'
import { doNothing } from './text.ts'
import { HEARTBEAT_MS, LINK_ENDED, POLL_HOLD_MS, type SyncReply, type View } from './wire.ts'

export type LinkState = 'connecting' | 'connected' | 'offline'

/** Carries the outbox to the relay, one request at a time, and brings back the view. */
export interface Link {
  /** Sends the queued events, unless a request is in flight or the link is backing off. */
  send(): void
  /** Sends a request even if no event is waiting, such as when the stream's device info has changed. */
  sendNow(): void
  /** Drops every connection and reconnects at once. A connection may be dead after the page was hidden or offline. */
  reconnect(): void
  /**
   * Sends as many events as fit in a beacon, which outlives the page. They stay queued, because a beacon gets no reply.
   */
  sendBeacon(): void
  /** Returns the body of a request that carries the next `room` characters of events. */
  nextRequest(room: number): string
}

interface LinkOptions extends WriterOptions {
  platform: Pick<Platform, 'clock' | 'transport' | 'info'>
  /** Whether `send` is about to be called. */
  isSendScheduled(): boolean
  onState(state: LinkState): void
  /** Called when the relay is reachable but refuses this link's key. */
  onEnded(): void
  onView(view: View, isFirst: boolean): void
}

/** Keeps a request under the relay's limit of 1 MiB, even at three bytes per character. */
export const BATCH_CHARACTERS = 250000
const REPLY_TIMEOUT_MS = 5000
const SLOWEST_CHARACTERS_PER_MS = 10
const FIRST_BACKOFF_MS = 250
const MAX_BACKOFF_MS = 5000
const AFTER_FAILED_POLL_MS = 1000

export function startLink(options: LinkOptions): Link {
  const { platform, outbox, onState, onEnded, onView, isWithheld, isSendScheduled } = options
  const { clock, transport } = platform
  let rev = 0
  let failures = 0
  /** A request should be sent even if no event is queued. */
  let isDue = !transport.sendOnly
  /** `send` was called while the link was busy. */
  let isSendDeferred = false
  let pending: WrittenRequest | undefined
  let abortPending = doNothing
  let isBackingOff = false
  let cancelTimer = doNothing

  const writer = createRequestWriter(options, () => rev)
  const poll = createSyncPoll(platform, {
    timeoutMs: POLL_HOLD_MS + REPLY_TIMEOUT_MS,
    writeRequest: writer.poll,
    onEnd(text) {
      // After a failed poll, a plain request checks whether the relay is reachable. The delay prevents a busy loop.
      if (!receive(text) && !isBusy()) setTimer(AFTER_FAILED_POLL_MS, sendNow)
    },
  })
  const socket = createSyncSocket(platform, {
    message: receive,
    open() {
      poll.stop()
      writer.forgetSocket()
      sendNow()
    },
    close() {
      // Try HTTP before reporting the link as offline, because a tunnel's edge server also closes healthy sockets.
      hangUp()
      sendNow()
    },
  })

  const hasEvents = (): boolean => !outbox.isEmpty() && !isWithheld()
  const isBusy = (): boolean => !!pending || isBackingOff

  /** The reply timeout, the back-off and the heartbeat share one timer, since only one applies at a time. */
  function setTimer(ms: number, callback: () => void): void {
    cancelTimer()
    cancelTimer = clock.after(ms, callback)
  }

  function send(): void {
    isSendDeferred = isBusy()
    if (isSendDeferred || (!isDue && !hasEvents())) return
    isDue = false
    const request = socket.isOpen() ? writer.forSocket(BATCH_CHARACTERS) : writer.withEvents(BATCH_CHARACTERS)
    pending = request
    abortPending = doNothing
    setTimer(REPLY_TIMEOUT_MS + request.body.length / SLOWEST_CHARACTERS_PER_MS, fail)
    if (socket.isOpen()) {
      socket.send(request.body)
      return
    }
    abortPending = transport.post(request.body, (text) => {
      if (pending !== request) return
      receive(text)
      // Whatever came back was not the reply to this request.
      if (pending === request) fail()
    })
  }

  function sendNow(): void {
    isDue = true
    send()
  }

  /** Handles a response. Returns whether the text was a valid reply from the relay. */
  function receive(text: string | undefined): boolean {
    if (text === LINK_ENDED) onEnded()
    const reply = parseReply(text)
    if (!reply) return false
    outbox.acknowledge(reply.acks)
    if (pending && pending.id === reply.id) {
      if (!acknowledgesAll(reply, pending)) {
        fail()
        return true
      }
      succeed()
    }
    takeView(reply)
    if (!isBusy()) carryOn()
    return true
  }

  function succeed(): void {
    pending = undefined
    if (failures > 0) outbox.adopt()
    failures = 0
    onState('connected')
  }

  function takeView(reply: SyncReply): void {
    // A poll's reply can arrive after a newer reply, so ignore a view that is not newer.
    if (!reply.view || !(reply.rev > rev)) return
    const isFirst = rev === 0
    rev = reply.rev
    isDue = !transport.sendOnly
    onView(reply.view, isFirst)
  }

  /** Sends the next batch, and keeps a socket or a long poll open so that the relay can push a new view. */
  function carryOn(): void {
    cancelTimer()
    if (!transport.sendOnly) {
      setTimer(HEARTBEAT_MS, sendNow)
      socket.openIfDue()
      if (!socket.isOpen()) poll.start()
    }
    // Otherwise each reply would send the few console lines logged since its request, and they would never be batched.
    if (isDue || isSendDeferred || !isSendScheduled()) send()
  }

  function hangUp(): void {
    const wasPending = !!pending
    pending = undefined
    isBackingOff = false
    cancelTimer()
    poll.stop()
    if (wasPending) abortPending()
    socket.close()
  }

  function fail(): void {
    hangUp()
    isBackingOff = true
    onState('offline')
    setTimer(backoffMs(failures++), () => {
      isBackingOff = false
      sendNow()
    })
  }

  return {
    send,
    sendNow,
    nextRequest: (room) => writer.withEvents(room).body,
    reconnect() {
      hangUp()
      socket.resetDelay()
      outbox.adopt()
      sendNow()
    },
    sendBeacon() {
      if (!transport.beacon || !hasEvents()) return
      const body = writer.beacon()
      if (body) transport.beacon(body)
    },
  }
}

function backoffMs(earlierFailures: number): number {
  // Jitter stops all pages from reconnecting at the same moment after an outage.
  const jitter = 1 - Math.random() / 4
  return Math.min(MAX_BACKOFF_MS, FIRST_BACKOFF_MS * 2 ** earlierFailures) * jitter
}
