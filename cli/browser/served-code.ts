/** The agent's browser bypasses the proxy, so the app's code is instrumented here instead. */
import { buffer } from 'node:stream/consumers'
import type { APIResponse, BrowserContext, Route } from '@playwright/test'
import { WORKER_PROBE_PATH } from '../../probes/core/worker-wire.ts'
import { createInstrumenter, mayHoldOwnCode, type ScriptCopy } from '../../relay/instrument/instrumenter.ts'
import { logPointAdditions } from '../../relay/instrument/point-additions.ts'
import { createPageTracer } from '../../relay/proxy/page-scripts.ts'
import { isWorkerRequest, withWorkerProbe, workerProbeModule } from '../../relay/proxy/workers.ts'
import type { Recording } from '../../relay/store/recordings.ts'
import { loadState } from '../../relay/store/snapshot.ts'
import type { Intake } from '../attempt/intake.ts'
import { fulfillWithBody } from '../replay/kit/base/fulfill.ts'

export interface ServedCode {
  /** `workerProbe` is put at the start of each worker. */
  route(context: BrowserContext, intake: Pick<Intake, 'copies'>, workerProbe?: string): Promise<void>
  /** The project files that the scripts served so far were built from. */
  files: Set<string>
  /** Whether any script does not say which files it was built from. */
  hasUnmappedScript(): boolean
  /** Whether any of the app's scripts or pages so far holds this text. */
  holds(text: string): boolean
}

interface Options {
  origin: string
  /** Whether to trace calls. If not, only the scripts that hold a log point are changed. */
  isTraced: boolean
  /** Receives a line that says whether each log point could be applied. */
  journal: Intake['journal']
}

interface Changed {
  copy: ScriptCopy | undefined
  body: Buffer | undefined
}

/** Several browser contexts may share the result, so that each script is instrumented only once. */
export function createServedCode(session: Recording, { origin, isTraced, journal }: Options): ServedCode {
  const { logPoints = [] } = loadState(session)
  const root = session.meta.root ?? process.cwd()
  const additions = logPointAdditions({ root, points: () => logPoints, journal })
  const instrumenter = createInstrumenter({ root, additions })
  const files = new Set<string>()
  const bodies = new Map<string, Buffer>()
  let hasUnmappedScript = false

  async function changeScript(context: BrowserContext, url: string, response: APIResponse): Promise<Changed> {
    async function readMap(reference: string) {
      const address = new URL(reference, origin + url)
      const map = address.origin === origin ? await context.request.get(address.href) : undefined
      return map?.ok() ? { text: await map.text(), urlPath: address.pathname } : undefined
    }
    const body = bodies.get(url) as Buffer
    const mapHeader = response.headers().sourcemap
    const { copy, changed } = await instrumenter.instrument({ url, body, mapHeader, readMap })
    hasUnmappedScript ||= copy.untraced.some(({ file }) => !file)
    for (const file of copy.files) files.add(file)
    return isTraced || additions.concerns?.(copy.files) ? { copy, body: changed } : { copy: undefined, body }
  }

  async function changePage(url: string, response: APIResponse): Promise<Changed> {
    if (!/html/.test(response.headers()['content-type'] ?? '')) return { copy: undefined, body: undefined }
    instrumenter.pinned.collect(JSON.stringify(response.headers()))
    let copy: ScriptCopy | undefined
    const tracer = createPageTracer(url, instrumenter, (made) => {
      copy = made
    })
    const body = await buffer(tracer.end(bodies.get(url)))
    return { copy, body }
  }

  async function serve(
    route: Route,
    context: BrowserContext,
    { copies }: Pick<Intake, 'copies'>,
    workerProbe = '',
  ) {
    const request = route.request()
    const { pathname, search } = new URL(request.url())
    const url = pathname + search
    if (pathname === WORKER_PROBE_PATH)
      return route.fulfill({ contentType: 'text/javascript', body: workerProbeModule(workerProbe) })
    const type = request.resourceType()
    const isPage = isTraced && type === 'document' && request.method() === 'GET'
    const mayBeWorker = !!workerProbe && (type === 'script' || type === 'other')
    const isWorker = mayBeWorker && isWorkerRequest({ cookie: await cookieFor(context, request.url()) })
    if (!isPage && !isWorker && (type !== 'script' || !mayHoldOwnCode(url))) return route.fallback()

    const response = await route.fetch({ maxRedirects: 0 })
    if (response.status() !== 200) return route.fulfill({ response })
    const original = await response.body()
    bodies.set(url, original)
    const { copy, body = original } = await (isPage
      ? changePage(url, response)
      : changeScript(context, url, response))
    copies.note(url, copy)
    const sent = isWorker ? Buffer.from(await withWorkerProbe(body.toString(), pathname, workerProbe)) : body
    await fulfillWithBody(route, response, sent)
  }

  return {
    files,
    hasUnmappedScript: () => hasUnmappedScript,
    holds: (text) => [...bodies.values()].some((body) => body.includes(text)),
    async route(context, intake, workerProbe) {
      if (!isTraced && logPoints.length === 0) return
      // Chromium treats a fulfilled document as a public site, which needs permission to reach local addresses.
      if (isTraced) await context.grantPermissions(['local-network-access']).catch(() => {})
      // A request may still be under way as the browser closes.
      await context.route(
        (url) => url.origin === origin,
        (route) => serve(route, context, intake, workerProbe).catch(() => route.abort().catch(() => {})),
      )
    },
  }
}

/** An intercepted request does not show that it is for a worker, so the probe sets a cookie on a worker script's path. */
async function cookieFor(context: BrowserContext, url: string): Promise<string> {
  const cookies = await context.cookies(url)
  return cookies.map(({ name, value }) => `${name}=${value}`).join('; ')
}
