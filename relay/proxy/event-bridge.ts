import type { IncomingMessage } from 'node:http'
import { type WebSocket, WebSocketServer } from 'ws'
import { EVENTS_PROTOCOL, NOT_A_STREAM } from '../../probes/core/shim-wire.ts'
import { decodePercents } from '../dev-server/paths.ts'
import type { Upstream } from '../dev-server/upstream.ts'
import { isEventStream } from './forward.ts'
import { requestHeaders, rewrite } from './headers.ts'
import type { Route } from './route.ts'
import type { Handshake } from './upgrade.ts'

/** Cloudflare closes a socket that is silent for about 100 s. */
const PING_MS = 25_000
const HANDSHAKE_HEADER = /^(?:sec-websocket-.*|sec-fetch-.*|accept|accept-encoding|origin)$/

const sockets = new WebSocketServer({
  noServer: true,
  clientTracking: false,
  maxPayload: 1024,
  handleProtocols: () => EVENTS_PROTOCOL,
})

/** Whether a socket is the shim's stand-in for an EventSource. */
export function asksForEvents(req: IncomingMessage): boolean {
  return protocols(req)[0] === EVENTS_PROTOCOL
}

/** Requests the server's event stream as a browser would, and forwards its text over the socket. */
export function bridgeEvents(upstream: Upstream, { req, socket, head }: Handshake, route: Route): void {
  const lastId = decodePercents(protocols(req)[1]?.slice('id.'.length) ?? '')
  const pairs = rewrite(requestHeaders(req, route, false), (name, value) =>
    HANDSHAKE_HEADER.test(name) ? undefined : value,
  )
  pairs.push(['Accept', 'text/event-stream'], ['Accept-Encoding', 'identity'])
  if (lastId) pairs.push(['Last-Event-ID', lastId])
  const headers = pairs.flat()
  const outgoing = upstream.request(route.target, { method: 'GET', path: route.path, headers, pooled: false })
  // The shim will retry, as an EventSource does after any network error.
  outgoing.on('error', () => socket.destroy())
  outgoing.on('response', (response) => sockets.handleUpgrade(req, socket, head, (to) => carry(response, to)))
  socket.once('end', () => outgoing.destroy()).once('close', () => outgoing.destroy())
  outgoing.end()
  route.noteChange('carried an EventSource over a WebSocket')
}

async function carry(response: IncomingMessage, to: WebSocket): Promise<void> {
  to.on('error', () => to.terminate())
  if (response.statusCode !== 200 || !isEventStream(response)) return to.close(NOT_A_STREAM)

  const pings = setInterval(() => to.ping(), PING_MS)
  const decoder = new TextDecoder()
  try {
    // An empty first message tells the shim that the stream is open.
    to.send('')
    for await (const chunk of response) {
      await new Promise((sent) => to.send(decoder.decode(chunk, { stream: true }), sent))
    }
  } catch {
    // An EventSource treats a broken stream in the same way as one that ended.
  }
  clearInterval(pings)
  to.close()
}

function protocols(req: IncomingMessage): string[] {
  return (req.headers['sec-websocket-protocol'] ?? '').split(/\s*,\s*/)
}
