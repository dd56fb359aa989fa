/** Finds the pieces of a served script that hold the app's own code, and where each came from. */
import type { TraceMap } from '@jridgewell/trace-mapping'
import { evalLiterals, readEvalModule } from '../sources/eval-module.ts'
import type { Project } from '../sources/files.ts'
import { moduleNames } from '../sources/module-names.ts'
import { isBundled, isMinified } from '../sources/plain-script.ts'
import { parseServedScript, type ServedMap } from '../sources/read-served.ts'
import { type Script, type ScriptSource, splitLines } from '../sources/script.ts'
import { definesOwnFunctions, inlineSource } from './inline-scripts.ts'
import { isSourceFile, isVendored } from './own-code.ts'
import type { Positions } from './positions.ts'
import type { Program } from './syntax.ts'

/** A script as its server sent it. */
export interface ServedScript {
  /** The URL's path, decoded and without its query. */
  path: string
  code: string
  /** `unreadable` if the script names a map that could not be fetched. */
  map?: ServedMap | 'unreadable' | undefined
  /** The script is inline in the page at `path`. */
  isInline?: boolean | undefined
}

/** Code that the browser parses by itself: a script, or one of the modules that webpack runs through `eval`. */
export interface Unit {
  /** The name that stack traces give an `eval` module. It is empty for a script. */
  name: string
  code: string
  program: Program
  positions: Positions
  /** The app's own files that the unit was built from. Without a source map there is exactly one. */
  sources: ScriptSource[]
  map?: TraceMap | undefined
  /** How many characters the server prepended to the first line after it made the map. */
  preamble: number
  /** Where a position in `code` lies in the original source, with or without a map. */
  find: Script['find']
}

export interface UnparsedUnit extends Omit<Unit, 'program' | 'positions'> {
  /** For an `eval` module, the string literal that holds its code, and that literal's offset in the script. */
  quoted?: { literal: string; start: number }
}

/** Why some of the app's code is served without tracing, in a few words. */
export interface Untraced {
  /** The file that is not traced, if it is only a part of the script. */
  file?: string | undefined
  why: string
}

const DEPENDENCY_LABEL = /^\s*(?:\/\/ |(?:\/\*\*\*\/ )?")[^"\n]*node_modules\//m
const NO_MAP = 'a bundle with no source map'
const BAD_MAP = 'its source map cannot be read'

/** Nothing is parsed here, so a script with only dependencies in it costs little. */
export async function* unitsOf(
  script: ServedScript,
  project: Project,
): AsyncGenerator<UnparsedUnit | Untraced> {
  const literals = script.code.includes('__webpack_require__') ? evalLiterals(script.code) : undefined
  if (!literals?.hasAny) {
    const whole = await (script.isInline ? inlineUnit : wholeUnit)(script, project)
    if (whole) yield whole
    return
  }
  for (const { name, literal, start } of literals.own) {
    try {
      const source = await (await readEvalModule(name, literal, project)).parse()
      const unit = unitFrom(name, JSON.parse(literal), source)
      if (unit) yield { ...unit, quoted: { literal, start } }
    } catch {
      yield { file: name, why: BAD_MAP }
    }
  }
}

async function inlineUnit(
  { path, code }: ServedScript,
  project: Project,
): Promise<UnparsedUnit | Untraced | undefined> {
  if (isVendored('', code) || !definesOwnFunctions(code)) return undefined
  const source = await inlineSource(code, path, project)
  return source ? unitFrom('', code, source) : { why: 'an inline script that is not in a static page’s file' }
}

async function wholeUnit(
  { path, code, map }: ServedScript,
  project: Project,
): Promise<UnparsedUnit | Untraced | undefined> {
  const isNamedMinified = /\.min\.m?js$/.test(path)
  if (typeof map === 'object') {
    const source = await parseServedScript({ code, urlPath: path, map }, project).catch(() => undefined)
    if (!source) return isNamedMinified || isVendored(path, code) ? undefined : { why: BAD_MAP }
    // A library's map names source files that are not in this project.
    const isLibrary = isNamedMinified && !source.sources?.some(({ isOnDisk }) => isOnDisk)
    return isLibrary ? undefined : unitFrom('', code, source)
  }

  if (isNamedMinified) return undefined
  if (isBundled(code) || DEPENDENCY_LABEL.test(code)) {
    const hasOnlyDependencies = DEPENDENCY_LABEL.test(code) && moduleNames(code, path).held.length === 0
    const isOnlyRuntime =
      code.startsWith('"use strict";\nself["webpackHotUpdate') && code.includes('webpack/runtime')
    if (hasOnlyDependencies || (isOnlyRuntime && moduleNames(code, path).held.length === 0)) return undefined
    return { why: map ? BAD_MAP : NO_MAP }
  }
  if (isVendored(path, code)) return undefined
  if (map) return { why: BAD_MAP }
  const lines = splitLines(code)
  const minified = lines.filter(isMinified).reduce((sum, { length }) => sum + length, 0)
  const source = await parseServedScript({ code, urlPath: path }, project)
  // One long line of data does not make a script minified.
  if (minified > code.length * 0.9 && lines.some((line) => isMinified(line) && /\bfunction\b|=>/.test(line)))
    return { why: 'minified, with no source map' }
  return unitFrom('', code, source)
}

function unitFrom(name: string, code: string, source: Script): UnparsedUnit | undefined {
  const isOwn = ({ file, text }: ScriptSource) => isSourceFile(file) && !isVendored(file, text)
  const sources = source.sources?.filter(isOwn) ?? []
  if (sources.length === 0) return undefined
  return { name, code, sources, map: source.map, preamble: source.preamble ?? 0, find: source.find }
}
