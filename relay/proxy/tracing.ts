/** Which responses the proxy traces, and how a browser's cached copies of them are validated. */
import type { IncomingHttpHeaders, IncomingMessage } from 'node:http'
import type { Transform } from 'node:stream'
import { isTargetUrl } from '../dev-server/target.ts'
import type { Upstream } from '../dev-server/upstream.ts'
import { type Instrumenter, mayHoldOwnCode, type ScriptCopy } from '../instrument/instrumenter.ts'
import type { SentCopies } from '../instrument/sent-copies.ts'
import { downloadMap } from '../sources/read-served.ts'
import { pathOf } from '../sources/served-files.ts'
import { type Header, rewrite } from './headers.ts'
import { createPageTracer } from './page-scripts.ts'
import { readAlong } from './read-along.ts'
import { isMapped, type Route } from './route.ts'

export interface Tracing {
  /** Undefined under `--light`. */
  instrumenter?: Instrumenter | undefined
  copies: SentCopies
}

/** How to handle one request, if its response turns out to be a script. */
export interface ScriptTracing {
  /** Returns the request headers to send to the server. */
  ask(headers: Header[]): Header[]
  /**
   * Returns the instrumented body and its headers. This method is absent if the script must pass unchanged.
   */
  trace?(body: Buffer, response: IncomingMessage, headers: Header[]): Promise<Traced>
  /** Call this for a script that passes unchanged, or for a 304. Returns the headers to send. */
  pass(response: IncomingMessage, headers: Header[], why?: string): Header[]
}

interface Traced {
  changed: Buffer | undefined
  headers: Header[]
}

/** Tapline's ETag holds the id of the instrumented copy, and the server's own ETag in base64url. */
const OWN_ETAG = /"tapline\.(\w+)\.([\w-]*)"/
const SCRIPT_PATH = /\.(?:[cm]?[jt]sx?|vue|svelte)$/
const MAX_MANIFEST_BYTES = 2 * 1024 * 1024
const READABLE_ENCODING = /^\s*(?:gzip|deflate|br|identity)\b/

export function planTracing(
  req: IncomingMessage,
  route: Route,
  { instrumenter, copies }: Tracing,
  /** `willRun` is set if the response is known to be run, although the request's headers do not show it. */
  context: { upstream: Upstream; willRun: boolean },
): ScriptTracing | undefined {
  const { path: url, target } = route
  if (req.method !== 'GET' || isMapped(route) || !mayHoldOwnCode(url)) return undefined
  const willRun = context.willRun || mayBeRun(req.headers)
  const tracer = willRun ? instrumenter : undefined
  const [ownEtag, id = '', serversEtag = ''] = OWN_ETAG.exec(req.headers['if-none-match'] ?? '') ?? []
  const known = copies.byId(id)
  const held = known && tracer?.isCurrent(known) ? known : undefined
  const isLikelyScript =
    !!ownEtag || /script|worker/.test(`${req.headers['sec-fetch-dest']}`) || SCRIPT_PATH.test(pathOf(url))
  // The browser cached a differently instrumented copy, so the dev server must not answer 304.
  const needsBody = !held && (!!ownEtag || (!!tracer && isLikelyScript))

  function ask(headers: Header[]): Header[] {
    return rewrite(headers, (name, value) => {
      if (name === 'if-modified-since' && needsBody) return undefined
      if (name === 'if-none-match' && (held || needsBody))
        return (held && Buffer.from(serversEtag, 'base64url').toString('latin1')) || undefined
      if (name !== 'accept-encoding' || !tracer || !isLikelyScript) return value
      const readable = value.split(',').filter((encoding) => READABLE_ENCODING.test(encoding))
      return readable.join() || 'identity'
    })
  }

  function pass({ statusCode }: IncomingMessage, headers: Header[], why?: string): Header[] {
    // Without `Vary`, the browser's cache would give this untraced copy to a script tag.
    if (!willRun) return instrumenter ? [...headers, ['Vary', 'Sec-Fetch-Dest']] : headers
    if (statusCode === 304 && held) {
      copies.note(url, held)
      return rewrite(headers, (name, value) => (name === 'etag' ? `W/${ownEtag}` : value))
    }
    copies.note(url, tracer && why ? untouchedCopy(why) : undefined)
    return headers
  }

  if (!tracer) return { ask, pass }
  const server = { target, upstream: context.upstream, serves: (other: URL) => isTargetUrl(other, target) }
  return {
    ask,
    pass,
    async trace(body, response, headers) {
      const { sourcemap, 'x-sourcemap': olderName, etag, 'last-modified': modified } = response.headers
      const { copy, changed } = await tracer.instrument({
        url,
        body,
        mapHeader: (sourcemap ?? olderName)?.toString(),
        readMap: (reference) => downloadMap(reference, new URL(target.origin + url), server),
      })
      copies.note(url, copy)
      if (!etag && !modified) return { changed, headers }
      const tag = `W/"tapline.${copy.id}.${Buffer.from(etag ?? '', 'latin1').toString('base64url')}"`
      const others = headers.filter(([name]) => name.toLowerCase() !== 'etag')
      return { changed, headers: [...others, ['ETag', tag]] }
    },
  }
}

/** Returns the streams that a page is piped through after the probe is injected. */
export function tracePage(url: string, { instrumenter, copies }: Tracing): Transform[] {
  if (instrumenter) return [createPageTracer(url, instrumenter, (copy) => copies.note(url, copy))]
  copies.note(url, undefined)
  return []
}

/** Collects the integrity hashes in a response's headers, and in a JSON file such as a build's manifest. */
export function collectDigests(url: string, response: IncomingMessage, { instrumenter }: Tracing): void {
  if (!instrumenter) return
  const { pinned } = instrumenter
  pinned.collect(response.rawHeaders.join('\n'))
  if (response.statusCode === 200 && pathOf(url).endsWith('.json'))
    void readAlong(response, MAX_MANIFEST_BYTES).then(
      (body) => body && pinned.collect(body.toString('latin1')),
    )
}

/** Whether the browser may run the response, as opposed to handing its text to the app. */
function mayBeRun(headers: IncomingHttpHeaders): boolean {
  const { 'sec-fetch-dest': destination, 'sec-fetch-mode': mode, accept = '*/*' } = headers
  if ('range' in headers) return false
  // Plain HTTP and Safari before 16.4 send no Sec-Fetch-Dest. A script tag accepts any type, and cannot add a
  // header.
  if (!destination) return accept === '*/*' && !('x-requested-with' in headers)
  if (destination !== 'empty') return /script|worker/.test(`${destination}`)
  // Sec-Fetch-Dest is `empty` for a prefetch, and for a script tag's request that a service worker has
  // forwarded.
  return mode === 'no-cors' || mode === 'same-origin' || 'origin' in headers
}

function untouchedCopy(why: string): ScriptCopy {
  const id = why.replace(/\W/g, '')
  return { id, variant: '', madeAt: 0, files: [], tables: [], shifts: {}, untraced: [{ why }] }
}
