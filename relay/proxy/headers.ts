import type { IncomingMessage } from 'node:http'
import { decodePercents } from '../dev-server/paths.ts'
import { isTargetUrl } from '../dev-server/target.ts'
import { upstreamOrigin } from '../dev-server/upstream.ts'
import { cookiesFor, publicCookie } from './cookies.ts'
import { unmarkedAccept } from './credentials.ts'
import { beforeEdge, cameThroughEdge } from './edge-headers.ts'
import { mappedPrefix } from './mappings.ts'
import { isMapped, type Route } from './route.ts'

/** Kept as pairs, so that order, letter case and repeated names survive. */
export type Header = [name: string, value: string]

const HOP_BY_HOP = /^(?:connection|keep-alive|proxy-.*|te|trailer|transfer-encoding|upgrade)$/
// These headers are dropped, because frameworks compare them with Origin, which the proxy rewrites.
const PUBLIC_ADDRESS = /^(?:host|forwarded|x-forwarded-(?:host|port|proto|scheme|server))$/
const CONDITIONAL = /^if-(?:none-match|modified-since)$/
const SHARED_CACHE = /^(?:(?:.+-)?cdn-cache-control|surrogate-control)$/
const DESCRIBES_BYTES =
  /^(?:content-(?:length|encoding|md5)|(?:.+-)?digest|etag|last-modified|accept-ranges)$/

/** Makes a request look as if it came from a browser on this computer. The caller adds the body's framing. */
export function requestHeaders(req: IncomingMessage, route: Route, mayChangeBody: boolean): Header[] {
  const { host } = route.keepHost ? new URL(route.publicOrigin) : upstreamOrigin(route.target)
  const origin = route.keepHost ? route.publicOrigin : upstreamOrigin(route.app).origin
  const holdsSecret = (text: string) => route.secrets.some((secret) => decodePercents(text).includes(secret))

  const sent = cameThroughEdge(req.headers) ? rewrite(endToEnd(req), beforeEdge) : endToEnd(req)
  const headers = rewrite(sent, (name, value) => {
    if (PUBLIC_ADDRESS.test(name) || name === 'content-length' || name === 'expect') return undefined
    if (mayChangeBody && (CONDITIONAL.test(name) || name === 'accept-encoding')) return undefined
    if (name === 'cookie') {
      const kept = cookiesFor(value, route).filter((cookie) => !holdsSecret(cookie))
      return kept.join('; ') || undefined
    }
    if (holdsSecret(value)) return undefined
    if (name === 'accept') return unmarkedAccept(value)
    if ((name === 'origin' || name === 'referer') && `${value}/`.startsWith(`${route.publicOrigin}/`)) {
      return origin + value.slice(route.publicOrigin.length)
    }
    return value
  })
  if (mayChangeBody) headers.push(['Accept-Encoding', 'identity'])
  if (route.keepHost) headers.push(['X-Forwarded-Proto', route.publicOrigin.replace(/:.*/, '')])
  if (isMapped(route)) route.noteChange(`made calls to ${host} same-origin, so CORS did not apply`)
  return [['Host', host], ...headers]
}

/** Makes a response work on the public address, and keeps it out of the tunnel's cache. */
export function responseHeaders(res: IncomingMessage, route: Route): Header[] {
  const headers = rewrite(endToEnd(res), (name, value) => {
    if (name === 'cache-control' || SHARED_CACHE.test(name)) return undefined
    if (name === 'location') return publicLocation(value, route)
    return name === 'set-cookie' ? publicCookie(value, route) : value
  })
  // A 304's headers replace the stored ones, so adding `private` alone would erase a stored `no-cache`.
  if (res.statusCode === 304 && !res.headers['cache-control']) return headers
  const directives = (res.headers['cache-control'] ?? '')
    .split(',')
    .map((directive) => directive.trim())
    .filter((directive) => directive && !/^(?:public|private|s-maxage)\b/i.test(directive))
  return [...headers, ['Cache-Control', ['private', ...directives].join(', ')]]
}

/**
 * Drops the headers that describe the original bytes, and prevents caching, for a page or script that the
 * probe is injected into.
 */
export function changedPageHeaders(headers: Header[]): Header[] {
  return rewrite(headers, (name, value) => {
    if (DESCRIBES_BYTES.test(name)) return undefined
    if (name !== 'cache-control') return value
    // `no-store` switches off the back/forward cache, so adding or removing it would hide or cause bugs.
    return /\bno-store\b/i.test(value) ? 'private, no-store' : 'private, no-cache'
  })
}

/** `change` gets each name in lower case, and returns the new value, or undefined to drop the header. */
export function rewrite(
  headers: Header[],
  change: (name: string, value: string) => string | undefined,
): Header[] {
  return headers.flatMap(([name, value]): Header[] => {
    const changed = change(name.toLowerCase(), value)
    return changed === undefined ? [] : [[name, changed]]
  })
}

function endToEnd({ rawHeaders, headers }: IncomingMessage): Header[] {
  const named = (headers.connection ?? '').toLowerCase().split(/\s*,\s*/)
  const pairs = rawHeaders.flatMap((name, i): Header[] => (i % 2 ? [] : [[name, rawHeaders[i + 1] ?? '']]))
  return rewrite(pairs, (name, value) => (HOP_BY_HOP.test(name) || named.includes(name) ? undefined : value))
}

function publicLocation(location: string, route: Route): string {
  const { target, app, mapped, publicOrigin } = route
  if (isMapped(route) && /^\/(?![/\\])/.test(location)) return mappedPrefix(target) + location
  const origin = /^(?:https?:)?\/\/[^/?#]+/i.exec(location)?.[0]
  if (!origin || !URL.canParse(origin, target.origin)) return location
  const server = [app, ...mapped].find((known) => isTargetUrl(new URL(origin, target.origin), known))
  if (!server) return location
  route.noteChange(`pointed a redirect to ${new URL(server.origin).host} at the public address`)
  return publicOrigin + (server === app ? '' : mappedPrefix(server)) + location.slice(origin.length)
}
