import { Agent, type ClientRequest, request } from 'node:http'
import { connect, isIP, type Socket } from 'node:net'
import { connect as connectTls } from 'node:tls'
import type { Target } from '../config.ts'
import { repairNextResponse } from './response-repair.ts'
import { isLoopback, targetPort } from './target.ts'

const CONNECT_TIMEOUT_MS = 3000
const IDLE_TIMEOUT_MS = 4000
const MAX_HEADER_BYTES = 256 * 1024

/** The target turned out to be one of Tapline's own listeners. */
export class OwnPortError extends Error {
  constructor() {
    super("the target is one of Tapline's own ports")
  }
}

export interface UpstreamRequest {
  method: string
  path: string
  /** Names and values in turn, as in `rawHeaders`. */
  headers: string[]
  /**
   * Use a keep-alive connection.
   * The server may close one just as it is reused, so set this only for a request that is safe to retry.
   */
  pooled: boolean
}

export interface Upstream {
  request(target: Target, outgoing: UpstreamRequest): ClientRequest
  close(): void
}

/** The only HTTP client for the dev server. Both the proxy and source mapping use it. */
export function createUpstream(ownPorts: () => number[]): Upstream {
  const pool = new Agent({ keepAlive: true, timeout: IDLE_TIMEOUT_MS })
  const single = new Agent()
  for (const agent of [pool, single]) {
    Object.assign(agent, {
      createConnection({ host }: { host: string }, done: (error: unknown, socket?: Socket) => void) {
        open({ origin: host, path: '/' }, ownPorts()).then((socket) => done(null, socket), done)
      },
    })
  }
  return {
    request: (target, { pooled, ...outgoing }) =>
      request({
        ...outgoing,
        // The agents pool by host, so naming the whole origin keeps schemes and ports apart.
        host: target.origin,
        setHost: false,
        agent: pooled ? pool : single,
        maxHeaderSize: MAX_HEADER_BYTES,
        // The lenient parser accepts loosely framed chunks. The proxy reframes each response, so no ambiguity is passed on.
        insecureHTTPParser: true,
      }).once('socket', (socket) =>
        repairNextResponse(socket, { method: outgoing.method, maxBytes: MAX_HEADER_BYTES }),
      ),
    close() {
      pool.destroy()
      single.destroy()
    },
  }
}

/** The origin that the dev server expects its own pages to have. */
export function upstreamOrigin(target: Target): URL {
  const url = new URL(target.origin)
  if (url.hostname === '127.0.0.1' || url.hostname === '[::1]') url.hostname = 'localhost'
  return url
}

export async function isListening(target: Target): Promise<boolean> {
  try {
    const socket = await dial(target)
    socket.destroy()
    return true
  } catch {
    return false
  }
}

async function open(target: Target, ownPorts: number[]): Promise<Socket> {
  const { hostname, protocol } = new URL(target.origin)
  const isOwnPort = ownPorts.includes(targetPort(target))
  if (isOwnPort && isLoopback(hostname)) throw new OwnPortError()

  const socket = await dial(target)
  // Any host name can resolve to this computer, so check the address that was actually connected to.
  const isLocal = isLoopback(socket.remoteAddress ?? '') || socket.remoteAddress === socket.localAddress
  if (isOwnPort && isLocal) {
    socket.destroy()
    throw new OwnPortError()
  }
  if (protocol === 'http:') return socket
  const host = unbracketed(hostname)
  const servername = isIP(host) ? undefined : host
  return ready(connectTls({ socket, host, servername, rejectUnauthorized: !isLocal }), 'secureConnect')
}

/** `localhost` may be IPv4 or IPv6, and both are tried in a browser's order. An IP address is used as it is. */
async function dial(target: Target): Promise<Socket> {
  const { hostname } = new URL(target.origin)
  const to = (host: string) => ready(connect({ host, port: targetPort(target), noDelay: true }), 'connect')
  if (!/(?:^|\.)localhost$/.test(hostname)) return to(unbracketed(hostname))
  return to('::1').catch(() => to('127.0.0.1'))
}

function ready(socket: Socket, event: 'connect' | 'secureConnect'): Promise<Socket> {
  return new Promise((resolve, reject) => {
    const timeout = () => socket.destroy(Object.assign(new Error('no answer'), { code: 'ETIMEDOUT' }))
    const timer = setTimeout(timeout, CONNECT_TIMEOUT_MS)
    socket.on('error', reject)
    socket.once('close', () => clearTimeout(timer))
    socket.once(event, () => {
      clearTimeout(timer)
      resolve(socket)
    })
  })
}

function unbracketed(hostname: string): string {
  return hostname.replace(/^\[|\]$/g, '')
}
