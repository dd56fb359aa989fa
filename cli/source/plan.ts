/** Works out what cleaning a project would do, without writing anything. */
import { posix } from 'node:path'
import { errorCode } from '../../relay/errors.ts'
import { git } from '../../relay/project/git.ts'
import { withoutCard } from '../../relay/project/regions/app-json.ts'
import { usesName } from '../../relay/project/regions/names.ts'
import { isSkipped } from '../../relay/project/regions/quotations.ts'
import { COPY_FOLDER, copiedBy } from '../../relay/project/regions/regions.ts'
import type { FileEdit } from './changes.ts'
import { type CleanedFile, cleanFile, notOurs } from './clean-file.ts'
import { readSource, type SourceFile, textInGit } from './files.ts'
import { hideKeys, isCursorLog, type Leftover, mayHoldProbes } from './leftovers.ts'

export interface Removal {
  file: string
  /** Without `line` and `lastLine`, the whole file is removed. */
  line?: number
  lastLine?: number
  /** The start of the removed code. */
  preview?: string
}

export interface Plan {
  changes: FileEdit[]
  removed: Removal[]
  left: Leftover[]
}

const PREVIEW_LENGTH = 100

export async function planCleaning(
  root: string,
  paths: string[],
  takes: (owner: string) => boolean,
): Promise<Plan> {
  const plan: Plan = { changes: [], removed: [], left: [] }
  const suspects = paths.flatMap((path) => readSuspect(root, path, plan.left) ?? [])
  const copies = suspects.filter(({ path, text }) => path.includes(`${COPY_FOLDER}/`) && copiedBy(text))
  const change = ({ path, text, encode }: SourceFile, after: string | undefined): void =>
    void plan.changes.push({ path, before: encode(text), after: after === undefined ? after : encode(after) })
  const configs = suspects.filter(({ path, text }) => path.endsWith('.json') && withoutCard(text) !== text)
  const importers: string[] = []

  for (const file of suspects.filter((suspect) => !copies.includes(suspect) && !configs.includes(suspect))) {
    const { path, text } = file
    const committed = text.includes('region') ? await textInGit(root, path) : undefined
    const importerOf = (name: string): string | undefined => findImporter(root, paths, path, name, takes)
    const cleaned = cleanFile({ path, text, committed, importerOf }, takes)
    plan.left.push(...cleaned.left)
    if (cleaned.text.includes(COPY_FOLDER) && cleaned.left.length > 0) importers.push(path)
    if (cleaned.removed.length === 0) continue
    const isOnlyProbes = !cleaned.text.trim() && (await isNewToGit(root, path))
    change(file, isOnlyProbes ? undefined : cleaned.text)
    plan.removed.push(...(isOnlyProbes ? [{ file: path }] : describe(file, cleaned)))
  }

  for (const copy of copies) {
    const file = copy.path
    const owner = copiedBy(copy.text) as string
    if (!takes(owner)) plan.left.push(notOurs(file, owner))
    else if (importers[0])
      plan.left.push({ file, kind: 'name_in_use', message: `${importers[0]} still uses it` })
    else {
      change(copy, undefined)
      plan.removed.push({ file })
    }
  }

  // The entry in app.json names no session, so it is removed unless the card that it refers to is kept.
  for (const config of configs) {
    const card = posix.join(posix.dirname(config.path), COPY_FOLDER, 'card.json')
    if (plan.left.some(({ file }) => file === card)) continue
    change(config, withoutCard(config.text))
    const line = config.text.slice(0, config.text.indexOf(`"${COPY_FOLDER}"`)).split('\n').length
    plan.removed.push({
      file: config.path,
      line,
      lastLine: line,
      preview: 'the card’s entry in usingComponents',
    })
  }
  return plan
}

function readSuspect(root: string, path: string, left: Leftover[]): SourceFile | undefined {
  if (isCursorLog(path)) {
    left.push({ file: path, kind: 'cursor', message: 'Cursor’s debug log. Delete it, or have git ignore it' })
    return undefined
  }
  try {
    const file = readSource(root, path)
    return file && mayHoldProbes(file.text) && !isSkipped(file.text) ? file : undefined
  } catch (error) {
    left.push({ file: path, kind: 'unreadable', message: `it could not be read (${errorCode(error)})` })
    return undefined
  }
}

function describe({ path, text, readable }: SourceFile, { removed }: CleanedFile): Removal[] {
  return removed.map(({ line, lastLine, body }) => {
    const code = hideKeys(readable(text.slice(body.start, body.end)))
    return { file: path, line, lastLine, preview: code.trim().replace(/\s+/g, ' ').slice(0, PREVIEW_LENGTH) }
  })
}

/**
 * Whether an emptied file may be deleted. An empty `__init__.py` has a meaning, and without git there is no way to know
 * whether the file existed before.
 */
async function isNewToGit(root: string, path: string): Promise<boolean> {
  const listed = await git(
    root,
    '--literal-pathspecs',
    'ls-files',
    '--others',
    '--exclude-standard',
    '--',
    path,
  )
  return !!listed?.length && !path.endsWith('__init__.py')
}

function findImporter(
  root: string,
  paths: string[],
  from: string,
  name: string,
  takes: (owner: string) => boolean,
): string | undefined {
  const module = posix.parse(from).name
  return paths.find((path) => {
    const text = (path !== from && readQuietly(root, path)) || ''
    if (!text.includes(name) || !text.includes(module)) return false
    const statements = cleanFile({ path, text }, takes).text.match(/\bimport\s[^;'"]{0,500}['"].*|^from .*/gm)
    return statements?.some((statement) => statement.includes(module) && usesName(statement, name))
  })
}

function readQuietly(root: string, path: string): string | undefined {
  try {
    return readSource(root, path)?.text
  } catch {
    // `readSuspect` reports the failure.
    return undefined
  }
}

/** Checks git's index too, because a commit takes the staged version of a file, which may be from before cleaning. */
export async function stagedLeftovers(root: string, skip: Set<string>): Promise<Leftover[]> {
  const staged = await git(root, 'diff', '--name-only', '-z', '--no-renames')
  const left: Leftover[] = []
  for (const path of staged?.toString().split('\0') ?? []) {
    const text = path && !skip.has(path) && (await textInGit(root, path, ''))
    if (!text || isSkipped(text)) continue
    if (copiedBy(text) || cleanFile({ path, text }, () => false).left.length > 0)
      left.push({
        file: path,
        kind: 'staged',
        message: 'git’s index still has its probes. Run `git add` on it',
      })
  }
  return left
}
