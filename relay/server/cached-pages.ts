import type { IncomingMessage, ServerResponse } from 'node:http'
import { parseMapping, shimRoutes } from '../proxy/mappings.ts'
import type { Traffic } from '../proxy/traffic.ts'
import { isSecret, pathAndQuery } from './http.ts'
import { proxiedScripts } from './probe-scripts.ts'
import type { Services } from './services.ts'

/** Routes for a page that comes from a cache, or whose files do. */

const PROBE_TAG_PATH = /^\/__tapline\/([\w-]+)\/proxied\.js$/
const MAX_LISTED = 2000

/**
 * A page that a service worker cached may ask for the probe with an old report key. The returned handler serves such a
 * page the probe with the current key, accepting the pairing cookie in place of a key.
 * It returns false for any other request.
 */
export function createStoredPageProbe(
  { secrets, config, settings }: Services,
  isPaired: (request: IncomingMessage) => boolean,
) {
  const { blocking } = proxiedScripts(settings)
  return (request: IncomingMessage, response: ServerResponse, origin: string): boolean => {
    const { target, map } = config.app
    const key = PROBE_TAG_PATH.exec(pathAndQuery(request).path)?.[1]
    if (!target || !key || isSecret(key, secrets.report)) return false
    if (!isPaired(request) || !isFromOwnPage(request, origin)) return false
    // The probe reads the relay's address from its script tag, so override that tag's `src`.
    const src = JSON.stringify(`${origin}/__tapline/${secrets.report}/proxied.js`)
    const moved = `Object.defineProperty(document.currentScript,"src",{value:${src}});`
    response.writeHead(200, {
      'Content-Type': 'text/javascript; charset=utf-8',
      'Cache-Control': 'private, no-cache',
    })
    response.end(moved + blocking(shimRoutes(target, map.map(parseMapping))))
    return true
  }
}

/**
 * The script holds the report key, and any site may load a script. So a request is refused unless its headers show that
 * it comes from the app's own page.
 */
function isFromOwnPage({ headers }: IncomingMessage, origin: string): boolean {
  return headers['sec-fetch-site'] === 'same-origin' || !!headers.referer?.startsWith(`${origin}/`)
}

/** For `reload --hard`. `Clear-Site-Data` works only on a secure page, so the page also refetches the listed files. */
export function sendCachedFiles(response: ServerResponse, { urls }: Traffic): void {
  const paths = [...urls].flatMap(([url, { type, mayBeKept }]) => (type !== 'page' && mayBeKept ? url : []))
  response.writeHead(200, {
    'Content-Type': 'application/json',
    'Cache-Control': 'no-store',
    'Clear-Site-Data': '"cache"',
  })
  response.end(JSON.stringify(paths.slice(-MAX_LISTED)))
}
