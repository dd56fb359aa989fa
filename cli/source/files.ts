import { lstatSync, readFileSync, realpathSync, statSync } from 'node:fs'
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path'
import { errorCode, TaplineError } from '../../relay/errors.ts'
import { git } from '../../relay/project/git.ts'
import { type Decoded, decode } from '../../relay/project/regions/encoding.ts'
import { walkProject } from '../../relay/project/walk.ts'
import { EXPORT_EXTENSION } from '../../relay/store/export.ts'

/** A text file of the project. `path` is from the root, with forward slashes. */
export interface SourceFile extends Decoded {
  path: string
}

const MAX_FILE_BYTES = 32 * 1024 * 1024
const GENERATED_FOLDER = /^(miniprogram_npm|unpackage|venv|dist)$/

function realPath(path: string): string {
  try {
    return realpathSync.native(path)
  } catch {
    return dirname(path) === path ? path : join(realPath(dirname(path)), basename(path))
  }
}

/** The path relative to the root, after following links. Returns undefined if the path leads out of the project. */
export function pathInProject(root: string, path: string): string | undefined {
  const inner = relative(root, realPath(resolve(root, path)))
  return isAbsolute(inner) || inner.split(sep)[0] === '..' ? undefined : inner.replaceAll(sep, '/')
}

/** For a path that a caller typed. */
export function requireInProject(root: string, cwd: string, typed: string): string {
  const full = resolve(cwd, typed)
  if (!statSync(full, { throwIfNoEntry: false }))
    throw new TaplineError('no_such_file', `There is no ${typed}.`, 'Give a path from the current folder.')
  const path = pathInProject(root, full)
  if (path !== undefined) return path
  throw new TaplineError(
    'outside_project',
    `${typed} lies outside the project, ${root}.`,
    'Run the command in the project that holds it.',
  )
}

/** The files at or under each of `paths`. Links are not followed. */
export async function filesAt(root: string, paths: string[]): Promise<string[]> {
  const skips = (name: string): boolean => GENERATED_FOLDER.test(name)
  const found: string[][] = []
  for (const path of paths) {
    const stats = lstatSync(join(root, path), { throwIfNoEntry: false })
    if (stats?.isFile()) found.push([path])
    if (!stats?.isDirectory()) continue
    const { files, unreadableFolders } = await walkProject(root, { from: path, skips })
    // Include unreadable folders, so that reading them as files fails later, and is reported.
    found.push(files, unreadableFolders)
  }
  return found.flat()
}

/** The files that git would commit, including nested repositories. Without git, all but the usual generated folders. */
export async function listProject(root: string): Promise<string[]> {
  const listed = await git(root, 'ls-files', '-z', '--cached', '--others', '--exclude-standard')
  if (!listed) return filesAt(root, [''])
  const paths = listed
    .toString()
    .split('\0')
    .filter((path) => path && !/(^|\/)node_modules\//.test(path))
    .map((path) => path.replace(/\/$/, ''))
  return filesAt(root, paths)
}

/**
 * Returns undefined for a file that is missing, binary, huge or behind a link,
 * and for an exported recording, which quotes code.
 */
export function readSource(root: string, path: string): SourceFile | undefined {
  if (path.endsWith(EXPORT_EXTENSION)) return undefined
  try {
    const full = join(root, path)
    if (lstatSync(full).size > MAX_FILE_BYTES || pathInProject(root, path) !== path) return undefined
    const decoded = decode(readFileSync(full))
    return decoded.text.slice(0, 8000).includes('\0') ? undefined : { path, ...decoded }
  } catch (error) {
    if (['ENOENT', 'ENOTDIR'].includes(errorCode(error) ?? '')) return undefined
    throw error
  }
}

/** The file's text in the last commit, or in git's index if `revision` is empty. */
export async function textInGit(root: string, path: string, revision = 'HEAD'): Promise<string | undefined> {
  const bytes = await git(root, 'cat-file', 'blob', `${revision}:${path}`)
  return bytes && decode(bytes).text
}
