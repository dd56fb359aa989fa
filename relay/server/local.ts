import type { IncomingMessage, Server, ServerResponse } from 'node:http'
import { INSTANCE_HEADER, type Outcome } from '../control/outcome.ts'
import { decodeUtf8 } from '../ingest/body.ts'
import { localAttempt } from '../model/attempt.ts'
import { CONVERSATIONS_RULE, type LocalArea, RELAY_RULES } from './access.ts'
import { createConversationRoutes } from './conversation-routes.ts'
import type { Dispatcher } from './dispatcher.ts'
import { CORS_HEADERS, createLogStore, readRequest, serveSync } from './evidence-routes.ts'
import { createFeed, watchedSource } from './feed.ts'
import { createGuardedServer, REPLY_HEADERS } from './guarded-server.ts'
import { createApp, listenerOf } from './http.ts'
import { addRunRoutes } from './run-routes.ts'
import type { Services } from './services.ts'
import { addViewerRoutes, openRecording } from './viewer-routes.ts'

/** A command may forward a whole batch of lines. */
const MAX_OPERATION_BYTES = 64 * 1024 * 1024

/** The listener that reads evidence and controls the relay. It binds loopback, and no tunnel reaches it. */
export function createLocalListener(services: Services, dispatcher: Dispatcher): Server {
  const { recording, journal, secrets, limits } = services
  const startedAt = new Date()
  const storeLog = createLogStore(services, localAttempt)
  const app = createApp()

  app.get('/health', (c) => {
    const { localUrl, healthUrl } = dispatcher.status()
    const uptimeMs = Math.round(process.uptime() * 1000)
    return c.json({
      ok: true,
      version: 1,
      pid: process.pid,
      session: recording.id,
      logServerUrl: localUrl,
      healthUrl,
      logDir: recording.folder,
      startedAt,
      uptimeMs,
    })
  })
  app.post('/sync', (c) => serveSync(c, services, { isProcess: true }))
  app.post('/api/:operation', async (c) => {
    const input = decodeUtf8(await readRequest(c.env.incoming, MAX_OPERATION_BYTES))
    c.header(INSTANCE_HEADER, services.instance)
    return c.json(await dispatcher.perform(c.req.param('operation'), JSON.parse(input || '{}')))
  })
  addViewerRoutes(app, { token: secrets.control, current: recording.id })
  addRunRoutes(app, { folder: recording.meta.root ?? recording.home, limits })
  const serveApp = listenerOf(app)

  const stop = (): Promise<Outcome> => dispatcher.perform('shutdown', { ending: 'stopped' })
  const conversations = services.config.conversations ? createConversationRoutes(services, stop) : undefined
  const stored = JSON.stringify({ ok: true, session: recording.id, logFile: recording.logFile })
  const storedHeaders = { ...REPLY_HEADERS, 'Content-Length': Buffer.byteLength(stored) }
  async function serve(request: IncomingMessage, response: ServerResponse, area: LocalArea): Promise<void> {
    if (area === 'conversations') return conversations?.serve(request, response)
    if (area === 'preflight') return void response.writeHead(204, CORS_HEADERS).end()
    // The busiest route bypasses the router, which would take longer than the route's own work.
    if (area === 'log') {
      const body = await (conversations?.takePost(request) ?? readRequest(request, limits.requestBytes))
      if (!body) return void response.writeHead(200, REPLY_HEADERS).end('{"ok":true}')
      await storeLog(body)
      return void response.writeHead(200, storedHeaders).end(stored)
    }
    if (area === 'evidence') response.setHeaders(new Map(Object.entries(CORS_HEADERS)))
    return serveApp(request, response)
  }

  const own = { logFile: recording.logFile, size: journal.size, subscribe: journal.subscribe, isOwn: true }
  const feed = createFeed((id) =>
    id === null || id === recording.id ? own : watchedSource(openRecording(id)),
  )
  const rules = conversations ? [CONVERSATIONS_RULE, ...RELAY_RULES] : RELAY_RULES
  return createGuardedServer({ token: secrets.control, rules, serve, feed })
}
