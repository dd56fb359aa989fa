import { PREFETCH_HEADER } from '../core/shim-wire.ts'
import { parse } from './router.ts'

/** Fewer than this cannot have filled a Quick Tunnel's 200 places, even along with images and styles. */
const MANY_MODULES = 150
const MAX_MODULES = 5000
const FETCHES_AT_ONCE = 40
/** Prefetched modules vary by cookie, so they count only until this one is removed. */
const COOKIE = 'tapline_prefetched'
const STATIC_IMPORT = /\b(?:import|from)\s*["'](\.{0,2}\/[^"'\n]+)["']/g

/**
 * A Quick Tunnel refuses requests past 200 in flight, and a browser never asks twice for a module. So when a large
 * unbundled app fails to load, its modules are fetched into the cache a few at a time and the page is loaded again.
 */
export function recoverModules(): void {
  const send = fetch
  const setCookie = (value: string, seconds: number): void => {
    // biome-ignore lint/suspicious/noDocumentCookie: older phones have no Cookie Store
    document.cookie = `${COOKIE}=${value}; Path=/; Secure; Max-Age=${seconds}`
  }
  let hasTried = hasCookie()
  if (hasTried) addEventListener('load', () => setCookie('', 0))

  async function recover(): Promise<void> {
    setCookie(String(Date.now()), 120)
    // Without the cookie, the next load would not know that it is the second.
    const count = hasCookie() ? await prefetch(send) : 0
    if (count < MANY_MODULES) return setCookie('', 0)
    console.warn(
      `Tapline: ${count} modules may be too many for the tunnel at once. Loading them from the cache.`,
    )
    location.reload()
  }

  function onError({ target }: Event): void {
    if (hasTried || !(target instanceof HTMLScriptElement) || target.type !== 'module') return
    hasTried = true
    void recover()
  }
  addEventListener('error', onError, true)
}

function hasCookie(): boolean {
  return document.cookie.includes(`${COOKIE}=`)
}

/** Walks the page's static imports, and gives the number of modules. */
async function prefetch(send: typeof fetch): Promise<number> {
  const found = new Set<string>()
  const waiting: string[] = []

  function add(address: string, base: string): void {
    const url = parse(address, base)
    if (url?.origin !== location.origin || found.has(url.href) || found.size >= MAX_MODULES) return
    found.add(url.href)
    waiting.push(url.href)
  }
  function addImports(code: string, base: string): void {
    for (let match = STATIC_IMPORT.exec(code); match; match = STATIC_IMPORT.exec(code)) {
      add(match[1] as string, base)
    }
  }
  // A module that is really broken fails again on the next load, where the app's developer can see it.
  const visit = (url: string): Promise<void> =>
    send(url, { cache: 'reload', headers: { [PREFETCH_HEADER]: '1' } })
      .then(async (response) => addImports(await response.text(), response.url))
      .catch(() => {})

  for (const script of Array.from(document.scripts)) {
    if (script.type !== 'module') continue
    if (script.src) add(script.src, document.baseURI)
    else addImports(script.text, document.baseURI)
  }
  while (waiting.length > 0) await Promise.all(waiting.splice(0, FETCHES_AT_ONCE).map(visit))
  return found.size
}
