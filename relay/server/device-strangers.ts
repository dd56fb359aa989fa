import type { Server, Socket } from 'node:net'

/** Well above the 200 connections that a tunnel may open at once for a paired phone. */
const MAX_STRANGERS = 512
const PATIENCE_MS = 10_000

/**
 * Limits the number and the lifetime of "strangers": connections that have not presented a secret. At the limit, the
 * oldest is closed, so a new connection is always accepted.
 * Call the returned function once a connection presents a secret.
 */
export function limitStrangers(
  server: Server,
  { max = MAX_STRANGERS, patienceMs = PATIENCE_MS } = {},
): (socket: Socket) => void {
  const strangers = new Map<Socket, NodeJS.Timeout>()

  function forget(socket: Socket): void {
    clearTimeout(strangers.get(socket))
    strangers.delete(socket)
  }

  function turnAway(socket: Socket): void {
    forget(socket)
    socket.destroy()
  }

  server.on('connection', (socket) => {
    const [oldest] = strangers.keys()
    if (oldest && strangers.size >= max) turnAway(oldest)
    strangers.set(socket, setTimeout(turnAway, patienceMs, socket).unref())
    socket.once('close', () => forget(socket))
  })
  return forget
}
