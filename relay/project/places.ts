import { existsSync, statSync } from 'node:fs'
import { join, posix } from 'node:path'
import { git } from './git.ts'
import { walkProject } from './walk.ts'

/**
 * A place is where code is looked for: the project, a repository inside it, or a path that was tracked.
 * Places and files are named by their path from the project's root, which is itself ''.
 */
export interface Listing {
  /** The commit that is checked out, in a repository that has one. */
  head?: string
  /** The files that may differ from `head`, or all files if there is no `head`. */
  files: string[]
  /** Submodules and other repositories inside the place. */
  repositories: string[]
}

const MAX_FILES_WITHOUT_GIT = 100_000

/** Files that tools generate. */
const LEFTOVER =
  /(^|\/)(node_modules|__pycache__|\.pytest_cache|test-results|playwright-report|lcov-report|\.nyc_output)\/|^coverage\/|\.(log|tmp|map|tsbuildinfo|swp|pyc|bak|orig)$/

const entriesOf = (output: Buffer | undefined): string[] =>
  output?.toString().split('\0').filter(Boolean) ?? []

/** The fields of `git status --porcelain=v2` that come before the path, by the entry's first character. */
const FIELDS_BEFORE_PATH: Record<string, number> = { 1: 8, u: 10, '?': 1 }

async function listRepository(folder: string): Promise<Listing | undefined> {
  if (!existsSync(join(folder, '.git'))) return undefined
  const flags = [
    '--porcelain=v2',
    '-z',
    '--branch',
    '--no-ahead-behind',
    '--untracked-files=all',
    '--no-renames',
  ]
  const [status, submodules] = await Promise.all([git(folder, 'status', ...flags), listSubmodules(folder)])
  if (!status) return undefined
  const entries = entriesOf(status)
  const paths = entries.flatMap((entry) => {
    const before = FIELDS_BEFORE_PATH[entry.charAt(0)]
    return before ? entry.split(' ').slice(before).join(' ') : []
  })
  const nested = paths.filter((path) => path.endsWith('/')).map((path) => path.slice(0, -1))
  return {
    head: /^# branch\.oid ([\da-f]+)$/.exec(entries[0] ?? '')?.[1],
    files: paths.filter((path) => !path.endsWith('/')),
    repositories: [...submodules, ...nested],
  }
}

async function listSubmodules(folder: string): Promise<string[]> {
  if (!existsSync(join(folder, '.gitmodules'))) return []
  return entriesOf(await git(folder, 'config', '-z', '--file', '.gitmodules', '--get-regexp', '\\.path$'))
    .map((entry) => entry.slice(entry.indexOf('\n') + 1))
    .filter((path) => !/(^|[/\\])\.{0,2}([/\\]|$)/.test(path) && existsSync(join(folder, path, '.git')))
}

async function listFolder(folder: string): Promise<Listing> {
  const skips = (name: string): boolean => name.startsWith('.')
  const { files } = await walkProject(folder, { skips, maxFiles: MAX_FILES_WITHOUT_GIT })
  return { files, repositories: [] }
}

export async function listPlace(root: string, place: string): Promise<Listing> {
  const path = join(root, place)
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) return { files: [place], repositories: [] }
  const { head, files, repositories } = (await listRepository(path)) ?? (await listFolder(path))
  return { head, files: fromRoot(place, files), repositories: fromRoot(place, repositories) }
}

/** The files that commits changed since `base`, or all committed files if there is no `base`. Undefined if git fails. */
export async function listCommitted(
  root: string,
  place: string,
  base: string | undefined,
): Promise<string[] | undefined> {
  const folder = join(root, place)
  const output = base
    ? await git(
        folder,
        'diff-tree',
        '-r',
        '--name-only',
        '--no-renames',
        '--ignore-submodules',
        '-z',
        base,
        'HEAD',
      )
    : await git(folder, 'ls-tree', '-r', '--name-only', '-z', 'HEAD')
  return output && fromRoot(place, entriesOf(output))
}

function fromRoot(place: string, paths: string[]): string[] {
  return paths.filter((path) => !LEFTOVER.test(path)).map((path) => posix.join(place, path))
}

/** Whether the project's listing skips this path, so that it must be read as a separate place. */
export async function isSeparate(root: string, path: string): Promise<boolean> {
  if (path.startsWith('../') || posix.isAbsolute(path) || LEFTOVER.test(path) || LEFTOVER.test(`${path}/`))
    return true
  const isRepository = await git(root, 'rev-parse', '--git-dir')
  if (!isRepository)
    return /(^|\/)\.[^/]*\//.test(statSync(join(root, path)).isDirectory() ? `${path}/` : path)
  const ignored = await git(
    root,
    'ls-files',
    '-z',
    '--others',
    '--ignored',
    '--exclude-standard',
    '--directory',
  )
  return entriesOf(ignored).some(
    (entry) => entry.startsWith(`${path}/`) || `${path}/`.startsWith(entry.replace(/\/?$/, '/')),
  )
}
