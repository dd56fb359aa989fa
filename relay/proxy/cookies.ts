import { upstreamOrigin } from '../dev-server/upstream.ts'
import { mappedPrefix } from './mappings.ts'
import { isMapped, type Route } from './route.ts'

// A cookie with an empty name is sent back as its value alone, so `=tapline_…` must match too.
const OWN_COOKIE = /^[\s=]*(?:__(?:host|secure)-)?tapline_/i

/** The cookies of a `Cookie` header that are meant for the route's server. */
export function cookiesFor(header: string, route: Route): string[] {
  if (route.omitsCookies) return []
  const jar = jarOf(route)
  const cookies = header.split(';').map((cookie) => cookie.trim())
  return cookies.filter((cookie) => isInJar(cookie, route)).map((cookie) => cookie.slice(jar.length))
}

/** Whether a cookie, under the name that it has on the phone, belongs to the route's server. */
export function isInJar(cookie: string, route: Route): boolean {
  const jar = jarOf(route)
  return jar ? cookie.startsWith(jar) : !OWN_COOKIE.test(cookie)
}

/**
 * Rewrites a `Set-Cookie` value for the public address. Returns undefined if the request omits cookies, or if
 * the cookie is named like one of Tapline's.
 */
export function publicCookie(value: string, route: Route): string | undefined {
  if (route.omitsCookies || OWN_COOKIE.test(value)) return undefined
  const hostOnly = value.replace(/;\s*domain\s*=[^;]*/gi, '')
  if (hostOnly !== value) route.noteChange('removed Domain from a cookie')
  if (!isMapped(route)) return hostOnly
  const moved = hostOnly.replace(/(;\s*path\s*=\s*)(?=\/[^;\s])/gi, `$1${mappedPrefix(route.target)}`)
  return jarOf(route) + moved
}

/**
 * Returns the prefix for the names of a server's cookies. The phone sees every server under one host, so
 * another host's cookies need a prefix. Ports of the app's own host share their cookies, as in any browser.
 */
function jarOf({ target, app }: Route): string {
  const { hostname } = upstreamOrigin(target)
  return hostname === upstreamOrigin(app).hostname ? '' : `tapline_at_${encodeURIComponent(hostname)}~`
}
