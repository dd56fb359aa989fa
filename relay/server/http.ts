import { timingSafeEqual } from 'node:crypto'
import { once } from 'node:events'
import { type IncomingMessage, type Server, STATUS_CODES } from 'node:http'
import type { AddressInfo } from 'node:net'
import type { Duplex } from 'node:stream'
import { getRequestListener, type HttpBindings } from '@hono/node-server'
import { type Context, Hono } from 'hono'
import { errorCode, problemOf, Refusal, TaplineError } from '../errors.ts'

export type App = Hono<{ Bindings: HttpBindings }>
export type AppContext = Context<{ Bindings: HttpBindings }>

/** Creates a Hono app that replies to a failure with `{ok: false, error}`, giving the cause and the remedy. */
export function createApp(): App {
  const app: App = new Hono()
  app.onError((error, c) => {
    const { status, body } = failureReply(error)
    return c.json(body, status)
  })
  app.notFound(() => {
    throw notFound()
  })
  return app
}

export function notFound(): Refusal {
  const hint = 'Send events with POST to /log, with no query string.'
  return new Refusal(404, { code: 'not_found', message: 'There is no such route.', hint })
}

export function failureReply(error: unknown): { status: Refusal['status'] | 500; body: object } {
  // Only a TaplineError is shown as it is. Any other error may hold a local path, which a device must not see.
  const isOurs = error instanceof TaplineError
  if (!isOurs && errorCode(error) !== 'ECONNRESET') console.error(error)
  const { code, message, hint } = problemOf(isOurs ? error : 'The relay failed.')
  return {
    status: error instanceof Refusal ? error.status : 500,
    body: { ok: false, error: message, code, hint },
  }
}

export function listenerOf(app: App): ReturnType<typeof getRequestListener> {
  return getRequestListener(app.fetch)
}

/** Compares in constant time. Only the length can leak, and that is public. */
export function isSecret(given: string | undefined | null, secret: string): boolean {
  const bytes = Buffer.from(given ?? '')
  const wanted = Buffer.from(secret)
  return bytes.length === wanted.length && timingSafeEqual(bytes, wanted)
}

export function refuseUpgrade(socket: Duplex, status: number): void {
  socket.on('error', () => {})
  socket.end(
    `HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nConnection: close\r\nContent-Length: 0\r\n\r\n`,
    () => socket.destroy(),
  )
}

export function pathAndQuery(request: IncomingMessage): { path: string; query: URLSearchParams } {
  const [, path = '', query = ''] = /^([^?]*)(.*)$/s.exec(request.url ?? '') ?? []
  return { path, query: new URLSearchParams(query) }
}

interface Address {
  host: string
  /** The port that the developer chose with `flag`. */
  required?: number | undefined
  flag: string
  /** The port of the previous run, which is used if it is still free. */
  preferred?: number | undefined
}

export async function listen(server: Server, { host, required, preferred, flag }: Address): Promise<number> {
  const port = required ?? preferred ?? 0
  try {
    await once(server.listen(port, host), 'listening')
    return (server.address() as AddressInfo).port
  } catch (error) {
    const code = errorCode(error)
    if (required === undefined && port !== 0) return listen(server, { host, flag })
    // Windows reports EACCES for a port that another program has bound exclusively, or that Hyper-V has reserved.
    if (code === 'EADDRINUSE' || (code === 'EACCES' && port > 0 && process.platform === 'win32')) {
      throw new TaplineError(
        'port_busy',
        `Port ${port} is in use.`,
        `Give another with ${flag}, or leave ${flag} out to get a free one.`,
      )
    }
    if (code === 'EACCES' && port > 0 && port < 1024) {
      throw new TaplineError(
        'port_denied',
        `Port ${port} needs more rights.`,
        `Give one above 1023 with ${flag}.`,
      )
    }
    throw new TaplineError(
      'cannot_listen',
      `This process may not listen on a port (${code}). A sandbox usually causes that.`,
      'Run `tapline start` outside the sandbox, or start it through Tapline’s MCP server. The other commands then work from here.',
    )
  }
}
