import type { IncomingHttpHeaders, IncomingMessage } from 'node:http'
import type { Target } from '../config.ts'
import { denialReason } from '../dev-server/paths.ts'
import { type Upstream, upstreamOrigin } from '../dev-server/upstream.ts'
import { withModules } from './bundle.ts'
import { decodeText, type Project } from './files.ts'
import { inlineMap, mappedScript, mapReference, parseMap } from './mapped-script.ts'
import { servedPage, servedScript } from './plain-script.ts'
import { readBuiltScript } from './read-disk.ts'
import { MAX_FILE_BYTES, type Reading, type Script } from './script.ts'
import { decodePath } from './source-name.ts'

const DOWNLOAD_TIMEOUT_MS = 10_000
/** What Vite puts in front of a module's first line, after it has made the map. */
const VITE_PREAMBLE =
  /^(?:import \{ \w+ as __vite__\w+ \} from "[^"]*";|import\.meta\.hot = __vite__\w+\("[^"]*"\);|import\.meta\.env = \{.*?\};)+/

export interface DevServer {
  target: Target
  upstream: Upstream
  /** Whether a URL belongs to the dev server, either directly or through the proxy. */
  serves(url: URL): boolean
}

/** A source map, with the path that its names are relative to. */
export interface ServedMap {
  text: string
  urlPath: string
}

interface Download {
  text: string
  headers: IncomingHttpHeaders
}

/** A script or page as the dev server has it now, with its map. Rejects when the server cannot be reached. */
export async function readServedScript(
  url: URL,
  server: DevServer,
  folders: string[],
  project: Project,
): Promise<Reading | undefined> {
  const script = await download(url, server)
  if (!script) return undefined
  const { text: code, headers } = script
  const urlPath = decodePath(url.pathname)
  const validator = headers.etag ?? headers['last-modified']
  if (headers['content-type']?.includes('html')) {
    // A server that answers every path with its HTML page no longer has this script.
    if (/\.[cm]?[jt]sx?$/.test(urlPath)) return undefined
    return { contents: [code], validator, parse: () => servedPage(code, urlPath, project) }
  }

  const reference = headers.sourcemap?.toString() ?? headers['x-sourcemap']?.toString() ?? mapReference(code)
  const map = reference ? await downloadMap(reference, url, server) : undefined
  const built = map ? undefined : await readBuiltScript(urlPath, folders, project, code)
  if (built) return { ...built, validator }
  // The script was compiled from another file, so without its map its line numbers mean nothing.
  if (reference && !map) return undefined

  const modifiedAt = Date.parse(headers['last-modified'] ?? '') || undefined
  return {
    contents: [code, map?.text ?? ''],
    validator,
    hasInlineMap: reference?.startsWith('data:'),
    async parse() {
      const parsed = withModules(await parseServedScript({ code, urlPath, map, modifiedAt }, project), code)
      return { ...parsed, changedAt: Math.max(parsed.changedAt ?? 0, modifiedAt ?? 0) || undefined }
    },
  }
}

/** Throws if the map is damaged. */
export async function parseServedScript(
  { code, urlPath, map, modifiedAt }: { code: string; urlPath: string; map?: ServedMap; modifiedAt?: number },
  project: Project,
): Promise<Script> {
  if (!map) return servedScript(code, urlPath, project)
  const parsed = parseMap(map.text)
  // For plain JavaScript, Vite's map points at the served code itself, which says nothing about the file on disk.
  const [own, ...others] = parsed.sourcesContent ?? []
  const isSelfMap = own && others.length === 0 && code.startsWith(`${own}\n//# sourceMappingURL=data:`)
  if (isSelfMap) return servedScript(own, urlPath, project)
  const builtAt = modifiedAt ? modifiedAt + 999 : Date.now()
  const mapped = await mappedScript(parsed, { location: map, builtAt, characters: map.text.length }, project)
  const preamble = VITE_PREAMBLE.exec(code)?.[0].length ?? 0
  return {
    ...mapped,
    preamble,
    find: (line, column, fn) => mapped.find(line, line === 1 ? Math.max(1, column - preamble) : column, fn),
  }
}

export async function downloadMap(
  reference: string,
  scriptUrl: URL,
  server: DevServer,
): Promise<ServedMap | undefined> {
  const inline = inlineMap(reference)
  if (inline) return { text: inline, urlPath: decodePath(scriptUrl.pathname) }
  if (!URL.canParse(reference, scriptUrl.href)) return undefined
  const url = new URL(reference, scriptUrl)
  const map = await download(url, server)
  if (!map || map.headers['content-type']?.includes('html')) return undefined
  return { text: map.text, urlPath: decodePath(url.pathname) }
}

/** Fetches only from the dev server, only paths that a phone may request, and follows no redirects. */
export async function download(
  url: URL,
  { target, upstream, serves }: DevServer,
): Promise<Download | undefined> {
  const path = url.pathname + url.search
  if (!serves(url) || denialReason(path)) return undefined
  const headers = ['Host', upstreamOrigin(target).host, 'Accept', '*/*', 'Accept-Encoding', 'identity']
  const request = upstream.request(target, { method: 'GET', path, headers, pooled: false })
  const timer = setTimeout(() => request.destroy(new Error('timed out')), DOWNLOAD_TIMEOUT_MS).unref()
  try {
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      request.on('response', resolve).on('error', reject).end()
    })
    if (response.statusCode !== 200 || /^(?!identity)./.test(response.headers['content-encoding'] ?? '')) {
      return undefined
    }
    const chunks: Buffer[] = []
    let bytes = 0
    for await (const chunk of response) {
      bytes += chunk.length
      if (bytes > MAX_FILE_BYTES) return undefined
      chunks.push(chunk)
    }
    return { text: decodeText(Buffer.concat(chunks)), headers: response.headers }
  } finally {
    clearTimeout(timer)
    request.destroy()
  }
}
