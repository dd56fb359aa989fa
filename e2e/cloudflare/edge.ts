import { randomBytes } from 'node:crypto'
import http, { type IncomingMessage, type ServerResponse } from 'node:http'
import http2 from 'node:http2'
import net, { type Socket } from 'node:net'
import { pipeline } from 'node:stream'
import { buffer } from 'node:stream/consumers'
import { gzipSync } from 'node:zlib'

const MAX_IN_FLIGHT = 200
const VISITOR_IP = '203.0.113.7'
const HOP_HEADER = /^(connection|keep-alive|transfer-encoding)$/i
const ERROR_PAGES = {
  429: 'Too Many Requests',
  502: 'error code: 502',
  504: 'error code: 504',
  524: 'error code: 524',
  530: 'error code: 1033',
}

/** The route from one public host name to its origin. */
export class Route {
  /** Keeps connections to the origin open, as cloudflared does. */
  readonly agent = new http.Agent({ keepAlive: true, timeout: 90_000 })
  readonly webSockets = new Set<Socket>()
  inFlight = 0
  readonly target: { port: number; connectorId: string; hostHeader?: string }

  constructor(target: Route['target']) {
    this.target = target
  }

  cut() {
    this.agent.destroy()
    for (const socket of this.webSockets) socket.destroy()
  }
}

interface EdgeOptions {
  key: string
  cert: string
  idleMs: number
  /** Returns the route for a host name, if its tunnel is serving. */
  find(hostname: string): Route | undefined
}

/** Cloudflare's edge, with the limits that it is documented to have. */
export function createEdge({ key, cert, idleMs, find }: EdgeOptions) {
  const routeOf = (request: IncomingMessage) => find(hostOf(request).replace(/:\d+$/, ''))
  // Use HTTP/2, since over HTTP/1.1 a browser makes only six requests at once and would never reach MAX_IN_FLIGHT.
  const options = { key, cert, allowHTTP1: true, settings: { maxConcurrentStreams: 256 } }
  const server = http2.createSecureServer(options, (request, response) => {
    const route = routeOf(request)
    if (!route) return refuse(response, 530)
    if (route.inFlight >= MAX_IN_FLIGHT) return refuse(response, 429)
    route.inFlight++
    response.on('close', () => route.inFlight--)
    // The edge buffers a whole upload before it forwards it.
    buffer(request).then(
      (body) => forward(request, body, response, route, idleMs),
      () => {},
    )
  })
  Object.assign(server, { keepAliveTimeout: 400_000 })
  return server.on('upgrade', (request, visitor: Socket, head) => {
    const route = routeOf(request)
    visitor.on('error', () => {})
    if (!route) return visitor.end(`HTTP/1.1 530 \r\nConnection: close\r\n\r\n${ERROR_PAGES[530]}`)
    visitor.unshift(head)
    visitor.setTimeout(idleMs, () => visitor.destroy())
    splice(request, visitor, route)
  })
}

function forward(
  request: IncomingMessage,
  body: Buffer,
  response: ServerResponse,
  route: Route,
  idleMs: number,
) {
  const upstream = http.request({
    host: '127.0.0.1',
    port: route.target.port,
    agent: route.agent,
    method: request.method,
    path: request.url,
    headers: { ...originHeaders(request, route), connection: 'keep-alive' },
  })
  response.on('close', () => upstream.destroy())
  upstream.setTimeout(idleMs, () => refuse(response, 524))
  upstream.on('error', () => refuse(response, 502))
  upstream.on('response', (answer) => {
    const status = answer.statusCode ?? 502
    if (status === 502 || status === 504) return refuse(response, status)
    const headers = Object.fromEntries(
      Object.entries(answer.headersDistinct).filter(([name]) => !HOP_HEADER.test(name)),
    )
    const begin = (sent) => response.writeHead(status, { ...sent, ...edgeHeaders() })
    const isHeld = request.method === 'GET' && !answer.headers['content-length']
    const isCompressed = mayCompress(request, answer)
    if (!isHeld && !isCompressed) return void pipeline(answer, begin(headers), () => {})
    buffer(answer).then(
      (whole) =>
        response.headersSent ||
        begin(isCompressed ? compressedHeaders(headers) : headers).end(
          isCompressed ? gzipSync(whole) : whole,
        ),
      () => refuse(response, 502),
    )
  })
  upstream.end(body)
}

function mayCompress(request: IncomingMessage, { statusCode, headers }: IncomingMessage) {
  return (
    request.method === 'GET' &&
    statusCode === 200 &&
    /gzip/.test(request.headers['accept-encoding'] ?? '') &&
    /^text\/(?!event-stream)|javascript|json|xml/.test(headers['content-type'] ?? '') &&
    !headers['content-encoding'] &&
    !/no-transform/.test(headers['cache-control'] ?? '')
  )
}

/** Compression changes the origin's bytes, so the ETag becomes weak. */
function compressedHeaders({ 'content-length': _length, etag, vary = [], ...rest }) {
  const weak = etag && { etag: etag[0].replace(/^(W\/)?/, 'W/') }
  return { ...rest, ...weak, vary: [...vary, 'Accept-Encoding'], 'content-encoding': 'gzip' }
}

function splice(request: IncomingMessage, visitor: Socket, route: Route) {
  const upstream = net.connect({ host: '127.0.0.1', port: route.target.port, noDelay: true })
  const headers = Object.entries(originHeaders(request, route)).map(
    ([name, value]) => `${name}: ${value}\r\n`,
  )
  upstream.write(`${request.method} ${request.url} HTTP/1.1\r\n${headers.join('')}\r\n`, 'latin1')
  route.webSockets.add(visitor)
  visitor.on('close', () => {
    route.webSockets.delete(visitor)
    upstream.destroy()
  })
  upstream.on('error', () => visitor.destroy())
  visitor.pipe(upstream).pipe(visitor)
}

function hostOf({ headers }: IncomingMessage) {
  return String(headers[':authority'] ?? headers.host ?? '')
}

function originHeaders(request: IncomingMessage, { target }: Route) {
  const named = Object.entries(request.headers).filter(([name]) => !name.startsWith(':'))
  const headers = { ...Object.fromEntries(named), host: hostOf(request) }
  return {
    'accept-encoding': 'gzip',
    ...headers,
    ...(target.hostHeader && { host: target.hostHeader, 'x-forwarded-host': headers.host }),
    'cdn-loop': 'cloudflare; loops=1; subreqs=1',
    'cf-connecting-ip': VISITOR_IP,
    'cf-ew-via': '15',
    'cf-ipcountry': 'US',
    'cf-ray': edgeHeaders()['cf-ray'],
    'cf-visitor': '{"scheme":"https"}',
    'cf-warp-tag-id': target.connectorId,
    'cf-worker': 'trycloudflare.com',
    'x-forwarded-for': [headers['x-forwarded-for'], VISITOR_IP].filter(Boolean).join(','),
    'x-forwarded-proto': 'https',
  }
}

function edgeHeaders() {
  return { server: 'cloudflare', 'cf-ray': `${randomBytes(8).toString('hex')}-SJC` }
}

function refuse(response: ServerResponse, status: keyof typeof ERROR_PAGES) {
  if (response.writableEnded) return
  if (response.headersSent) response.destroy()
  else response.writeHead(status, { 'content-type': 'text/plain', ...edgeHeaders() }).end(ERROR_PAGES[status])
}
