/** Finds the original source locations of a unit's functions. */
import { originalPositionFor } from '@jridgewell/trace-mapping'
import type { Loc } from '../model/base/envelope.ts'
import type { TracedSite } from '../model/base/traced-script.ts'
import { splitLines } from '../sources/script.ts'
import { isBundlersFunction } from './own-code.ts'
import { type AnyNode, isFunction } from './syntax.ts'
import type { Site } from './trace.ts'
import type { Unit } from './units.ts'

export interface SitePlacer {
  isOwn(node: AnyNode): boolean
  place(site: Site): TracedSite | null
  /** How many of the functions given to `isOwn` may be the app's, but have no known location. */
  unplaced(): number
}

/** The most characters between a function's start and its name. */
const NAME_REACH = 80
/** A source map often has no entry for a line with only a closing brace, so a few earlier lines are tried too. */
const LINES_TO_TRY = 5
const WEBPACK_DEFAULT = '__WEBPACK_DEFAULT_EXPORT__'

export function createSitePlacer({ code, positions, sources, map, preamble, find }: Unit): SitePlacer {
  const files = new Set(sources.map(({ file }) => file))
  const starts = new Map<number, Loc | undefined>()
  let unplaced = 0

  function locAt(line: number, column: number): Loc | undefined {
    const found = find(line, column)
    return typeof found === 'object' && files.has(found.loc.file) ? found.loc : undefined
  }

  function startOf(offset: number): Loc | undefined {
    if (!starts.has(offset)) {
      const { line, column } = positions.at(offset)
      starts.set(offset, locAt(line, column) ?? (map ? undefined : declarationOf(offset)))
    }
    return starts.get(offset)
  }

  /**
   * Finds a function by its name, if that is declared only once. Without a map, this is the only way to find
   * a function whose first line a loader rewrote.
   */
  function declarationOf(offset: number): Loc | undefined {
    const [source] = sources
    const name =
      /^(?:async )?function\*? ?([\w$]+)/.exec(code.slice(offset, offset + NAME_REACH))?.[1] ??
      /([\w$]+)(?: = \(?)?$/.exec(code.slice(Math.max(0, offset - NAME_REACH), offset))?.[1]
    if (!name || !source?.text) return undefined
    const declares = declarationPattern(name)
    const lines = splitLines(source.text)
    const index = lines.findIndex((line) => declares.test(line))
    if (index < 0 || index !== lines.findLastIndex((line) => declares.test(line))) return undefined
    return { file: source.file, line: index + 1, column: (lines[index] ?? '').search(/\S/) + 1 }
  }

  function endLineOf({ start, end }: Site, first: Loc): number {
    const from = positions.at(start).line
    const last = positions.at(end - 1)
    for (let line = last.line; line >= from && line > last.line - LINES_TO_TRY; line--) {
      const loc = locAt(line, line === last.line ? last.column : 1)
      if (loc?.file === first.file && loc.line >= first.line) return loc.line + (last.line - line)
    }
    return first.line + (last.line - from)
  }

  /** The original name that the source map gives for a minified name. */
  function originalName({ name, start }: Site): string {
    // Vue keeps a template's handlers in a numbered cache.
    if (/^\d+$/.test(name)) return '(anonymous)'
    if (/^__(?:WEBPACK_DEFAULT_EXPORT|TURBOPACK__default__export)__$/.test(name)) return 'default'
    if (!map?.names.length) return name
    const from = Math.max(0, start - NAME_REACH)
    const near = [...code.slice(from, start + NAME_REACH).matchAll(/[\w$]+/g)]
    // In `function t(` the name comes just after the function's start. In every other form it comes before the start.
    const distance = (index: number) => Math.abs(from + index - start - 'function'.length / 2)
    return name.replace(/[\w$]+/g, (word) => {
      const [nearest] = near
        .filter(([text]) => text === word)
        .sort((a, b) => distance(a.index) - distance(b.index))
      return (nearest && nameAt(from + nearest.index)) || word
    })
  }

  function nameAt(offset: number): string | undefined {
    if (!map) return undefined
    const { line, column } = positions.at(offset)
    const at = column - 1 - (line === 1 ? preamble : 0)
    if (at < 0) return undefined
    const here = originalPositionFor(map, { line, column: at })
    const before = at > 0 ? originalPositionFor(map, { line, column: at - 1 }) : undefined
    // A source-map look-up returns the nearest earlier entry, which may belong to another token.
    const beginsHere = before?.line !== here.line || before.column !== here.column
    return beginsHere && here.name ? here.name : undefined
  }

  /**
   * Whether a function's head has no source-map entry.
   * A look-up would give it the location of the first expression inside it.
   */
  function isUnmappedWrapper(node: AnyNode): boolean {
    if (!map || !isFunction(node) || node.body.type !== 'BlockStatement') return false
    const ends = [node.start, node.body.start].map(positions.at)
    return ends.every(
      ({ line, column }) => originalPositionFor(map, { line, column: column - 1 }).line === null,
    )
  }

  const enclosing: { end: number; name: string; loc: Loc | undefined }[] = []

  return {
    isOwn(node) {
      if (isBundlersFunction(node, code) || isUnmappedWrapper(node)) return false
      if (startOf(node.start)) return true
      if (!map) unplaced++
      return false
    },
    /** Must be called for the sites in source order. */
    place(site) {
      const { start, end, ...facts } = site
      while ((enclosing.at(-1)?.end ?? end) < end) enclosing.pop()
      const name = site.type === 'function' ? originalName(site) : (enclosing.at(-1)?.name ?? site.name)
      // A `catch` or an `await` that cannot be located gets the location of its function.
      const loc = startOf(start) ?? enclosing.at(-1)?.loc
      if (site.type === 'function') enclosing.push({ end, name, loc })
      return loc ? { ...facts, name, loc, endLine: endLineOf(site, loc) } : null
    },
    unplaced: () => unplaced,
  }
}

function declarationPattern(name: string): RegExp {
  if (name === WEBPACK_DEFAULT) return /^export default\b/
  const word = name.replaceAll('$', '\\$')
  const variable = String.raw`\b(?:function\*?|const|let|var)\s+${word}\b`
  const method = String.raw`^\s*(?:(?:async|static|public|private|protected|get|set)\s+)*${word}\s*[(<].*\{\s*$`
  return new RegExp(`${variable}|${method}`)
}
