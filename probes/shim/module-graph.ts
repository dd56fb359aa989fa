import { parse } from './router.ts'

export const FETCHES_AT_ONCE = 40
const MAX_MODULES = 5000
const MAX_TRIES = 30
const RETRY_MS = 500
const STATIC_IMPORT = /\b(?:import|from)\s*["'](\.{0,2}\/[^"'\n]+)["']/g

/** The URLs of the page's modules and of everything that they import, importers first. */
export async function listModules(send: typeof fetch, versions: Record<string, string>): Promise<string[]> {
  const seen = new Set<string>()
  const waiting: string[] = []
  const modules: string[] = []

  function add(address: string, base: string): void {
    const plain = parse(address, base)
    const url = plain && parse(versions[plain.pathname + plain.search] || plain.href, plain.href)
    if (url?.origin !== location.origin || seen.has(url.href) || seen.size >= MAX_MODULES) return
    seen.add(url.href)
    waiting.push(url.href)
  }

  function addImports(code: string, base: string): void {
    for (let match = STATIC_IMPORT.exec(code); match; match = STATIC_IMPORT.exec(code)) {
      add(match[1] as string, base)
    }
  }

  async function visit(url: string): Promise<void> {
    let response = await send(url)
    // Requests from the failed load may still be filling the tunnel.
    for (let tries = 1; response.status === 429 && tries < MAX_TRIES; tries++) {
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS))
      response = await send(url)
    }
    // This drops text that only looked like an import, such as one in a comment or a string.
    if (!response.ok || !/script/.test(response.headers.get('content-type') || '')) return
    modules.push(url)
    addImports(await response.text(), response.url)
  }

  for (const script of Array.from(document.scripts)) {
    if (script.type !== 'module') continue
    if (script.src) add(script.src, document.baseURI)
    else addImports(script.text, document.baseURI)
  }
  while (waiting.length > 0) await Promise.all(waiting.splice(0, FETCHES_AT_ONCE).map(visit))
  return modules
}
