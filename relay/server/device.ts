import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http'
import { LOADED_PATH } from '../../probes/core/loaded-wire.ts'
import { LINK_ENDED } from '../../probes/core/wire.ts'
import { CACHED_PATH, RENEWING_PATH } from '../../probes/core/worker-wire.ts'
import { openCheckpoint } from '../model/attempt.ts'
import { pageLanguage } from '../proxy/page.ts'
import { isForServiceWorker, UNPAIRED_WORKER } from '../proxy/workers.ts'
import { createDeviceGuard } from './access.ts'
import type { AppProxy } from './app-proxy.ts'
import { createStoredPageProbe, sendCachedFiles } from './cached-pages.ts'
import { limitStrangers } from './device-strangers.ts'
import { listenerOf, pathAndQuery, refuseUpgrade } from './http.ts'
import { createPairingCookie, DEEP_LINK_COOKIE, deepLinkOf } from './pairing.ts'
import {
  noCookiesPage,
  noTargetPage,
  oldLinkPage,
  openingPage,
  renewingPage,
  unpairedPage,
} from './pairing-pages.ts'
import { renewingScript } from './probe-scripts.ts'
import { createReportApp } from './report-routes.ts'
import { browserCookie } from './request-log.ts'
import type { Services } from './services.ts'
import { createSyncSockets } from './sync-socket.ts'
import { explainUnreadableRequests } from './unreadable-requests.ts'

/** Outlasts the 90 s that cloudflared keeps an idle connection, since a request sent as the relay closes one is lost. */
const KEEP_ALIVE_MS = 120_000
/** Room for an app with many cookies. */
const MAX_HEADER_BYTES = 64 * 1024
const OWN_HEADERS = { 'Cache-Control': 'no-store', 'Referrer-Policy': 'no-referrer' }

/** The only listener that a tunnel reaches. It has no route that reads evidence or controls the relay. */
export function createDeviceListener(services: Services, appProxy: AppProxy): Server {
  const { proxy, notes, pageLoads, traffic } = appProxy
  const { secrets, config, journal } = services
  const cookie = createPairingCookie(secrets.pairing)
  const admit = createDeviceGuard(secrets, cookie, notes.noteRefusal)
  const isPaired = (request: IncomingMessage) => cookie.admits(request, publicOrigin(request))
  const serveReport = listenerOf(createReportApp(services, isPaired))
  const serveStoredPage = createStoredPageProbe(services, isPaired)
  const renewing = renewingScript()
  const upgradeSync = createSyncSockets(services)
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS, maxHeaderSize: MAX_HEADER_BYTES })
  const trust = limitStrangers(server)
  explainUnreadableRequests(server, notes.noteRefusal)

  function publicOrigin({ headers }: IncomingMessage): string {
    const { origin } = services.tunnel()
    const host = /^[\w.:[\]-]+$/.test(headers.host ?? '') ? headers.host : undefined
    const isTunnelled = headers['cf-ray'] || headers['x-forwarded-proto'] || headers['x-forwarded-for']
    if (origin && (isTunnelled || !host || origin.endsWith(`//${host}`))) return origin
    return `${headers['x-forwarded-proto'] === 'https' ? 'https' : 'http'}://${host}`
  }

  function pair(request: IncomingMessage, response: ServerResponse): void {
    const { path, query } = pathAndQuery(request)
    const origin = publicOrigin(request)
    const lang = pageLanguage(request.headers['accept-language'])
    const { accept = '' } = request.headers
    if (accept.includes('application/json') && !accept.includes('text/html')) {
      response.writeHead(200, {
        ...OWN_HEADERS,
        'Content-Type': 'application/json',
        'Access-Control-Allow-Origin': '*',
      })
      response.end(JSON.stringify({ reportUrl: `${origin}/__tapline/${secrets.report}` }))
    } else if (!query.has('check')) {
      response.setHeader('Set-Cookie', cookie.header(origin.startsWith('https:')))
      sendPage(response, 200, openingPage(lang, `${path}?check`))
    } else if (cookie.isOn(request)) {
      if (!journal.state.paired) journal.append([{ kind: 'device', name: 'paired', data: null }])
      const deepLink = deepLinkOf(request)
      const landing = openCheckpoint(journal.state)?.url ?? deepLink ?? config.app.target?.path ?? '/'
      if (deepLink) response.setHeader('Set-Cookie', `${DEEP_LINK_COOKIE}=; Path=/__tapline/pair; Max-Age=0`)
      response.appendHeader('Set-Cookie', browserCookie(request, origin.startsWith('https:')))
      response.writeHead(302, { ...OWN_HEADERS, Location: origin + landing }).end()
    } else sendPage(response, 403, noCookiesPage(lang, path))
  }

  /** Serves the routes about the app's files, which only a proxied page needs. Returns false for any other request. */
  function serveFileRoutes(request: IncomingMessage, response: ServerResponse): boolean {
    const isFor = (method: string, path: string): boolean =>
      request.method === method && !!request.url?.endsWith(path) && isPaired(request)
    if (isFor('POST', LOADED_PATH)) void pageLoads.receive(request, response)
    else if (isFor('POST', CACHED_PATH)) sendCachedFiles(response, traffic)
    else if (isFor('GET', RENEWING_PATH))
      sendPage(response, 200, renewingPage(pageLanguage(request.headers['accept-language']), renewing))
    else return false
    return true
  }

  function serve(request: IncomingMessage, response: ServerResponse): void {
    const origin = publicOrigin(request)
    if (serveStoredPage(request, response, origin)) return
    const area = admit(request, origin)
    const lang = (): 'en' | 'zh' => pageLanguage(request.headers['accept-language'])
    if (!area) {
      // Close the connection, so that the body of an unauthorised request is never read.
      response.setHeader('Connection', 'close')
      if (isForServiceWorker(request.headers)) {
        notes.noteRefusal({ path: pathAndQuery(request).path, reason: UNPAIRED_WORKER })
        notes.noteChange('refused a service worker’s script that was asked for without cookies')
      }
      const isLink = request.url?.startsWith('/__tapline/pair/')
      if (isSync(request)) sendLinkEnded(response)
      else sendPage(response, 401, isLink ? oldLinkPage(lang()) : unpairedPage(lang()))
      return
    }
    trust(request.socket)
    // The tunnel's own checks ask for health, and must not keep an idle relay alive.
    if (!request.url?.endsWith('/health')) services.noteActivity()
    if (area === 'report' && serveFileRoutes(request, response)) return
    if (area === 'report') void serveReport(request, response)
    else if (area === 'pairing') pair(request, response)
    else if (config.app.target) proxy.request(request, response, origin)
    else sendPage(response, 200, noTargetPage(lang(), `${origin}/__tapline/${secrets.report}`))
  }

  server.on('request', (request, response) => {
    try {
      serve(request, response)
    } catch (error) {
      console.error(error)
      response.destroy()
    }
  })
  return server.on('upgrade', (request, socket, head) => {
    const origin = publicOrigin(request)
    const area = admit(request, origin)
    if (area) trust(request.socket)
    if (area === 'report' && pathAndQuery(request).path.endsWith('/sync')) upgradeSync(request, socket, head)
    else if (area === 'app') proxy.upgrade(request, socket, head, origin)
    else refuseUpgrade(socket, area === 'report' ? 404 : 401)
  })
}

function isSync({ method, url = '' }: IncomingMessage): boolean {
  return method === 'POST' && /^\/__tapline\/[\w-]+\/sync$/.test(url)
}

/** Every wrong key gets the same reply, so it reveals nothing. A probe on any origin must be able to read the reply. */
function sendLinkEnded(response: ServerResponse): void {
  const headers = { ...OWN_HEADERS, 'Content-Type': 'application/json', 'Access-Control-Allow-Origin': '*' }
  response.writeHead(401, headers).end(LINK_ENDED)
}

function sendPage(response: ServerResponse, status: number, html: string): void {
  response.writeHead(status, { ...OWN_HEADERS, 'Content-Type': 'text/html; charset=utf-8' }).end(html)
}
