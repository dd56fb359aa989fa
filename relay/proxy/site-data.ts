import type { IncomingMessage } from 'node:http'
import { isInJar } from './cookies.ts'
import { type Header, rewrite } from './headers.ts'
import { isMapped, type Route } from './route.ts'

/** The `Set-Cookie` lines that expire the cookies must fit into one response's headers. */
const MAX_COOKIES = 150
const ALL_BUT_COOKIES = '"cache", "storage", "executionContexts", "clientHints"'

interface Cookie {
  name: string
  path: string
  isPartitioned?: boolean
}

/** Takes each response's headers as the phone would get them, and returns those to send. */
export type SiteDataClearer = (req: IncomingMessage, headers: Header[], route: Route) => Header[]

/**
 * `Clear-Site-Data: "cookies"` would also delete the pairing cookie, so the app's cookies are expired one by
 * one instead. That needs each cookie's name and path, which are collected from requests and responses.
 */
export function createSiteDataClearer(): SiteDataClearer {
  const known = new Map<string, Cookie>()
  const names = new Set<string>()

  function remember(cookie: Cookie): void {
    const key = JSON.stringify(cookie)
    known.delete(key)
    known.set(key, cookie)
    if (names.size > MAX_COOKIES) names.clear()
    names.add(cookie.name)
    if (known.size > MAX_COOKIES) known.delete(known.keys().next().value as string)
  }

  return (req, headers, route) => {
    const path = req.url?.split('?', 1)[0] ?? '/'
    const types = valuesOf(headers, 'clear-site-data').flatMap((value) => value.trim().split(/\s*,\s*/))
    const clearsCookies = !route.omitsCookies && types.some((type) => type === '"cookies"' || type === '"*"')

    for (const name of req.headers.cookie?.split(';').map(nameOf) ?? []) {
      if (!isInJar(name, route) || (names.has(name) && !clearsCookies)) continue
      // A request does not say which path a cookie has, so remember every path that it could have.
      for (const above of pathsAbove(path)) remember({ name, path: above })
    }
    for (const value of valuesOf(headers, 'set-cookie')) remember(parseSetCookie(value, path))
    if (types.length === 0) return headers

    const sent = rewrite(headers, (name, value) => (name === 'clear-site-data' ? undefined : value))
    const others = types
      .filter((type) => type !== '"cookies"')
      .map((type) => type.replace('"*"', ALL_BUT_COOKIES))
    // A mapped server's header is meant to clear its own origin's storage, not the app's.
    if (others.length > 0 && !isMapped(route) && !route.omitsCookies)
      sent.push(['Clear-Site-Data', others.join(', ')])
    if (!clearsCookies) return sent
    route.noteChange('expired the cookies that it had seen, in place of Clear-Site-Data')
    const cleared = [...known.values()].filter(({ name }) => isInJar(name, route))
    return [...sent, ...cleared.map((cookie): Header => ['Set-Cookie', expiry(cookie, route)])]
  }
}

function valuesOf(headers: Header[], wanted: string): string[] {
  return headers.filter(([name]) => name.toLowerCase() === wanted).map(([, value]) => value)
}

function nameOf(cookie: string): string {
  return /^([^=;]*)=/.exec(cookie)?.[1]?.trim() ?? ''
}

function parseSetCookie(value: string, requestPath: string): Cookie {
  const folder = requestPath.slice(0, requestPath.lastIndexOf('/')) || '/'
  const path = /.*;\s*path\s*=\s*(\/[^;]*)/i.exec(value)?.[1]?.trim() ?? folder
  return { name: nameOf(value), path, isPartitioned: /;\s*partitioned\b/i.test(value) || undefined }
}

/** Every cookie path that matches a request for `path`, with the likeliest last. */
function pathsAbove(path: string): string[] {
  const paths = [path]
  for (const { index } of path.matchAll(/\//g)) paths.push(path.slice(0, index), path.slice(0, index + 1))
  return [...new Set(paths)]
    .filter((above) => above && !above.includes(';'))
    .sort((a, b) => b.length - a.length)
}

function expiry({ name, path, isPartitioned }: Cookie, { publicOrigin }: Route): string {
  const isSecure = isPartitioned || publicOrigin.startsWith('https:') || /^__(?:host|secure)-/i.test(name)
  // A browser ignores a cookie that has neither name nor value.
  return `${name}=x; Path=${path}; Max-Age=0${isSecure ? '; Secure' : ''}${isPartitioned ? '; Partitioned' : ''}`
}
