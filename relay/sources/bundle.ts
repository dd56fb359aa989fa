import { evalModules } from './eval-module.ts'
import { type Script, splitLines } from './script.ts'

const TURBOPACK_MODULE = /"(\[project\]\/[^"]*)"[,:] ?\(\([^"]*$/

/** Indexes a bundle's modules, so that a module that was evaluated separately from the bundle can be found. */
export function withModules(script: Script, code: string): Script {
  if (code.includes('__webpack_require__')) return { ...script, evalModules: evalModules(code) }
  if (!code.includes('__turbopack_context__')) return script
  const firstLines = new Map<string, number>()
  for (const [index, line] of splitLines(code).entries()) {
    const id = TURBOPACK_MODULE.exec(line)?.[1]
    if (id) firstLines.set(id, index + 1)
  }
  return { ...script, firstLines }
}

/** Turbopack evaluates a hot-updated module separately, under its chunk's URL plus `?id=`. */
export function hotModuleId(url: URL): string | undefined {
  if (!url.pathname.includes('/_next/static/')) return undefined
  const id = url.searchParams.get('id')
  return id === null ? undefined : decodeURIComponent(id)
}

/** The key of a hot-updated module in the record of sent copies. */
export function hotModuleUrl(id: string): string {
  return `/?hot=${encodeURIComponent(id)}`
}

/** One module of a Turbopack chunk, with line numbers counted from the module's start. */
export function moduleOf(chunk: Script, id: string): Script | 'unknown' {
  const firstLine = chunk.firstLines?.get(id)
  if (!firstLine) return 'unknown'
  return { ...chunk, find: (line, column, fn) => chunk.find(line + firstLine - 1, column, fn) }
}

/** Next.js rewrites these chunks at each edit, while a hot-updated page keeps running most of the old chunk. */
export function isRewrittenInPlace(path: string): boolean {
  return path.includes('/_next/static/') && !/next_dist|node_modules|turbopack|\/main(?:-app)?\.js/.test(path)
}
