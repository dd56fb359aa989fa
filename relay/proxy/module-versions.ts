/**
 * Finds a page's modules by asking the dev server, and gives each a version that a phone may cache as
 * immutable.
 */
import { randomBytes } from 'node:crypto'
import { setMaxListeners } from 'node:events'
import type { IncomingMessage } from 'node:http'
import { parse } from 'es-module-lexer/js'
import { denialReason } from '../dev-server/paths.ts'
import type { Upstream } from '../dev-server/upstream.ts'
import type { ScriptCopy } from '../instrument/instrumenter.ts'
import { MAX_FILE_BYTES } from '../sources/script.ts'
import type { Header } from './headers.ts'
import { readAlong } from './read-along.ts'
import type { Route } from './route.ts'
import type { Tracing } from './tracing.ts'

/** One module, as the dev server last confirmed it. */
export interface Module {
  /** Path and query. */
  path: string
  /** A version is never reused. A module that must keep its original URL has no version. */
  version: string | undefined
  etag: string
  imports: string[]
  confirmedAt: number
  /** Set once this version has been sent to a phone. `copy` is its instrumented copy. */
  sent?: { copy: ScriptCopy | undefined } | undefined
}

export interface ModuleVersions {
  /**
   * Returns the current version of each module that `entries` reach through imports. A module that the dev
   * server does not confirm is left out.
   */
  walk(entries: string[], route: Route, headers: Header[]): Promise<Module[]>
  /** Call this when the module is sent. Returns whether the response is the requested version. */
  confirmSent(path: string, version: string, response: IncomingMessage): boolean
  /** When the dev server last confirmed this version, if it is still the current one. */
  confirmedAt(path: string, version: string): number | undefined
}

const MAX_CONCURRENT = 12
const MAX_MODULES = 10_000
/**
 * The time limit for a walk. A cold dev server may exceed it, and the page then loads the remaining modules
 * normally.
 */
const WALK_MS = 3000
const ANY_ORIGIN = 'http://app'
const IS_PATH = /^\.{0,2}\/(?!\/)/
const STATIC_IMPORT = -1
/**
 * A module that may read its own URL, as with `const { url } = import.meta`, gets no version, since it would
 * see the version there.
 */
const MAY_READ_URLS = /import\.meta\b(?!\.(?:hot|env)\b)/

/** Resolves a specifier to a path and query on the app's own server. */
export function resolvePath(specifier: string, from: string): string | undefined {
  const url = URL.canParse(specifier, ANY_ORIGIN + from) ? new URL(specifier, ANY_ORIGIN + from) : undefined
  return url?.origin === ANY_ORIGIN && !url.hash ? url.pathname + url.search : undefined
}

export function staticImportsOf(code: string, from: string): string[] {
  try {
    const [imports] = parse(code)
    const specifiers = imports.flatMap(({ n, d }) => (d === STATIC_IMPORT && n && IS_PATH.test(n) ? n : []))
    return specifiers.flatMap((specifier) => resolvePath(specifier, from) ?? [])
  } catch {
    return []
  }
}

/** Whether the browser reuses the file without revalidating it, as it does Vite's bundled dependencies. */
function isCachedAnyway({ headers }: IncomingMessage): boolean {
  return /\bimmutable\b|\bmax-age=0*[1-9]/.test(headers['cache-control'] ?? '')
}

function isScript({ statusCode, headers }: IncomingMessage): boolean {
  return statusCode === 200 && /(?:java|ecma)script/i.test(headers['content-type'] ?? '')
}

export function createModuleVersions(upstream: Upstream, { instrumenter, copies }: Tracing): ModuleVersions {
  const modules = new Map<string, Module>()
  const run = randomBytes(5).toString('hex')
  let count = 0
  const newVersion = (): string => run + (count++).toString(36)

  function ask(path: string, route: Route, headers: Header[], signal: AbortSignal): Promise<IncomingMessage> {
    const etag = modules.get(path)?.etag
    const all = [...headers, ...(etag ? [['If-None-Match', etag]] : [])].flat()
    return new Promise((resolve, reject) => {
      const request = upstream.request(route.target, { method: 'GET', path, headers: all, pooled: true })
      const abort = (): void => void request.destroy(signal.reason)
      signal.addEventListener('abort', abort)
      request.on('error', reject).once('close', () => signal.removeEventListener('abort', abort))
      request.once('response', (response) => resolve(response.on('error', () => {}))).end()
    })
  }

  async function read(path: string, response: IncomingMessage): Promise<Module | undefined> {
    const { etag, 'cache-control': caching = '' } = response.headers
    const isUsable = isScript(response) && !isCachedAnyway(response) && !/\bno-store\b/.test(caching)
    const code = etag && isUsable ? (await readAlong(response, MAX_FILE_BYTES))?.toString() : undefined
    if (!etag || code === undefined) return undefined
    const known = modules.get(path)
    if (known?.etag === etag) return known
    const version = MAY_READ_URLS.test(code) ? undefined : newVersion()
    return { path, version, etag, imports: staticImportsOf(code, path), confirmedAt: 0 }
  }

  async function confirm(path: string, asking: () => Promise<IncomingMessage>): Promise<Module | undefined> {
    const askedAt = Date.now()
    const known = modules.get(path)
    const response = await asking()
    let found = response.statusCode === 304 ? known : await read(path, response)
    if (response.statusCode === 304) response.resume()
    else if (!found) response.destroy()
    // A new log point, or an edit to a comment, changes the instrumented copy but not the dev server's ETag.
    const copy = found?.sent?.copy
    if (found?.version && copy && !instrumenter?.isCurrent(copy))
      found = { ...found, version: newVersion(), sent: undefined }
    modules.delete(path)
    if (!found) return undefined
    found.confirmedAt = askedAt
    modules.set(path, found)
    if (modules.size > MAX_MODULES) modules.delete(modules.keys().next().value as string)
    return found
  }

  return {
    async walk(entries, route, headers) {
      const signal = AbortSignal.timeout(WALK_MS)
      setMaxListeners(0, signal)
      const seen = new Set<string>()
      const waiting: string[] = []
      const found: Module[] = []
      const running = new Set<Promise<void>>()

      function add(paths: string[]): void {
        const isNew = (path: string): boolean =>
          !seen.has(path) && seen.size < MAX_MODULES && !!seen.add(path)
        waiting.push(...paths.filter((path) => isNew(path) && !denialReason(path)))
      }
      async function visit(path: string): Promise<void> {
        const module = await confirm(path, () => ask(path, route, headers, signal)).catch(() => undefined)
        if (module) found.push(module)
        add(module?.imports ?? [])
      }

      add(entries)
      while (!signal.aborted && waiting.length + running.size > 0) {
        for (const path of waiting.splice(0, MAX_CONCURRENT - running.size)) {
          const visiting: Promise<void> = visit(path).then(() => void running.delete(visiting))
          running.add(visiting)
        }
        await Promise.race(running)
      }
      return found
    },
    confirmSent(path, version, response) {
      const module = modules.get(path)
      if (module?.version !== version || !isScript(response) || response.headers.etag !== module.etag)
        return false
      module.sent ??= { copy: copies.sentBy(path, Date.now()) }
      return true
    },
    confirmedAt(path, version) {
      const module = modules.get(path)
      return module?.version === version ? module.confirmedAt : undefined
    },
  }
}
