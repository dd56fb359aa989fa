/**
 * Through a tunnel, each module costs a round trip even when it has not changed. So a page gets an import map
 * that points each module at a versioned URL, which the phone can load from its cache. docs/proxy.md lists
 * the conditions.
 */
import type { IncomingMessage } from 'node:http'
import { Transform } from 'node:stream'
import { Parser } from 'htmlparser2'
import { MODULE_MAP_ID } from '../../probes/core/shim-wire.ts'
import { withVersion } from '../dev-server/versioned.ts'
import { type Header, requestHeaders, rewrite } from './headers.ts'
import { type Module, type ModuleVersions, resolvePath, staticImportsOf } from './module-versions.ts'
import { escapeHtml } from './page.ts'
import type { Route } from './route.ts'

const MAX_PAGE_BYTES = 1024 * 1024
/** A page with fewer modules loads quickly enough without an import map. */
const FEWEST_MODULES = 20
/** A Quick Tunnel allows 200 concurrent requests, and the page needs some of them for other files. */
const MOST_PRELOADS = 100
const NOT_FOR_A_MODULE =
  /^(?:accept|sec-fetch-.+|upgrade-insecure-requests|cache-control|pragma|content-type|range)$/
const FOR_A_MODULE: Header[] = [
  ['Accept', '*/*'],
  ['Sec-Fetch-Dest', 'script'],
  ['Sec-Fetch-Mode', 'cors'],
  ['Sec-Fetch-Site', 'same-origin'],
]
/**
 * On Back, a browser reuses even a `no-cache` page, whose old import map would load old modules. `Vary: *`
 * prevents that and, unlike `no-store`, leaves the back/forward cache on.
 */
const NEVER_REUSED: Header = ['Vary', '*']

interface PageModules {
  /** The offset of the first module tag. The import map must come before it. */
  at: number
  /** The URLs in script tags, to which an import map does not apply. */
  tagged: string[]
  /** The modules that the page loads directly, from script tags or from inline modules' imports. */
  entries: string[]
  /**
   * A `<meta>` charset tag to repeat before the import map, which would push the original past the first
   * kilobyte.
   */
  charset: string
}

/**
 * Returns undefined if the page has no modules, or controls how they load, for example with its own import
 * map.
 */
function readPage(html: string, { path, publicOrigin }: Route): PageModules | undefined {
  const page: PageModules = { at: -1, tagged: [], entries: [], charset: '' }
  let hasOwnRules = false
  let inlineFrom = -1
  let inertDepth = 0
  const isInert = (name: string): boolean => /^(?:template|noscript|svg)$/.test(name)
  const parser: Parser = new Parser({
    onopentag(name, { type = '', src, rel = '', charset, 'http-equiv': header = '' }) {
      if (isInert(name)) inertDepth++
      if (name === 'base' || /importmap/i.test(type) || /security-policy/i.test(header)) hasOwnRules = true
      if (name === 'meta' && page.at >= 0 && (charset || /content-type/i.test(header)))
        page.charset ||= html.slice(parser.startIndex, parser.endIndex + 1).replace(/\s+/g, ' ')
      const isModule = name === 'script' && type.toLowerCase() === 'module'
      const address = isModule && src && resolvePath(src.replace(`${publicOrigin}/`, '/'), path)
      if (address) page.tagged.push(address)
      if (inertDepth > 0) return
      if (page.at < 0 && (isModule || /modulepreload/i.test(rel))) page.at = parser.startIndex
      if (address) page.entries.push(address)
      else if (isModule && !src) inlineFrom = parser.endIndex + 1
    },
    onclosetag(name) {
      if (isInert(name)) inertDepth--
      if (inlineFrom >= 0)
        page.entries.push(...staticImportsOf(html.slice(inlineFrom, parser.startIndex), path))
      inlineFrom = -1
    },
  })
  parser.end(html)
  return hasOwnRules || page.entries.length === 0 ? undefined : page
}

function markupFor(modules: Module[], { tagged, charset }: PageModules): string {
  const imported = modules.filter(({ path }) => !tagged.includes(path))
  const addressOf = ({ path, version }: Module): string => (version ? withVersion(path, version) : path)
  const imports = Object.fromEntries(
    imported.filter(({ version }) => version).map((one) => [one.path, addressOf(one)]),
  )
  const map = JSON.stringify({ imports }).replaceAll('<', '\\u003c')
  // Preload the versions that no phone has yet, so that after an edit they load in parallel and not one
  // import level at a time.
  const unsent = imported.filter(({ sent }) => !sent)
  const preloads = (unsent.length > MOST_PRELOADS ? [] : unsent).map(
    (one) => `<link rel="modulepreload" href="${escapeHtml(addressOf(one))}">`,
  )
  return `${charset}<script type="importmap" id="${MODULE_MAP_ID}">${map}</script>${preloads.join('')}`
}

/**
 * The page needs a known length, since a streamed page must not be buffered, and no CSP, which would block
 * the import map.
 */
function mayHaveMap(req: IncomingMessage, { statusCode, headers }: IncomingMessage, route: Route): boolean {
  const hasPolicy = Object.keys(headers).some((name) => name.startsWith('content-security-policy'))
  return (
    route.publicOrigin.startsWith('https:') &&
    req.method === 'GET' &&
    req.headers['sec-fetch-dest'] === 'document' &&
    statusCode === 200 &&
    Number(headers['content-length']) <= MAX_PAGE_BYTES &&
    !hasPolicy &&
    !/modulepreload/i.test(`${headers.link}`)
  )
}

/**
 * Returns the stream that adds an import map to a page, if the page can have one. Line numbers do not change.
 * The stream calls `onReady` with extra headers before it emits the page.
 */
export function addModuleMap(
  req: IncomingMessage,
  response: IncomingMessage,
  route: Route,
  versions: ModuleVersions,
  onReady: (added: Header[]) => void,
): Transform[] {
  if (!mayHaveMap(req, response, route)) return []
  const chunks: Buffer[] = []

  async function withMap(html: string): Promise<string> {
    const page = readPage(html, route)
    if (!page) return html
    const own = rewrite(requestHeaders(req, route, true), (name, value) =>
      NOT_FOR_A_MODULE.test(name) ? undefined : value,
    )
    const modules = await versions.walk(page.entries, route, [...own, ...FOR_A_MODULE])
    if (modules.length < FEWEST_MODULES) return html
    route.noteChange('let the phone take unchanged modules from its cache, so they loaded sooner')
    return html.slice(0, page.at) + markupFor(modules, page) + html.slice(page.at)
  }

  const stage = new Transform({
    transform: (chunk: Buffer, _encoding, done) => done(null, void chunks.push(chunk)),
    flush(done) {
      const html = Buffer.concat(chunks).toString('latin1')
      void withMap(html)
        .catch(() => html)
        .then((sent) => {
          onReady(sent === html ? [] : [NEVER_REUSED])
          return Buffer.from(sent, 'latin1')
        })
        .then((body) => done(null, body), done)
    },
  })
  return [stage]
}

/**
 * Sets the headers of a module that was requested by version. The response is cacheable only if it is exactly that
 * version.
 */
export function versionedHeaders(headers: Header[], isThatVersion: boolean): Header[] {
  const others = rewrite(headers, (name, value) =>
    /^(?:cache-control|vary|expires|pragma)$/.test(name) ? undefined : value,
  )
  return [
    ...others,
    ['Cache-Control', isThatVersion ? 'private, max-age=86400, immutable' : 'private, no-store'],
  ]
}
