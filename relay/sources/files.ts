import { readFileSync, realpathSync, type Stats, statSync } from 'node:fs'
import { readdir, readFile, realpath, stat } from 'node:fs/promises'
import { isAbsolute, join, posix, relative, resolve, sep } from 'node:path'
import { MAX_FILE_BYTES } from './script.ts'

const MAX_INDEXED_ENTRIES = 30_000
const INDEX_LIFETIME_MS = 2000

/** The file system functions that reading a file uses. */
interface Disk {
  realpath(path: string): string | Promise<string>
  stat(path: string): Stats | Promise<Stats>
  readFile(path: string): Buffer | Promise<Buffer>
}

const POOLED: Disk = { realpath, stat, readFile }
/** Synchronous reads. For a few small files they are much faster than the thread pool, but they block the event loop. */
export const AT_ONCE: Disk = { realpath: realpathSync.native, stat: statSync, readFile: readFileSync }

export interface TextFile {
  /** Relative to the folder that it was read from, with forward slashes. */
  path: string
  text: string
  modifiedAt: number
}

/** Reads a regular file, unless `..` or a link leads out of `folder`. */
export async function readInside(
  folder: string,
  path: string,
  { realpath, stat, readFile } = POOLED,
): Promise<TextFile | undefined> {
  // On Windows, even looking at a network path would contact its host.
  if (/^[/\\]{2}/.test(path) && !relativeInside(folder, path)) return undefined
  try {
    const [realFolder, realFile] = await Promise.all([realpath(folder), realpath(resolve(folder, path))])
    const inside = relativeInside(realFolder, realFile)
    if (!inside) return undefined
    const before = await stat(realFile)
    if (!before.isFile() || before.size > MAX_FILE_BYTES) return undefined
    const text = decodeText(await readFile(realFile))
    // Read the time after the text, so that the text is never newer than the time says.
    return { path: inside, text, modifiedAt: Math.floor((await stat(realFile)).mtimeMs) }
  } catch {
    return undefined
  }
}

/** Drops a byte order mark, as a browser does before it counts columns. */
export function decodeText(bytes: Uint8Array): string {
  return new TextDecoder().decode(bytes)
}

/** `/a/b/c.js` gives `a/b/c.js`, `b/c.js` and `c.js`. */
export function tails(path: string): string[] {
  const segments = path.split('/').filter(Boolean).slice(-12)
  return segments.map((_, i) => segments.slice(i).join('/'))
}

export interface Project {
  root: string
  /**
   * Finds the file that a dev server calls `name`. The server's root may be any folder of the project, and may be
   * served under a base path, so a file whose path is only similar must also pass `isSame`.
   */
  find(name: string, isSame: (text: string) => boolean): Promise<TextFile | undefined>
}

export function createProject(root: string, disk = POOLED): Project {
  let index: { builtAt: number; paths: Promise<Map<string, string[]>> } | undefined

  async function namesakes(name: string): Promise<string[]> {
    if (!index || Date.now() - index.builtAt > INDEX_LIFETIME_MS) {
      index = { builtAt: Date.now(), paths: listByName(root) }
    }
    return (await index.paths).get(posix.basename(name)) ?? []
  }

  async function find(name: string, isSame: (text: string) => boolean) {
    const direct = await readInside(root, name, disk)
    if (direct && isSame(direct.text)) return direct

    const paths = await namesakes(name)
    for (const tail of tails(name)) {
      const candidates = paths.filter((path) => `/${path}`.endsWith(`/${tail}`)).slice(0, 20)
      const files = await Promise.all(candidates.map((path) => readInside(root, path)))
      const same = files.filter((file) => file && isSame(file.text))
      if (same.length > 0) return same.length === 1 ? same[0] : undefined
    }
    return direct
  }

  return { root, find }
}

/** The project's files by base name, nearest to the root first. */
export async function listByName(root: string): Promise<Map<string, string[]>> {
  const paths = new Map<string, string[]>()
  const folders = ['']
  let entriesLeft = MAX_INDEXED_ENTRIES
  for (const folder of folders) {
    const entries = await readdir(join(root, folder), { withFileTypes: true }).catch(() => [])
    for (const entry of entries) {
      if (entriesLeft-- === 0) return paths
      if (entry.name.startsWith('.') || entry.name === 'node_modules') continue
      const path = posix.join(folder, entry.name)
      if (entry.isDirectory()) folders.push(path)
      else if (!paths.get(entry.name)?.push(path)) paths.set(entry.name, [path])
    }
  }
  return paths
}

function relativeInside(folder: string, file: string): string | undefined {
  const path = relative(folder, file)
  const segments = path.split(sep)
  return path && segments[0] !== '..' && !isAbsolute(path) ? segments.join('/') : undefined
}
