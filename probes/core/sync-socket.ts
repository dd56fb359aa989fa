import type { Platform, Socket, SocketHandlers } from './platform.ts'

/** At most one socket to the relay. Events from a socket that has been closed are ignored. */
export interface SyncSocket {
  isOpen(): boolean
  /** Opens a socket, unless one exists, the platform has no sockets, or the last try was too recent. */
  openIfDue(): void
  send(text: string): void
  close(): void
  /** Lets the next `openIfDue` try at once. */
  resetDelay(): void
}

const RETRY_MS = 30000

export function createSyncSocket(
  { clock, transport }: Pick<Platform, 'clock' | 'transport'>,
  handlers: SocketHandlers,
): SyncSocket {
  let current: Socket | undefined
  let isOpen = false
  let nextTryAt = 0

  return {
    isOpen: () => isOpen,
    send: (text) => current?.send(text),
    resetDelay() {
      nextTryAt = 0
    },
    openIfDue() {
      if (current || !transport.openSocket || clock.now() < nextTryAt) return
      nextTryAt = clock.now() + RETRY_MS
      const socket: Socket | undefined = transport.openSocket({
        open() {
          if (current !== socket) return
          isOpen = true
          handlers.open()
        },
        message(text) {
          if (current !== socket) return
          // This socket works, so if it closes, the next one may open at once.
          nextTryAt = 0
          handlers.message(text)
        },
        close() {
          if (current === socket) handlers.close()
        },
      })
      current = socket
    },
    close() {
      const closing = current
      current = undefined
      isOpen = false
      closing?.close()
    },
  }
}
