import { FlattenMap, LEAST_UPPER_BOUND, originalPositionFor, type TraceMap } from '@jridgewell/trace-mapping'
import { type Project, readInside } from './files.ts'
import { isForeignPath, type Script, type ScriptSource, splitLines } from './script.ts'
import { type MapLocation, parseSourceName } from './source-name.ts'

const MAX_SOURCES_ON_DISK = 3000
/** Decoded mappings take several times as much memory as their text. */
const MEMORY_PER_CHARACTER = 4

interface Source extends ScriptSource {
  lines?: string[]
}

/** The last `sourceMappingURL` comment, if nothing but comments follows it. */
export function mapReference(code: string): string | undefined {
  const start = code.lastIndexOf('sourceMappingURL=')
  if (start < 4 || !/^\/[/*][#@] $/.test(code.slice(start - 4, start))) return undefined
  const [comment = '', ...rest] = splitLines(code.slice(start + 'sourceMappingURL='.length))
  const reference = comment.replace(/\*\/\s*$/, '').trim()
  // webpack's `eval` builds have such comments inside strings, where they describe one module only.
  const isLast = rest.every((line) => /^\s*(?:\/\/|$)/.test(line)) && !/\\n|["'`]\)/.test(reference)
  return isLast ? reference : undefined
}

export function inlineMap(reference: string): string | undefined {
  const header = /^data:[^,]*,/.exec(reference)?.[0]
  if (!header) return undefined
  const payload = reference.slice(header.length)
  return header.endsWith(';base64,') ? Buffer.from(payload, 'base64').toString() : decodeURIComponent(payload)
}

/** Accepts plain and indexed source maps. Throws on anything else. */
export function parseMap(text: string): TraceMap {
  return FlattenMap(text.replace(/^\)\]\}'.*/, ''))
}

/** If the map does not embed a source, the file on disk is used only if it has not changed since `builtAt`. */
export async function mappedScript(
  map: TraceMap,
  found: { location: MapLocation; builtAt: number; characters: number },
  project: Project,
): Promise<Script> {
  const ignored = new Set(map.ignoreList)
  const sources = new Map<string | null, Source>()
  let changedAt: number | undefined

  for (const [i, key] of map.resolvedSources.entries()) {
    const { path, absolute } = parseSourceName(key, found.location)
    if (ignored.has(i) || isForeignPath(path)) continue
    const embedded = map.sourcesContent?.[i] ?? undefined
    const isSame = (text: string) => embedded === undefined || text.trim() === embedded.trim()
    const onDisk =
      sources.size < MAX_SOURCES_ON_DISK
        ? (absolute && (await readInside(project.root, absolute))) || (await project.find(path, isSame))
        : undefined
    if (onDisk) changedAt = Math.max(changedAt ?? 0, onDisk.modifiedAt)
    const text = embedded ?? (onDisk && onDisk.modifiedAt <= found.builtAt ? onDisk.text : undefined)
    sources.set(key, { file: onDisk?.path ?? path, text, isOnDisk: !!onDisk, nameInMap: key })
  }

  function find(line: number, column: number, fn?: string) {
    const needle = { line, column: column - 1 }
    const before = originalPositionFor(map, needle)
    const position = before.line ? before : originalPositionFor(map, { ...needle, bias: LEAST_UPPER_BOUND })
    if (position.line === null) return 'unknown'
    const source = sources.get(position.source)
    if (!source) return 'foreign'
    source.lines ??= source.text === undefined ? undefined : splitLines(source.text)
    const loc = { file: source.file, line: position.line, column: position.column + 1 }
    return { loc: fn && isOriginalName(fn, source.text) ? { ...loc, fn } : loc, lines: source.lines }
  }

  return {
    find,
    changedAt,
    map,
    sources: [...sources.values()],
    bytes: found.characters * MEMORY_PER_CHARACTER,
  }
}

/** A name that a minifier made up would mislead. */
function isOriginalName(fn: string, source: string | undefined): boolean {
  const name = fn.split(/[. ]/).at(-1) ?? ''
  return name.length > 2 && (source?.includes(name) ?? true)
}
