import { createHash } from 'node:crypto'
import type { IncomingMessage } from 'node:http'
import { openCheckpoint } from '../model/attempt.ts'
import { parseMapping, shimRoutes } from '../proxy/mappings.ts'
import { addCommandRoutes } from './command-routes.ts'
import { serveDeep } from './deep-route.ts'
import { CORS_HEADERS, createLogStore, readRequest, serveSync } from './evidence-routes.ts'
import { type App, type AppContext, createApp } from './http.ts'
import { hubForPhones } from './phone-hub.ts'
import { firstReleaseLookScript, moduleScripts, probeScript, proxiedScripts } from './probe-scripts.ts'
import type { Services } from './services.ts'

const UNCHANGING = 'private, max-age=86400, immutable'

/** The routes that the report key opens, from any origin: adding evidence, and reading and answering the card. */
export function createReportApp(services: Services, isPaired: (request: IncomingMessage) => boolean): App {
  const { recording, limits } = services
  const hub = hubForPhones(services)
  const storeLog = createLogStore(services, (state) => openCheckpoint(state)?.id)
  const serveProbe = scriptRoute(probeScript(services.settings))
  const proxied = proxiedScripts(services.settings)
  const app = createApp()
  const routes = app.basePath('/__tapline/:key')

  app.use(async (c, next) => {
    for (const [name, value] of Object.entries(CORS_HEADERS)) c.header(name, value)
    // An app that is cross-origin isolated can load the probe only with this header.
    c.header('Cross-Origin-Resource-Policy', 'cross-origin')
    await next()
  })
  app.options('*', (c) => c.body(null, 204))
  routes.get('/health', (c) => c.json({ ok: true, version: 1, instance: services.instance }))
  routes.get('/probe.js', serveProbe)
  routes.get('/proxied.js', (c) => {
    const { target, map } = services.config.app
    // The shim reveals the developer's servers, and is useless to a page with no cookie, such as a sandboxed frame.
    if (!target || !isPaired(c.env.incoming)) return serveProbe(c)
    return scriptRoute(proxied.blocking(shimRoutes(target, map.map(parseMapping))))(c)
  })
  routes.get(`/modules/${proxied.deferredName}.js`, scriptRoute(proxied.deferred, UNCHANGING))
  routes.get('/look.js', scriptRoute(firstReleaseLookScript()))
  for (const [file, script] of moduleScripts()) routes.get(`/modules/${file}`, scriptRoute(script))
  addCommandRoutes(routes, services)
  routes.post('/sync', (c) => serveSync(c, { hub, limits }))
  routes.post('/deep', (c) => serveDeep(c, services))
  routes.post('/log', async (c) => {
    await storeLog(await readRequest(c.env.incoming, limits.requestBytes))
    return c.json({ ok: true, session: recording.id })
  })
  routes.post('/file', async (c) => {
    const image = await readRequest(c.env.incoming, limits.requestBytes)
    services.checkRoom()
    return c.json({ ok: true, file: services.images.save(image) })
  })
  return app
}

function scriptRoute(script: string, caching = 'private, no-cache'): (c: AppContext) => Response {
  const etag = `"${createHash('sha1').update(script).digest('base64url')}"`
  return (c) => {
    c.header('Cache-Control', caching)
    c.header('ETag', etag)
    if (c.req.header('If-None-Match')?.includes(etag)) return c.body(null, 304)
    // Name the charset, because the page may use a different one.
    return c.body(script, 200, { 'Content-Type': 'text/javascript; charset=utf-8' })
  }
}
