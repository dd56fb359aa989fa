import { posix } from 'node:path'
import { type Project, readInside, type TextFile } from './files.ts'
import { type Lookup, type Script, splitLines } from './script.ts'
import { parseSourceName } from './source-name.ts'

const MINIFIED_LINE_CHARACTERS = 500
const BUNDLER_RUNTIME = /__webpack_require__|__turbopack_context__|parcelRequire|__commonJS\(/
const ANCHOR_CHARACTERS = 12

/** A script with no source map is assumed to be its own source, unless it shows signs of having been transformed. */
export function plainScript(code: string, path: string, onDisk: TextFile | undefined): Script {
  const served = splitLines(code)
  const lines = onDisk ? splitLines(onDisk.text) : served
  const isTrusted = !isBundled(code) && lineCount(code) === lineCount(onDisk?.text ?? code)

  function find(line: number, column: number, fn?: string): Lookup {
    const ran = served[line - 1]
    const written = lines[line - 1]
    if (!isTrusted || !ran || !written || column > ran.length + 1 || isMinified(written)) return 'unknown'
    const original = ran === written ? column : alignColumn(ran, column, written)
    if (!original) return 'unknown'
    return { loc: { file: onDisk?.path ?? path, line, column: original, ...(fn && { fn }) }, lines }
  }

  const sources = [{ file: onDisk?.path ?? path, text: onDisk?.text ?? code, isOnDisk: !!onDisk }]
  return { find, sources, changedAt: onDisk?.modifiedAt, bytes: code.length * 4 }
}

export function isBundled(code: string): boolean {
  return BUNDLER_RUNTIME.test(code)
}

export async function servedScript(code: string, urlPath: string, project: Project): Promise<Script> {
  const { path, absolute } = parseSourceName(posix.basename(urlPath), { urlPath })
  const onDisk = absolute
    ? await readInside(project.root, absolute)
    : await project.find(path, (text) => isMostlySame(code, text))
  return plainScript(code, path, onDisk)
}

/**
 * Servers add lines to a page and fill in templates, so a position is mapped only inside an inline script that appears
 * verbatim in the page's file.
 */
export async function servedPage(html: string, urlPath: string, project: Project): Promise<Script> {
  const served = splitLines(html)
  const text = served.join('\n')
  const scripts = [...text.matchAll(/(<script\b[^>]*>)([\s\S]*?)<\/script/gi)]
    .map((match) => ({ start: match.index + (match[1]?.length ?? 0), code: match[2] ?? '' }))
    .filter(({ code }) => code.trim())
  const hasScript = (page: string) => scripts.some(({ code }) => splitLines(page).join('\n').includes(code))
  const onDisk = await project.find(pageFileName(urlPath), hasScript)
  const lines = splitLines(onDisk?.text ?? '')
  const written = lines.join('\n')
  // The proxy's own edits shift the columns of these lines by an amount that is not known here.
  const firstLine = served.findIndex((line) => /<(?!!|\?|html\b)/i.test(line)) + 1
  const isShifted = (line: number) =>
    line <= firstLine || /content-security-policy/i.test(served[line - 1] ?? '')

  function find(line: number, column: number, fn?: string): Lookup {
    if (!onDisk || isShifted(line) || column > (served[line - 1]?.length ?? -1) + 1) return 'unknown'
    const offset = served.slice(0, line - 1).reduce((sum, { length }) => sum + length + 1, column - 1)
    const script = scripts.find(({ start, code }) => offset >= start && offset < start + code.length)
    const start = script ? onlyIndexOf(written, script.code) : -1
    if (!script || start < 0) return 'unknown'
    const before = written.slice(0, start + offset - script.start).split('\n')
    if (isMinified(lines[before.length - 1] ?? '')) return 'unknown'
    const loc = { file: onDisk.path, line: before.length, column: (before.at(-1)?.length ?? 0) + 1 }
    return { loc: { ...loc, ...(fn && { fn }) }, lines }
  }

  return { find, changedAt: onDisk?.modifiedAt, bytes: html.length * 6 }
}

export function pageFileName(urlPath: string): string {
  return (/\.html?$/.test(urlPath) ? urlPath : posix.join(urlPath, 'index.html')).slice(1)
}

/** Vite rewrites the imports of plain JavaScript in place, which moves columns but no lines. */
export function alignColumn(ran: string, column: number, written: string): number | undefined {
  if (written.startsWith(ran.slice(0, column))) return column
  const rest = ran.slice(column - 1)
  if (rest && written.endsWith(rest)) return written.length - rest.length + 1
  return onlyIndexOf(written, rest.slice(0, ANCHOR_CHARACTERS)) + 1 || undefined
}

function isMostlySame(code: string, text: string): boolean {
  if (lineCount(code) !== lineCount(text)) return false
  const served = splitLines(code)
  const own = splitLines(text.trimEnd()).map(
    (line, i) => /\bimport\b|\bfrom\b/.test(line) || served[i]?.endsWith(line),
  )
  return own.filter(Boolean).length >= own.length * 0.9
}

function onlyIndexOf(text: string, part: string): number {
  const index = text.indexOf(part)
  return index === text.lastIndexOf(part) ? index : -1
}

function lineCount(text: string): number {
  return splitLines(text.trimEnd()).length
}

export function isMinified(line: string): boolean {
  return line.length > MINIFIED_LINE_CHARACTERS
}
