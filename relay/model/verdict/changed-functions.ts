/** Whether the functions that a fix changed ran in the attempt that passed. */
import { listed } from '../../plain.ts'
import type { Attempt } from '../attempt.ts'
import type { CodeState, FunctionState } from '../base/attempt-data.ts'
import type { SavedFile } from '../base/loaded-data.ts'

/** What an attempt's call trace says about the changed files. Each function is identified by its first line. */
export interface TracedFiles {
  /** The trace is complete: no call can have gone unrecorded. */
  isWhole: boolean
  files: Record<string, TracedFile>
}

export interface TracedFile {
  /** The first line of each function that was traced, in a copy loaded since the file was saved. */
  traced: number[]
  /**
   * `count` is the number of calls during the attempt.
   * If it is 0, the function ran on the same page before the attempt.
   */
  ran: { line: number; name: string; count: number }[]
}

export interface ChangeRun {
  ran: 'some' | 'none' | 'unknown'
  why?: string
}

interface Touched extends FunctionState {
  file: string
}

/** The functions that differ between two states of a file. `hasOther` means a change that no call trace could show. */
function touchedIn(
  file: string,
  before?: CodeState,
  after?: CodeState,
): { touched: Touched[]; hasOther: boolean } {
  const [was, now] = [before?.changes?.[file], after?.changes?.[file]]
  if (!now?.functions || (was && !was.functions)) return { touched: [], hasOther: true }
  const earlier = was?.functions ?? []
  const differsFrom = (others: FunctionState[]) => (one: FunctionState) =>
    !others.some(({ hash }) => hash === one.hash)
  const touched = now.functions.filter(differsFrom(earlier))
  // A file that is back to its state at the start of the session is no longer listed.
  const isAnyUndone = earlier.some((one) => !now.functions?.some(({ name }) => name === one.name))
  return {
    touched: touched.map((one) => ({ ...one, file })),
    hasOther: was?.rest !== now.rest || isAnyUndone || touched.length === 0,
  }
}

export function changeRunIn(
  pass: Attempt,
  before: Attempt | undefined,
  change: SavedFile[],
  trace: TracedFiles | undefined,
): ChangeRun {
  if (!trace || change.length === 0) return { ran: 'unknown' }
  const changes = change.map(({ file }) => touchedIn(file, before?.code, pass.code))
  const functions = changes.flatMap(({ touched }) => touched).map((one) => ({ ...one, ...runOf(one, trace) }))
  const label = ({ name, file, line }: Touched): string => `${name} (${file}:${line})`
  const ran = functions.filter(({ count }) => count > 0)
  const idle = trace.isWhole ? functions.filter(({ isIdle }) => isIdle) : []
  if (ran.length > 0) {
    const counted = ran.map((one) => `${label(one)} ${one.count}×`)
    const rest = idle.length > 0 ? ` These did not: ${listed(idle.map(label), 3)}.` : ''
    return { ran: 'some', why: `The changed code ran in ${pass.id}: ${listed(counted, 3)}.${rest}` }
  }
  // A server may run the same file, and only its probe can show that.
  const { expect, evidence, tally } = pass
  const hasServerProbeFired = expect.length > (evidence?.missing.length ?? 0) && !tally.expectedFreshAt
  if (changes.some(({ hasOther }) => hasOther) || idle.length < functions.length || hasServerProbeFired)
    return { ran: 'unknown' }
  return {
    ran: 'none',
    why: `None of the changed functions ran in ${pass.id}: ${listed(idle.map(label), 3)}.`,
  }
}

function runOf(
  { file, line, bodyLine, name, sharesLine }: Touched,
  { files }: TracedFiles,
): { count: number; isIdle: boolean } {
  const { traced = [], ran = [] } = (Object.hasOwn(files, file) && files[file]) || {}
  const startsHere = (first: number): boolean => first >= line && first <= bodyLine
  const runs = ran.filter((one) => startsHere(one.line))
  // Functions that begin on one line are told apart by name.
  const own = sharesLine ? runs.filter((one) => one.name.split('.').at(-1) === name) : runs
  return {
    count: own.reduce((sum, { count }) => sum + count, 0),
    isIdle: runs.length === 0 && traced.some(startsHere),
  }
}
