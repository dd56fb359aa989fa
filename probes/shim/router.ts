import { LOOPBACK } from '../core/loopback.ts'
import type { ShimRoutes } from '../core/shim-wire.ts'
import { keepListening } from './rewrites.ts'

/** Returns the URL to call instead of the one that the app gave, or undefined if that URL needs no change. */
export type Router = (address: unknown) => string | undefined

/** A warning repeats often enough to be in each attempt's evidence, but not for every call of a retry loop. */
const REPEAT_MS = 3000
const warnedAt: Record<string, number> = {}

export function createRouter(routes: ShimRoutes): Router {
  return (address) => {
    const url = parse(address)
    if (!url || url.host === location.host) return undefined
    const isSecure = /^(?:https|wss):/.test(url.protocol)
    const port = url.port || (isSecure ? '443' : '80')
    // Apps also build an address from the page's host name and a port of their own.
    const isLocal = LOOPBACK.test(url.hostname) || url.hostname === location.hostname
    const prefix = routes[`${url.hostname}:${port}`] ?? (isLocal ? routes[`localhost:${port}`] : undefined)
    if (prefix !== undefined) {
      const origin = /^ws/.test(url.protocol) ? location.origin.replace('http', 'ws') : location.origin
      return origin + prefix + url.pathname + url.search
    }
    // On the same Wi-Fi the page's host name is the computer's, so that port may be reachable and needs no warning.
    if (LOOPBACK.test(url.hostname) || (isLocal && location.protocol === 'https:')) {
      const target = isSecure && LOOPBACK.test(url.hostname) ? `https://localhost:${port}` : port
      warn(
        url,
        `the phone cannot reach ${url.host}. Run "tapline start --map ${target}", then reload the page.`,
      )
    }
    return undefined
  }
}

/** Warns about tags that load from localhost. The browser loads these itself, so the shim cannot reroute them. */
export function explainLocalResources(): void {
  const explain = ({ target }: Event): void => {
    if (!(target instanceof Element)) return
    const url = parse(target.getAttribute('src') || target.getAttribute('href'))
    if (!url || !LOOPBACK.test(url.hostname)) return
    warn(url, `the phone cannot load a <${target.localName}> from ${url.host}. Give it a relative address.`)
  }
  keepListening(() => addEventListener('error', explain, true))
}

/** The probe records the console, so the warning appears in the evidence with the line that made the call. */
function warn({ host }: URL, message: string): void {
  if (LOOPBACK.test(location.hostname) || Date.now() - (warnedAt[host] || 0) < REPEAT_MS) return
  warnedAt[host] = Date.now()
  console.warn(`Tapline: ${message}`)
}

export function parse(address: unknown, base = document.baseURI): URL | undefined {
  try {
    const url = new URL(String(address), base)
    return /^(?:http|ws)s?:$/.test(url.protocol) ? url : undefined
  } catch {
    return undefined
  }
}
