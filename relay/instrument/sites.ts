/** Places the functions of a unit in the original source. */
import { originalPositionFor } from '@jridgewell/trace-mapping'
import type { Loc } from '../model/base/envelope.ts'
import type { TracedSite } from '../model/base/traced-script.ts'
import { splitLines } from '../sources/script.ts'
import { isBundlersFunction } from './own-code.ts'
import type { AnyNode } from './syntax.ts'
import type { Site } from './trace.ts'
import type { Unit } from './units.ts'

export interface SitePlacer {
  isOwn(node: AnyNode): boolean
  place(site: Site): TracedSite | null
  /** How many functions were asked about that may be the app's, but have no known place. */
  unplaced(): number
}

/** How far from a function's start its name may stand. */
const NAME_REACH = 80
/** A map often has nothing for a line with only a closing brace. */
const LINES_TO_TRY = 5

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

  /** With no map, a loader may have rewritten a function's first line. Its name still finds it, if declared once. */
  function declarationOf(offset: number): Loc | undefined {
    const [source] = sources
    const name =
      /^(?:async )?function\*? ?([\w$]+)/.exec(code.slice(offset, offset + NAME_REACH))?.[1] ??
      /([\w$]+)(?: = |: )?$/.exec(code.slice(Math.max(0, offset - NAME_REACH), offset))?.[1]
    if (!name || !source?.text) return undefined
    const word = name.replaceAll('$', '\\$')
    const declares = new RegExp(
      String.raw`\b(?:function\*?|const|let|var)\s+${word}\b|^\s*(?:(?:async|static|public|private|protected|get|set)\s+)*${word}\s*[(<].*\{\s*$`,
    )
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

  /** What the map says that a minifier's name stood for. */
  function originalName({ name, start }: Site): string {
    if (!map?.names.length) return name
    const from = Math.max(0, start - NAME_REACH)
    const near = [...code.slice(from, start + NAME_REACH).matchAll(/[\w$]+/g)]
    // `function t(` has its name just after the start, and every other form before it.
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
    // A look-up gives the nearest entry before it, which may be another word's.
    const beginsHere = before?.line !== here.line || before.column !== here.column
    return beginsHere && here.name ? here.name : undefined
  }

  const functionNames: { end: number; name: string }[] = []

  return {
    isOwn(node) {
      if (isBundlersFunction(node, code)) return false
      if (startOf(node.start)) return true
      if (!map) unplaced++
      return false
    },
    /** Sites must come in the order of the code. */
    place(site) {
      const { start, end, ...facts } = site
      while ((functionNames.at(-1)?.end ?? end) < end) functionNames.pop()
      const name = site.type === 'function' ? originalName(site) : (functionNames.at(-1)?.name ?? site.name)
      if (site.type === 'function') functionNames.push({ end, name })
      const loc = startOf(start)
      return loc ? { ...facts, name, loc, endLine: endLineOf(site, loc) } : null
    },
    unplaced: () => unplaced,
  }
}
