import type { Project } from './files.ts'
import { inlineMap, mappedScript, parseMap } from './mapped-script.ts'
import { alignColumn, isMinified } from './plain-script.ts'
import { isForeignPath, type Lookup, type Reading, type Script, splitLines } from './script.ts'
import { parseSourceName } from './source-name.ts'

const EVAL_CALL = /^eval\((?:__webpack_require__\.ts\()?(".*")\)+;?$/gm
const ROOT = { urlPath: '/' }
/** Matches what webpack puts in place of an imported name, such as `(0,_cart_js__WEBPACK_IMPORTED_MODULE_0__.total)`. */
const IMPORTED = String.raw`[\w$]+__WEBPACK_IMPORTED_MODULE_\d+__(?:_default\(\)|\.[\w$]+|\[[\w$]+\])?`
const IMPORTED_NAME = new RegExp(String.raw`\(0,${IMPORTED}\)|${IMPORTED}`)

/** A module that a webpack bundle runs through `eval`. */
export interface EvalLiteral {
  /** The module's name, as it appears in stack frames. */
  name: string
  /** The string literal that holds the module's code. `start` is its offset in the bundle. */
  literal: string
  start: number
}

export function evalLiterals(bundle: string): { own: EvalLiteral[]; hasAny: boolean } {
  const own: EvalLiteral[] = []
  let hasAny = false
  for (const { 0: call, 1: literal = '', index } of bundle.matchAll(EVAL_CALL)) {
    const name = /^sourceURL=(.*?)(?:\\n|"$)/.exec(literal.slice(literal.lastIndexOf('sourceURL=')))?.[1]
    hasAny ||= !!name
    if (name && !isForeignPath(name)) own.push({ name, literal, start: index + call.indexOf('"') })
  }
  return { own, hasAny }
}

/** The quoted code of the app's own modules, by name. */
export function evalModules(bundle: string): Map<string, string> {
  return new Map(evalLiterals(bundle).own.map(({ name, literal }) => [name, literal]))
}

/** `literal` is the module's code as the bundle quotes it. */
export async function readEvalModule(name: string, literal: string, project: Project): Promise<Reading> {
  const code: string = JSON.parse(literal)
  const map = inlineMap(/.*\/\/# sourceMappingURL=(data:\S+)/s.exec(code)?.[1] ?? '')
  if (map) {
    const found = { location: ROOT, builtAt: 0, characters: map.length }
    // The map is inside the code that ran, so no later edit can make it stale.
    const parse = async () => ({ ...(await mappedScript(parseMap(map), found, project)), changedAt: 0 })
    return { contents: [code], parse }
  }

  const file = await project.find(parseSourceName(name, ROOT).path, () => true)
  const script: Script = {
    find: file ? matchLines(splitLines(code), splitLines(file.text), file.path) : () => 'unknown',
    sources: file ? [{ file: file.path, text: file.text, isOnDisk: true }] : [],
    changedAt: file?.modifiedAt,
    bytes: code.length * 4,
  }
  return { contents: [code, file?.text ?? ''], parse: async () => script }
}

/**
 * webpack's default mode has no source map, but leaves most lines as they were written. So lines are matched by their
 * text, and a match is trusted only if that text occurs equally often in the file and in the module.
 */
function matchLines(ran: string[], lines: string[], file: string): Script['find'] {
  const ranGists = ran.map(gist)
  const writtenGists = lines.map(gist)
  return (line, column, fn): Lookup => {
    const wanted = ranGists[line - 1]
    if (!wanted) return 'unknown'
    const pattern = sourcePattern(wanted)
    const twins = indexesOf(ranGists, (other) => other === wanted)
    const matches = indexesOf(writtenGists, (other) => pattern.test(other))
    const index = twins.length === matches.length ? matches[twins.indexOf(line - 1)] : undefined
    if (index === undefined) return 'unknown'
    const written = lines[index] ?? ''
    const original = alignColumn(ran[line - 1] ?? '', column, written) ?? written.search(/\S/) + 1
    const isNamed = fn && !/\beval$|__WEBPACK/.test(fn)
    return { loc: { file, line: index + 1, column: original, ...(isNamed && { fn }) }, lines }
  }
}

/** A line without the parts that a bundler or loader may reformat, such as spaces, quotes and comments. */
function gist(line: string): string {
  if (isMinified(line)) return ''
  return line.replace(/^export (?:default )?|\/\*.*?\*\/|[\s;'"]/g, '')
}

function sourcePattern(ranGist: string): RegExp {
  const parts = ranGist.split(IMPORTED_NAME).map((part) => part.replace(/[^\w]/g, '\\$&'))
  // The shorthand `{ total }` runs as `{ total: <import> }`.
  const name = (before: string) =>
    before.endsWith('\\:') ? `${before.slice(0, -2)}(?::[\\w$.]+)?` : `${before}[\\w$.]+`
  return new RegExp(`^${parts.slice(0, -1).map(name).join('')}${parts.at(-1)}$`)
}

function indexesOf(texts: string[], isWanted: (text: string) => boolean): number[] {
  return texts.flatMap((text, index) => (isWanted(text) ? [index] : []))
}
