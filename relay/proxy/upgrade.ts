import { type IncomingMessage, STATUS_CODES } from 'node:http'
import { type Duplex, pipeline } from 'node:stream'
import type { Upstream } from '../dev-server/upstream.ts'
import { type Header, requestHeaders, responseHeaders } from './headers.ts'
import type { Route } from './route.ts'

const UPGRADE: Header[] = [
  ['Connection', 'Upgrade'],
  ['Upgrade', 'websocket'],
]

export interface Handshake {
  req: IncomingMessage
  socket: Duplex
  /** Bytes that were read along with the request. */
  head: Buffer
  /** A stream that transforms what the server sends. */
  stage?: Duplex | undefined
}

/**
 * Returns the reason to refuse an upgrade, if any. The proxy rewrites Origin, so the dev server cannot check
 * it and the proxy must.
 */
export function upgradeDenial({ headers }: IncomingMessage, publicOrigin: string): string | undefined {
  if (headers.origin !== undefined && headers.origin !== publicOrigin)
    return 'the socket comes from another site'
  // Another protocol, such as h2c, would carry requests past the deny list.
  return headers.upgrade?.toLowerCase() === 'websocket' ? undefined : 'it is not a WebSocket'
}

/**
 * Connects the two sockets, but only after the dev server accepts the upgrade. Until then, the server would
 * parse the phone's bytes as HTTP requests.
 */
export function forwardUpgrade(
  upstream: Upstream,
  { req, socket, head, stage }: Handshake,
  route: Route,
  onFailure: (error: Error) => void,
): void {
  // Turn off compression, since a stage that edits messages cannot read compressed frames.
  const isPassed = ([name]: Header) => !stage || name.toLowerCase() !== 'sec-websocket-extensions'
  const headers = [...requestHeaders(req, route, false).filter(isPassed), ...UPGRADE].flat()
  const outgoing = upstream.request(route.target, { method: 'GET', path: route.path, headers, pooled: false })
  let isAnswered = false

  outgoing.on('upgrade', (response, server, serverHead) => {
    isAnswered = true
    writeHead(socket, 101, [...responseHeaders(response, route), ...UPGRADE])
    const toPhone = stage ?? socket
    toPhone.write(serverHead)
    server.write(head)
    join(socket, server)
    join(server, toPhone)
    if (stage) join(stage, socket)
  })
  outgoing.on('response', (response) => {
    isAnswered = true
    writeHead(socket, response.statusCode ?? 502, [
      ...responseHeaders(response, route),
      ['Connection', 'close'],
    ])
    pipeline(response, socket, () => socket.destroy())
  })
  outgoing.on('error', (error) => (isAnswered ? socket.destroy() : onFailure(error)))
  // The HTTP server allows half-open sockets, so a phone that gives up causes only an `end` event, and no
  // `close`.
  socket.once('end', () => isAnswered || socket.destroy())
  socket.once('close', () => outgoing.destroy())
  outgoing.end()
}

export function rejectUpgrade(socket: Duplex, status: number): void {
  writeHead(socket, status, [
    ['Connection', 'close'],
    ['Content-Length', '0'],
  ])
  socket.end(() => socket.destroy())
}

function join(from: Duplex, to: Duplex) {
  from.pipe(to)
  from.on('error', () => to.destroy()).once('close', () => to.end(() => to.destroy()))
}

function writeHead(socket: Duplex, status: number, headers: Header[]) {
  const lines = [
    `HTTP/1.1 ${status} ${STATUS_CODES[status] ?? ''}`,
    ...headers.map((pair) => pair.join(': ')),
  ]
  socket.write(`${lines.join('\r\n')}\r\n\r\n`, 'latin1')
}
