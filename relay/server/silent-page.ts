import { HEARTBEAT_MS } from '../../probes/core/wire.ts'

const PING_EVERY_MS = 1000
/** One pong proves nothing, since it may only have overtaken the page's own reply. */
const PONGS_NEEDED = 2

/**
 * Distinguishes a page whose thread is blocked from a phone that has disconnected. A browser answers WebSocket pings by
 * itself, outside the page's thread.
 */
export interface SilenceWatch {
  heard(): void
  /** Call this after sending a message that a running page answers at once. */
  asked(): void
  ponged(): void
  stop(): void
}

/** `onBlocked` is called each time the socket answers a ping while the page's own reply is overdue. */
export function watchSilence(ping: () => void, onBlocked: () => void): SilenceWatch {
  let timer: NodeJS.Timeout | undefined
  let isOwed = false
  let pongs = 0

  function pingAfter(ms: number): void {
    clearTimeout(timer)
    timer = setTimeout(() => {
      isOwed = true
      ping()
      pingAfter(PING_EVERY_MS)
    }, ms).unref()
  }

  return {
    heard() {
      isOwed = false
      pongs = 0
      pingAfter(HEARTBEAT_MS + PING_EVERY_MS)
    },
    asked() {
      if (!isOwed) pingAfter(PING_EVERY_MS)
      isOwed = true
    },
    ponged() {
      if (isOwed && ++pongs >= PONGS_NEEDED) onBlocked()
    },
    stop: () => clearTimeout(timer),
  }
}
