import { type Attempt, isPersons } from './attempt.ts'
import type { CodeState, FileState } from './base/attempt-data.ts'
import type { SavedFile } from './base/loaded-data.ts'
import { isDatabase, isWithin, roleOf } from './file-roles.ts'
import type { TrackedPath } from './kinds/tracked.ts'

export interface CodeDifference {
  /** Compares only the app's code. `unknown` means that one side was not recorded, or scanned fewer paths. */
  relation: 'same' | 'differs' | 'unknown'
  app: SavedFile[]
  /** Tests, and scripts that a trigger runs to check the app. */
  tests: string[]
  /** Prose, new data files, and data that the app writes. */
  uncounted: string[]
}

export type CompareCode = (before: CodeState | undefined, after: CodeState | undefined) => CodeDifference

const UNKNOWN: CodeDifference = { relation: 'unknown', app: [], tests: [], uncounted: [] }

/** Returns a function that compares two states of the code, using what the attempts revealed about each file. */
export function codeComparer(attempts: Attempt[], tracked: TrackedPath[]): CompareCode {
  const written = new Set(attempts.flatMap(({ code }) => code?.written ?? []).map(({ file }) => file))
  const checks = new Set(attempts.flatMap(({ code, wider }) => (!wider && code?.command?.checks) || []))
  const generated = generatedSources(attempts)

  function sortOf(file: string, { isNew }: FileState): 'app' | 'tests' | 'uncounted' {
    const role = roleOf(file)
    const isWrittenData = role === 'data' && (written.has(file) || isDatabase(file))
    // Only a file tracked by its own path always counts.
    // Tracking a folder must not turn its tests or database into a fix.
    if (tracked.some(({ path }) => path === file)) return 'app'
    if (role === 'test' || checks.has(file)) return 'tests'
    if (role === 'source' || (!isWrittenData && tracked.some(({ path }) => isWithin(file, path))))
      return 'app'
    return role === 'data' && !isNew && !isWrittenData ? 'app' : 'uncounted'
  }

  function hashIn(code: CodeState, file: string): string | undefined {
    const hash = code.changes?.[file]?.hash
    return generated.has(`${hash} ${file}`) ? generated.get(`${hash} ${file}`) : hash
  }

  return (before, after) => {
    if (!before || !after || before.baseline !== after.baseline) return UNKNOWN
    if (!before.changes || !after.changes) return compareByHash(before, after)
    const unseen = [...(before.places ?? []), ...(after.places ?? [])].filter(
      (place) => !before.places?.includes(place) || !after.places?.includes(place),
    )
    const difference: CodeDifference = { relation: 'same', app: [], tests: [], uncounted: [] }
    for (const [file, state] of Object.entries({ ...before.changes, ...after.changes }).sort()) {
      if (hashIn(before, file) === hashIn(after, file) || unseen.some((place) => isWithin(file, place)))
        continue
      const sort = sortOf(file, state)
      if (sort !== 'app') difference[sort].push(file)
      else difference.app.push({ file, savedAt: after.changes[file]?.savedAt ?? after.changedAt })
    }
    if (difference.app.length > 0) difference.relation = 'differs'
    else if (unseen.length > 0) difference.relation = 'unknown'
    return difference
  }
}

/** The first release recorded one hash for all the code, and only the files that differed from the last commit. */
function compareByHash(before: CodeState, after: CodeState): CodeDifference {
  if (before.hash === after.hash) return { ...UNKNOWN, relation: 'same' }
  const app = Object.keys({ ...before.files, ...after.files })
    .filter((file) => before.files[file] !== after.files[file])
    .map((file) => ({ file, savedAt: after.changedAt }))
  return { ...UNKNOWN, relation: 'differs', app }
}

/**
 * Maps each file version that a command generated to the version before it, since that change was nobody's edit. A
 * command that overlapped other attempts is skipped: it is a server, and files saved meanwhile are the agent's edits.
 */
function generatedSources(attempts: Attempt[]): Map<string, string | undefined> {
  const earlierHashes = new Map<string, string | undefined>()
  for (const [index, attempt] of attempts.entries()) {
    const ranAlone = (attempts[index + 1]?.openedSeq ?? Infinity) > (attempt.closedSeq ?? 0)
    if (isPersons(attempt) || !ranAlone) continue
    for (const { file, was, now } of attempt.code?.written ?? []) {
      const key = `${was} ${file}`
      earlierHashes.set(`${now} ${file}`, earlierHashes.has(key) ? earlierHashes.get(key) : was)
    }
  }
  return earlierHashes
}

/** The hash that `written` gives to a file that is back to its state at the start of the session. */
const UNCHANGED = 'unchanged'

/** The files that were saved between two states, and no later than `until`. */
export function writtenBetween(
  before: CodeState,
  after: CodeState,
  until = Infinity,
): NonNullable<CodeState['written']> {
  if (before.baseline !== after.baseline) return []
  return Object.keys({ ...before.changes, ...after.changes })
    .filter((file) => (after.changes?.[file]?.savedAt ?? after.changedAt) <= until)
    .map((file) => ({
      file,
      was: before.changes?.[file]?.hash,
      now: after.changes?.[file]?.hash ?? UNCHANGED,
    }))
    .filter(({ was = UNCHANGED, now }) => was !== now)
}

/** The code as it was when an attempt ended. */
export function codeAtEnd(code: CodeState): CodeState {
  if (!code.changes) return code
  const changes = { ...code.changes }
  for (const { file, now } of code.written ?? []) {
    if (now === UNCHANGED) delete changes[file]
    else changes[file] = { savedAt: code.changedAt, ...changes[file], hash: now }
  }
  return { ...code, changes }
}
