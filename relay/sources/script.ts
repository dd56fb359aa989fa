import type { TraceMap } from '@jridgewell/trace-mapping'
import type { Loc } from '../model/base/envelope.ts'

/** A frame of the app's own code, with the lines of its file where they are known. */
export interface MappedFrame {
  loc: Loc
  lines?: string[]
}

/** A `foreign` frame is skipped. An `unknown` frame may be the app's, so the next frame must not be reported in its place. */
export type Lookup = MappedFrame | 'foreign' | 'unknown'

/** One of the app's files that a script was built from. */
export interface ScriptSource {
  file: string
  text: string | undefined
  isOnDisk: boolean
  /** The file's name in the script's source map. */
  nameInMap?: string
}

/** One version of a script, ready for look-ups. */
export interface Script {
  find(line: number, column: number, fn?: string): Lookup
  /** When the script or one of its sources was last modified, if that is known. */
  changedAt: number | undefined
  /** Roughly how much memory the script holds. */
  bytes: number
  sources?: ScriptSource[]
  map?: TraceMap
  /** How many characters the server put before the first line, after it had made the map. */
  preamble?: number
  /** In a webpack bundle, the quoted code of each module that runs through `eval`. */
  evalModules?: Map<string, string>
  /** In a Turbopack chunk, the line where each module starts. */
  firstLines?: Map<string, number>
}

/** The raw result of reading a script. It is parsed only if that version is not already cached. */
export interface Reading {
  /** The texts that are hashed to tell versions apart. */
  contents: string[]
  validator?: string
  /** Vite leaves an inline map out of the ETag, so an edit to comments or types changes only the map. */
  hasInlineMap?: boolean
  parse(): Promise<Script>
}

export const MAX_FILE_BYTES = 32 * 1024 * 1024

const FOREIGN =
  /(?:^|\/)(?:node_modules|__tapline|tapline-probe|@vite|\.vite|\.yarn|\[turbopack\])\/|\/@react-refresh|^\(?webpack\)?\/|\.min\.js$/

/** Whether a path belongs to a library, a bundler's runtime or the probe. */
export function isForeignPath(path: string): boolean {
  return FOREIGN.test(path)
}

export function splitLines(text: string): string[] {
  return text.split(/\r\n?|\n/)
}
