/** Reads the source maps of a mini program's scripts, as uni-app, Taro and tsc write them. */
import { join, posix } from 'node:path'
import { decodedMappings } from '@jridgewell/trace-mapping'
import { listByName, type Project, readInside, type TextFile } from './files.ts'
import { mappedScript, parseMap } from './mapped-script.ts'
import { isMinified } from './plain-script.ts'
import { readMap } from './read-disk.ts'
import { isForeignPath, type Lookup, splitLines } from './script.ts'

/** Why a frame that may be the app's has no line. */
export interface Unmapped {
  why: string
}

export interface AppScriptFinder {
  find(line: number, column: number, fn?: string): Lookup | Unmapped
}

const SAME_BUILD_MS = 5000
/** Taro's development builds write `./src/app.js` as `._src_app.js`. */
const FLATTENED = /^webpack:\/\/[^/]*\/(?:\.{1,2}_)*\.{1,2}(_[^/?]*)/
const OUTPUT = /(?:^|\/)(?:dist|unpackage)\//
/** Matches code that a framework adds, under a made-up name or, in Taro, under the name of the page that it wraps. */
const ADDED_NAME = /\0|(?:^|\/)plugin-vue:|\?type=(?:page|component)$|_(?:node_modules|tapline-probe)_/
const ADDED_TEXT = /^import component from "!!/m
const LINES_ONLY =
  "The build is minified, and its source map has no columns. In Taro, set mini.sourceMapType to 'source-map'."

/** `path` is the script's path within the app in `folder`. uni-app keeps its maps in `.sourcemap`, beside that folder. */
export async function findMap(root: string, folder: string, path: string, script: TextFile) {
  const named = await readMap(root, script)
  if (named) return named
  const beside = posix.join(folder, '../.sourcemap', posix.basename(folder), `${path}.map`)
  const map = (await readInside(root, `${script.path}.map`)) ?? (await readInside(root, beside))
  // A map that the script does not name may be left over from an earlier build.
  return map && Math.abs(map.modifiedAt - script.modifiedAt) < SAME_BUILD_MS ? map : undefined
}

/** A line is trusted only if the map's copy of its text matches the file on disk. `ran` holds the lines of the script. */
export async function throughMap(
  file: TextFile,
  ran: string[],
  project: Project,
  { isBuilt, isRuntime }: { isBuilt: boolean; isRuntime: boolean },
): Promise<AppScriptFinder> {
  const map = parseMap(await withPlainSources(file.text, project.root, isBuilt))
  const location = { file: join(project.root, file.path) }
  const script = await mappedScript(
    map,
    { location, builtAt: file.modifiedAt, characters: file.text.length },
    project,
  )
  const onDisk = new Map<string, string[]>()
  for (const { file: source, isOnDisk } of script.sources ?? [])
    if (isOnDisk) onDisk.set(source, splitLines((await readInside(project.root, source))?.text ?? ''))
  const mappedLines = decodedMappings(map).filter((segments) => segments.length > 0)
  const hasColumns = mappedLines.some((segments) => segments.some(([column]) => column > 0))

  return {
    find(line, column, fn) {
      if (!hasColumns && (mappedLines.length < 3 || isMinified(ran[line - 1] ?? '')))
        return { why: LINES_ONLY }
      const frame = script.find(line, column, fn)
      if (typeof frame === 'string') return frame
      const { file: source, line: original } = frame.loc
      const lines = onDisk.get(source)
      // A library with a map of its own is named without its folder, as uni-app's runtime is on Alipay.
      if (!lines && isRuntime) return 'foreign'
      return lines && lines[original - 1]?.trim() === frame.lines?.[original - 1]?.trim()
        ? { loc: frame.loc, lines }
        : { why: `It is in ${source}, but its source map does not fit a file on disk.` }
    },
  }
}

/** Restores the folders that a framework dropped from source names, and puts its own additions on the ignore list. */
async function withPlainSources(text: string, root: string, isBuilt: boolean): Promise<string> {
  const map: { sources?: string[]; sourcesContent?: string[]; ignoreList?: number[] } = JSON.parse(text)
  const { sources, sourcesContent = [], ignoreList = [] } = map
  if (!sources) return text
  const added = sources.flatMap((name, index) =>
    ADDED_NAME.test(name) || ADDED_TEXT.test(sourcesContent[index] ?? '') ? index : [],
  )
  const paths = isBuilt
    ? [...(await listByName(root)).values()].flat().filter((path) => !OUTPUT.test(path))
    : []
  const only = (isIt: (path: string) => boolean): string | undefined => {
    const [path, other] = paths.filter((one) => isIt(`/${one}`))
    return path && !other ? `webpack:///${path}` : undefined
  }
  function restore(name: string): string {
    const flat = FLATTENED.exec(name)?.[1]
    if (flat) return only((path) => path.replaceAll('/', '_').endsWith(flat)) ?? name
    // uni-app names a file relative to its source folder, and conditional compilation may have changed the file's text.
    if (name.includes(':') || isForeignPath(name)) return name
    return only((path) => path.endsWith(`/src/${name}`)) ?? only((path) => path.endsWith(`/${name}`)) ?? name
  }
  return JSON.stringify({
    ...map,
    sources: sources.map((name, index) => (added.includes(index) ? `added/${index}` : restore(name))),
    ignoreList: [...ignoreList, ...added],
  })
}
