import type { IncomingMessage, ServerResponse } from 'node:http'
import type { Duplex } from 'node:stream'
import type { Target } from '../config.ts'
import { denialReason, originForm } from '../dev-server/paths.ts'
import { createUpstream, isListening, OwnPortError } from '../dev-server/upstream.ts'
import { versionIn, withoutVersion } from '../dev-server/versioned.ts'
import { errorCode } from '../errors.ts'
import { storedPageOf, watchServiceWorkers } from './app-shell.ts'
import { omitsCookies, unmarkedPath } from './credentials.ts'
import { asksForEvents, bridgeEvents } from './event-bridge.ts'
import type { FormSecrets } from './form-secrets.ts'
import { forwardRequest } from './forward.ts'
import { traceHotUpdates } from './hot-updates.ts'
import { isPageRequest } from './inject.ts'
import { findMapped } from './mappings.ts'
import { createModuleVersions, type ModuleVersions } from './module-versions.ts'
import { POLL_HEADER, sendDown, sendRefusal } from './notices.ts'
import { type PageRequest, type RequestWatcher, watchPageRequest } from './page-requests.ts'
import type { Route } from './route.ts'
import { editsFor, type ScriptEditor } from './scripts.ts'
import { serveShim } from './shim.ts'
import { createSiteDataClearer } from './site-data.ts'
import { planTracing, type Tracing } from './tracing.ts'
import type { Traffic } from './traffic.ts'
import { forwardUpgrade, rejectUpgrade, upgradeDenial } from './upgrade.ts'
import { createWorkerEditor } from './workers.ts'

export interface ProxyOptions {
  /** The dev server. It can change while the proxy runs, as can `mapped` and `keepHost`. */
  target(): Target | undefined
  /** The other servers that the app may call. */
  mapped?(): Target[]
  keepHost?(): boolean
  /** A classic script, injected into every page ahead of the app's own. */
  probePath: string
  /** The code of the probe for workers. If it is omitted, workers get no probe. */
  workerProbe?: string | undefined
  tracing?: Tracing
  /** Values that must never reach the dev server in a URL or a header. */
  secrets: string[]
  /** Tapline's own loopback ports, which are never proxied to. */
  ownPorts(): number[]
  /** Called when a script is sent to a phone, with its path and query, and its ETag or Last-Modified. */
  onServed(url: string, validator: string | undefined): void
  /** Called for each response that a server gives a phone. */
  onAnswered?: Traffic['note']
  /**
   * Called when the browser requests a document, and when a file that a document references fails or is slow.
   */
  onPageRequest?(from: IncomingMessage, request: PageRequest): void
  forms?: FormSecrets
  onRefused(refusal: { path: string; reason: string }): void
  /** Called each time that the proxy does something which could hide or cause a bug. */
  onChanged?: Route['noteChange']
}

/**
 * The caller must authenticate each request first, since the dev server sees whatever passes through here as
 * local.
 */
export interface DevServerProxy {
  request(req: IncomingMessage, res: ServerResponse, publicOrigin: string): void
  upgrade(req: IncomingMessage, socket: Duplex, head: Buffer, publicOrigin: string): void
  confirmedAt: ModuleVersions['confirmedAt']
  close(): void
}

export function createProxy(options: ProxyOptions): DevServerProxy {
  const upstream = createUpstream(options.ownPorts)
  const upgraded = new Set<Duplex>()
  const serviceWorkers = watchServiceWorkers()
  const moduleVersions = options.tracing?.instrumenter && createModuleVersions(upstream, options.tracing)
  const clearSiteData = createSiteDataClearer()
  const scripts = [options.probePath]
  const { workerProbe } = options
  const scriptEditors: ScriptEditor[] = workerProbe ? [createWorkerEditor(workerProbe)] : []
  const noteChange = (change: string) => options.onChanged?.(change)

  /** `route` is undefined while there is no dev server. */
  function read(req: IncomingMessage, publicOrigin: string) {
    const secrets = options.secrets.filter(Boolean)
    const asked = secrets.reduce(
      (text, secret) => text.replaceAll(secret, 'redacted'),
      withoutVersion(unmarkedPath(originForm(req.url ?? '/'))),
    )
    const app = options.target()
    const mapped = options.mapped?.() ?? []
    const { server, path } = findMapped(asked, mapped) ?? { server: app, path: asked }
    const denial = app && !server ? 'that server is not listed with --map' : denialReason(path)
    const keepHost = server === app && Boolean(options.keepHost?.())
    const route: Route | undefined = app &&
      server && {
        target: server,
        app,
        mapped,
        publicOrigin,
        path,
        secrets,
        keepHost,
        omitsCookies: omitsCookies(req.url ?? '', req.headers),
        noteChange,
      }
    const report = (reason: string) => options.onRefused({ path: asked.split('?', 1)[0] ?? asked, reason })
    return { route, denial, report }
  }

  function request(req: IncomingMessage, res: ServerResponse, publicOrigin: string) {
    const { route, denial, report } = read(req, publicOrigin)
    const refuse = (reason: string) => {
      report(reason)
      sendRefusal(req, res, reason)
    }
    let watcher: RequestWatcher | undefined
    const onFailure = (error: unknown) => {
      watcher?.failed(`the dev server did not answer (${errorCode(error) ?? 'no response'})`)
      if (res.headersSent) res.destroy()
      else if (error instanceof OwnPortError) refuse(error.message)
      // An EventSource reconnects after a network error, but never after an error status.
      else if (isEventSource(req)) res.destroy()
      else {
        // Without the proxy, the app would have had a network error.
        if (!isPageRequest(req.headers)) noteChange(`answered 503 while ${route?.target.origin} was down`)
        sendDown(req, res, `${route?.target.origin} (${errorCode(error) ?? 'no response'})`)
      }
    }

    if (route && serveShim(res, route, workerProbe)) return
    if (denial) return refuse(denial)
    if (!route) return sendDown(req, res)
    if (POLL_HEADER in req.headers) return void answerPoll(res, route.target)
    watcher = watchPageRequest(
      req,
      res,
      route.path,
      (seen) => options.onPageRequest?.(req, seen),
      options.forms,
    )
    try {
      const isFromServiceWorker = serviceWorkers.note(req, publicOrigin)
      const version = versionIn(req.url ?? '')
      const stored = isFromServiceWorker ? storedPageOf(req) : undefined
      const isShown = isPageRequest(req.headers)
      const isPage = isShown || !!stored
      const { onServed, onAnswered, tracing } = options
      forwardRequest(upstream, {
        req,
        res,
        route,
        isPage,
        mayBeFragment: !isShown && stored === 'html',
        scripts,
        scriptEdits: isPage || req.method !== 'GET' ? [] : editsFor(req, scriptEditors),
        tracing,
        scriptTracing:
          tracing && !isPage
            ? planTracing(req, route, tracing, { upstream, willRun: isFromServiceWorker || !!version })
            : undefined,
        // Versioned module URLs would bypass a service worker's stale copies, which may be the bug.
        moduleVersions: isPage && serviceWorkers.isUsed() ? undefined : moduleVersions,
        version,
        clearSiteData,
        onServed,
        onAnswered,
        watcher,
        onFailure,
      })
    } catch (error) {
      onFailure(error)
    }
  }

  function upgrade(req: IncomingMessage, socket: Duplex, head: Buffer, publicOrigin: string) {
    upgraded.add(socket)
    socket.on('error', () => socket.destroy()).once('close', () => upgraded.delete(socket))
    const { route, denial, report } = read(req, publicOrigin)
    const refuse = (reason: string) => {
      report(reason)
      rejectUpgrade(socket, 403)
    }
    const onFailure = (error: unknown) =>
      error instanceof OwnPortError ? refuse(error.message) : rejectUpgrade(socket, 503)

    const reason = denial ?? upgradeDenial(req, publicOrigin)
    if (reason) return refuse(reason)
    if (!route) return rejectUpgrade(socket, 503)
    try {
      if (asksForEvents(req)) bridgeEvents(upstream, { req, socket, head }, route)
      else {
        const stage = options.tracing && traceHotUpdates(route.path, options.tracing)
        forwardUpgrade(upstream, { req, socket, head, stage }, route, onFailure)
      }
    } catch (error) {
      onFailure(error)
    }
  }

  function close() {
    for (const socket of upgraded) socket.destroy()
    upstream.close()
    options.tracing?.copies.close()
  }

  return { request, upgrade, confirmedAt: (...module) => moduleVersions?.confirmedAt(...module), close }
}

function isEventSource({ method, headers }: IncomingMessage): boolean {
  return method === 'GET' && headers.accept === 'text/event-stream'
}

async function answerPoll(res: ServerResponse, target: Target) {
  res.writeHead((await isListening(target)) ? 204 : 503, { 'Cache-Control': 'no-store' }).end()
}
