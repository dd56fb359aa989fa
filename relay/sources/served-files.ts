import { createHash } from 'node:crypto'
import type { Copy } from '../model/base/loaded-data.ts'
import { decodeText, type Project } from './files.ts'
import { type ModuleNames, moduleNames } from './module-names.ts'
import { decodePath, parseSourceName } from './source-name.ts'

/** Libraries and the dev servers' own clients. */
const FOREIGN =
  /node_modules|\/@(?:vite|id|react-refresh)\b|next_dist|turbopack[-_\]]|\/_next\/static\/(?:development|chunks\/(?:main|main-app|webpack|polyfills|react-refresh|app-pages-internals)\.js)/
const BUILD_OUTPUT = /(?:^|\/)(?:dist|build|out|_next)\/|bundle|\.min\./
const MAP_FILE = /[#@] sourceMappingURL=(?!data:)/

/** What is kept of a body that went through the proxy. */
export interface Contents extends ModuleNames {
  hash: string
  hasMapFile: boolean
}

export interface Served {
  type: 'page' | 'script' | 'style' | 'data'
  contents?: Promise<Contents | undefined> | undefined
  modifiedAt?: number | undefined
  isImmutable?: boolean
}

export type Holdings = Pick<Copy, 'files' | 'mayHold' | 'builtAt' | 'socketUpdates'> & { lazy: string[] }

export function isForeignUrl(url: string): boolean {
  // Vite's bundled dependencies are outside node_modules if its cache folder is.
  return FOREIGN.test(pathOf(url)) || /\/deps\/[^/]+\.js\?v=/.test(url)
}

export function pathOf(url: string): string {
  return decodePath(url.split('?', 1)[0] ?? '')
}

export function contentsOf(body: Buffer, url: string): Contents {
  const code = decodeText(body)
  return { ...moduleNames(code, pathOf(url)), hash: hashOf(code), hasMapFile: MAP_FILE.test(code) }
}

/** Which of the project's files are in what was served at `url`. */
export async function holdingsOf(url: string, served: Served, project: Project): Promise<Holdings> {
  const { type, modifiedAt } = served
  const path = pathOf(url)
  const contents = await served.contents
  const findAll = async (names: string[]) =>
    (await Promise.all(names.map((name) => findFile(name, project)))).filter((file) => file !== undefined)

  if (type === 'page') {
    const name = path.replace(/\/$/, '/index.html')
    return { files: await findAll(/\.html?$/.test(name) ? [name] : []), lazy: [] }
  }
  if (type === 'data') return { files: await findAll([path]), lazy: [] }

  const lazy = await findAll(contents?.lazy ?? [])
  const isSame = (text: string) => hashOf(text) === contents?.hash
  const twin = contents && (await project.find(nameOf(path), isSame))
  const isVerbatim = !!twin && isSame(twin.text)
  const isBuilt =
    BUILD_OUTPUT.test(path) || (isVerbatim && BUILD_OUTPUT.test(twin.path)) || contents?.hasMapFile
  // Last-Modified has no milliseconds, so round up.
  const builtAt = modifiedAt && modifiedAt + 999

  const held = await findAll(contents?.held ?? [])
  // `next dev` builds on demand, and labels every module. Its production build is served as immutable.
  if (type === 'script' && path.includes('/_next/static/') && contents && !served.isImmutable)
    return { files: held, socketUpdates: true, lazy }
  // A comment that gives a file's own path looks like a bundler's label.
  if (held.some((file) => file !== twin?.path)) {
    return { files: isVerbatim ? [twin.path, ...held] : held, builtAt, lazy }
  }
  const files = isVerbatim ? [twin.path] : await findAll([path])
  if (isBuilt) return { files, mayHold: type, builtAt, lazy }
  // Vite turns a style sheet into a script, with all that it imports.
  if (/\.(?:css|s[ac]ss|less|styl)$/.test(path) && !isVerbatim) return { files, mayHold: 'style', lazy }
  return { files, mayHold: files.length > 0 && contents ? undefined : type, lazy }
}

async function findFile(name: string, project: Project): Promise<string | undefined> {
  return (await project.find(nameOf(name), () => true))?.path
}

function nameOf(path: string): string {
  return parseSourceName(path, { urlPath: '/' })[path.includes('/@fs/') ? 'absolute' : 'path'] ?? path
}

function hashOf(text: string): string {
  return createHash('sha1').update(text).digest('base64')
}
