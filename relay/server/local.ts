import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http'
import { localAttempt } from '../attempts/attempt.ts'
import { Refusal } from '../errors.ts'
import { decodeUtf8 } from '../ingest/body.ts'
import { INSTANCE_HEADER, type Outcome } from '../operations/operation.ts'
import type { RelayStatus } from '../operations/status.ts'
import { CORS_HEADERS, readRequest, serveSync, storePosted } from './evidence-routes.ts'
import { createFeed } from './feed.ts'
import { createApp, failureReply, listenerOf, notFound, pathAndQuery, refuseUpgrade } from './http.ts'
import { checkLocal, checkToken } from './local-guard.ts'
import { qrPage } from './qr-page.ts'
import type { Services } from './services.ts'

export interface Control {
  status(): RelayStatus
  perform(name: string, input: unknown): Promise<Outcome>
}

const LOG_ROUTE = /^\/(?:log|ingest\/[\w.-]+)$/
const OPEN_ROUTE = /^\/(?:log|ingest\/[\w.-]+|health|sync)(?:\?|$)/
/** A command may forward a whole batch of lines. */
const MAX_OPERATION_BYTES = 64 * 1024 * 1024
const REPLY_HEADERS = { ...CORS_HEADERS, 'Content-Type': 'application/json' }

/** The listener that reads evidence and controls the relay. It binds loopback, and no tunnel reaches it. */
export function createLocalListener(services: Services, control: Control): Server {
  const { recording, journal, secrets, limits } = services
  const startedAt = new Date()
  const app = createApp()

  app.get('/health', (c) => {
    const { localUrl, healthUrl } = control.status()
    const uptimeMs = Math.round(process.uptime() * 1000)
    const places = { logServerUrl: localUrl, healthUrl, logDir: recording.folder }
    return c.json({
      ok: true,
      version: 1,
      pid: process.pid,
      session: recording.id,
      ...places,
      startedAt,
      uptimeMs,
    })
  })
  app.post('/sync', (c) => serveSync(c, services, { isProcess: true }))
  app.post('/api/:operation', async (c) => {
    const input = decodeUtf8(await readRequest(c.env.incoming, MAX_OPERATION_BYTES))
    c.header(INSTANCE_HEADER, services.instance)
    return c.json(await control.perform(c.req.param('operation'), JSON.parse(input || '{}')))
  })
  app.get('/', (c) =>
    c.html(qrPage(control.status()), 200, { 'Referrer-Policy': 'no-referrer', 'Cache-Control': 'no-store' }),
  )
  const serveApp = listenerOf(app)

  const stored = JSON.stringify({ ok: true, session: recording.id, logFile: recording.logFile })
  async function serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { method, url = '' } = request
    checkLocal(request)
    if (method === 'OPTIONS') return void response.writeHead(204, CORS_HEADERS).end()
    // The busiest route is served without the router, which would cost more than the work.
    if (method === 'POST' && LOG_ROUTE.test(url)) {
      storePosted(services, await readRequest(request, limits.requestBytes), localAttempt(journal.state))
      return void response.writeHead(200, REPLY_HEADERS).end(stored)
    }
    if (OPEN_ROUTE.test(url)) {
      if (url.includes('?')) throw notFound()
      response.setHeaders(new Map(Object.entries(CORS_HEADERS)))
    } else if (/^\/(?:$|\?|api\/|feed\b)/.test(url)) checkToken(request, secrets.control)
    else throw notFound()
    return serveApp(request, response)
  }

  const feed = createFeed(recording.logFile, journal)
  return createServer((request, response) => {
    serve(request, response).catch((error) => {
      const { status, body } = failureReply(error)
      response.writeHead(status, REPLY_HEADERS).end(JSON.stringify(body))
    })
  }).on('upgrade', (request, socket, head) => {
    try {
      checkLocal(request)
      checkToken(request, secrets.control)
      if (pathAndQuery(request).path !== '/feed') throw notFound()
      feed(request, socket, head)
    } catch (error) {
      refuseUpgrade(socket, error instanceof Refusal ? error.status : 500)
    }
  })
}
