import { createServer } from 'node:http'
import { checkLocal } from '../../relay/server/access.ts'
import { CORS_HEADERS, createLogStore, readRequest, serveSync } from '../../relay/server/evidence-routes.ts'
import { createApp, listen, listenerOf } from '../../relay/server/http.ts'
import { createHub } from '../../relay/server/hub.ts'
import { addRunRoutes } from '../../relay/server/run-routes.ts'
import type { OwnAttempt } from '../attempt/own-attempt.ts'

/** Serves `TAPLINE_URL` for one attempt. Returns undefined in a sandbox that forbids listening. */
export async function startCollector(
  attempt: OwnAttempt,
): Promise<{ url: string; close(): void } | undefined> {
  const hub = createHub(attempt)
  const storeLog = createLogStore(attempt, () => attempt.id)
  const app = createApp()
  app.use(async (c, next) => {
    checkLocal(c.env.incoming)
    for (const [name, value] of Object.entries(CORS_HEADERS)) c.header(name, value)
    await next()
    // Flush before replying, because a reply promises that the event has been written.
    await attempt.flush()
  })
  app.options('*', (c) => c.body(null, 204))
  app.get('/health', (c) => c.json({ ok: true, version: 1 }))
  app.post('/sync', (c) => serveSync(c, { hub, limits: attempt.limits }))
  app.on('POST', ['/log', '/ingest/:id'], async (c) => {
    await storeLog(await readRequest(c.env.incoming, attempt.limits.requestBytes))
    return c.json({ ok: true })
  })
  addRunRoutes(app, { folder: process.cwd(), limits: attempt.limits })

  const server = createServer(listenerOf(app))
  const port = await listen(server, { host: '127.0.0.1', flag: '' }).catch(() => undefined)
  return port === undefined
    ? undefined
    : { url: `http://127.0.0.1:${port}`, close: () => server.close().closeAllConnections() }
}
