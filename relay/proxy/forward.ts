import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from 'node:http'
import { pipeline } from 'node:stream'
import type { Upstream } from '../dev-server/upstream.ts'
import { type Header, requestHeaders, responseHeaders } from './headers.ts'
import { planInjection } from './inject.ts'
import { addModuleMap, versionedHeaders } from './module-map.ts'
import type { ModuleVersions } from './module-versions.ts'
import type { RequestWatcher } from './page-requests.ts'
import { isMapped, type Route } from './route.ts'
import { mayChangeScript, type ScriptChanges, sendScript } from './scripts.ts'
import type { SiteDataClearer } from './site-data.ts'
import { collectDigests, type Tracing, tracePage } from './tracing.ts'
import type { Answered, Traffic } from './traffic.ts'

export interface Exchange extends ScriptChanges {
  req: IncomingMessage
  res: ServerResponse
  route: Route
  /** The browser will display the response, so `scripts` are injected if it is HTML. */
  isPage: boolean
  /** Inject the scripts only if the response turns out to be a whole document. */
  mayBeFragment: boolean
  scripts: string[]
  tracing?: Tracing | undefined
  moduleVersions?: ModuleVersions | undefined
  /** The version of a module that the browser has asked for. */
  version?: string | undefined
  clearSiteData: SiteDataClearer
  onServed(url: string, validator: string | undefined): void
  onAnswered?: Traffic['note'] | undefined
  watcher?: RequestWatcher | undefined
  /** The dev server gave no usable response, and nothing has been sent to the phone. */
  onFailure(error: unknown): void
}

export function forwardRequest(upstream: Upstream, exchange: Exchange, isRetry = false): void {
  const { req, res, route, isPage } = exchange
  const method = req.method ?? 'GET'
  const hasBody = 'transfer-encoding' in req.headers || Number(req.headers['content-length']) > 0
  // Only these methods are safe to retry. Others get a fresh connection, so that a request such as an order is never
  // lost or sent twice.
  const pooled = !isRetry && !hasBody && (method === 'GET' || method === 'HEAD')
  const mayChangeBody = isPage || exchange.scriptEdits.length > 0
  const given = requestHeaders(req, route, mayChangeBody)
  const asked = exchange.scriptTracing?.ask(given) ?? given
  const headers = [...asked, ...framing(req.headers)].flat()
  const outgoing = upstream.request(route.target, { method, path: route.path, headers, pooled })
  let isAnswered = false

  outgoing.on('response', (response) => {
    isAnswered = true
    try {
      respond(response, asked, exchange, isPage && method !== 'HEAD')
    } catch (error) {
      outgoing.destroy()
      exchange.onFailure(error)
    }
  })
  outgoing.on('error', (error) => {
    if (isAnswered || res.destroyed) return
    if (outgoing.reusedSocket) forwardRequest(upstream, exchange, true)
    else exchange.onFailure(error)
  })
  // A server may answer an upload early and hang up. Drain the request, since the phone reads no response
  // until it has sent the whole body.
  outgoing.on('close', () => req.unpipe(outgoing).resume())
  res.on('close', () => outgoing.destroy())
  if (hasBody) req.pipe(outgoing)
  else outgoing.end()
}

function respond(response: IncomingMessage, asked: Header[], exchange: Exchange, mayInject: boolean) {
  const { req, res, route, scripts, mayBeFragment, tracing, moduleVersions, version } = exchange
  const headers = exchange.clearSiteData(req, responseHeaders(response, route), route)
  const injection = mayInject ? planInjection(response, headers, route, scripts, mayBeFragment) : undefined

  if (tracing) collectDigests(route.path, response, tracing)
  if (tracing && injection) injection.stages.push(...tracePage(route.path, tracing))
  const mapStages =
    moduleVersions && injection && !isMapped(route)
      ? addModuleMap(req, response, route, moduleVersions, (added) =>
          writeHead([...injection.headers, ...added]),
        )
      : []
  injection?.stages.push(...mapStages)
  if (!isMapped(route) && isScript(req.headers, response)) {
    exchange.onServed(route.path, servedValidator(asked, response))
  }
  if (req.method === 'GET' && 'cf-ray' in req.headers && isEventStream(response)) {
    route.noteChange('passed on an event stream read with fetch, which Cloudflare holds back until it ends')
  }
  const type = injection ? 'page' : codeTypeOf(req, response)
  const stamp = exchange.onAnswered?.({
    url: route.path,
    route,
    response,
    type: isMapped(route) ? undefined : type,
  })
  exchange.watcher?.answered(response)
  function writeHead(given: Header[]): void {
    const sent = version
      ? versionedHeaders(given, !!moduleVersions?.confirmSent(route.path, version, response))
      : given
    res.writeHead(
      response.statusCode ?? 502,
      response.statusMessage,
      lengthLast([...sent, ...(stamp ?? [])]).flat(),
    )
  }
  if (type === 'script' && mayChangeScript(response, exchange)) {
    sendScript(response, res, exchange, { headers, writeHead }).catch(() => res.destroy())
    return
  }
  const passed = type === 'script' ? exchange.scriptTracing?.pass(response, headers) : undefined
  if (mapStages.length === 0) writeHead(injection?.headers ?? passed ?? headers)
  // Send a stream's headers immediately. `flushHeaders` would re-encode their non-ASCII bytes.
  if (!response.headers['content-length']) res.write(Buffer.alloc(0))
  // On an error, `pipeline` destroys the phone's connection, which tells the phone that the body is
  // incomplete.
  if (injection) pipeline([response, ...injection.stages, res], () => {})
  // For a small response, `pipeline` would take longer than all the rest of the proxy's work.
  else response.on('error', () => res.destroy()).pipe(res)
}

export function isEventStream({ headers }: IncomingMessage): boolean {
  return /^text\/event-stream\b/i.test(headers['content-type'] ?? '')
}

/** Node garbles or rejects a non-ASCII file name in a Content-Disposition that follows Content-Length. */
function lengthLast(headers: Header[]): Header[] {
  const rank = ([name]: Header) => Number(name.toLowerCase() === 'content-length')
  return headers.toSorted((a, b) => rank(a) - rank(b))
}

/** Framing is rebuilt from what was parsed, so that no crafted header can smuggle a second request in the body. */
function framing(headers: IncomingHttpHeaders): Header[] {
  if (headers['transfer-encoding']) return [['Transfer-Encoding', 'chunked']]
  return headers['content-length'] ? [['Content-Length', headers['content-length']]] : []
}

function codeTypeOf(
  { method, headers: asked }: IncomingMessage,
  response: IncomingMessage,
): Answered['type'] {
  const { statusCode, headers } = response
  if (method !== 'GET' || (statusCode !== 200 && statusCode !== 304)) return undefined
  if (isScript(asked, response)) return 'script'
  return /^text\/css\b/i.test(headers['content-type'] ?? asked.accept ?? '') ? 'style' : undefined
}

function isScript(asked: IncomingHttpHeaders, { statusCode, headers }: IncomingMessage): boolean {
  if (statusCode !== 200 && statusCode !== 304) return false
  if (headers['content-type']) return /(?:java|ecma)script/i.test(headers['content-type'])
  // With no Content-Type, only Sec-Fetch-Dest can show that a 200 is a script. `empty` may be any request of the app's.
  if (statusCode === 200) return /script|worker/.test(`${asked['sec-fetch-dest']}`)
  // A 304 has no Content-Type. Without Sec-Fetch-Dest, the Accept header tells a script from a style or an image.
  const destination = asked['sec-fetch-dest']
  return destination ? /script|worker|empty/.test(`${destination}`) : (asked.accept ?? '*/*') === '*/*'
}

/**
 * Vite's 304 has no ETag or Last-Modified, so use the validator that the dev server was asked about. The browser's
 * own request will not do: for a traced script it holds Tapline's ETag.
 */
function servedValidator(asked: Header[], { statusCode, headers }: IncomingMessage) {
  const confirmed = (condition: string): string | undefined =>
    statusCode === 304 ? asked.find(([name]) => name.toLowerCase() === condition)?.[1] : undefined
  return (
    headers.etag ?? confirmed('if-none-match') ?? headers['last-modified'] ?? confirmed('if-modified-since')
  )
}
