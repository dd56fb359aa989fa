import { listed } from '../../plain.ts'
import { type Attempt, isPersons } from '../attempt.ts'
import type { CodeState } from '../base/attempt-data.ts'
import type { SavedFile } from '../base/loaded-data.ts'
import { roleOf } from '../file-roles.ts'
import { codeRunIn } from '../loaded-code.ts'
import { repeatCommand } from '../triggers.ts'
import {
  changeIn,
  changeRunOf,
  failureOn,
  type History,
  hasPassed,
  repeatLead,
  reproductionFor,
  resultOf,
  showsBug,
} from './history.ts'
import { passesNeeded } from './rates.ts'
import { checkLabel, type WiderChecks, widerCommand } from './wider-checks.ts'

/** A condition of proof that is not met, and its remedy. */
export type Shortfall = [reason: string, next: string]

/** A pass on changed code, under a trigger that reproduced the bug. */
export interface Fix {
  before: Attempt
  after: Attempt
  /** Every such pass on the same code, of which `after` is the best. */
  passes: Attempt[]
  wider: WiderChecks
}

type Condition = (fix: Fix, history: History) => Shortfall | undefined

const samePersonPassed: Condition = ({ before }, history) => {
  const { lead } = history
  if (!isPersons(lead) || isPersons(before)) return undefined
  return [
    `${lead.id} showed the bug on a device, and a pass in an emulator or a command does not prove that the bug is gone there.`,
    repeatLead(history),
  ]
}

const sameTestPassed: Condition = ({ before, after }, history) => {
  const edited = editedChecks(before.code, after.code, history)
  if (edited.length === 0) return undefined
  return [
    `${listed(edited)} changed between ${before.id} and ${after.id}, so they did not run the same test.`,
    `Undo the fix for a moment, and reproduce the bug with the test as it is now. Then restore the fix and repeat ${after.id}.`,
  ]
}

/**
 * The files of a command's test that changed. A file that only gained cases is left out, as the failing case is intact.
 */
function editedChecks(
  before: CodeState | undefined,
  after: CodeState | undefined,
  { compareCode }: History,
): string[] {
  const was = before?.command
  if (!was || !after) return []
  const now = after.command ?? was
  if (was.script !== now.script) return ['Its script in package.json']
  const isRun = (file: string): boolean => !now.namesFiles || [...was.checks, ...now.checks].includes(file)
  const casesOf = (code: CodeState, file: string): string[] => {
    const hash = code.changes?.[file]?.hash ?? (before.changes?.[file] ?? after.changes?.[file])?.was
    return hash?.split('.') ?? []
  }
  const onlyGainedCases = (file: string): boolean => {
    const kept = casesOf(before, file)
    // If the command names a file that did not exist before, the missing file is why the command failed.
    if (roleOf(file) !== 'test' || (now.namesFiles && kept.length === 0)) return false
    return kept.every((one) => casesOf(after, file).includes(one))
  }
  return compareCode(before, after).tests.filter((file) => isRun(file) && !onlyGainedCases(file))
}

const nothingFailedSince: Condition = (_fix, history) => {
  const passes = history.sinceFailure.filter(hasPassed)
  const unfixed = history.trials.find(
    (trial) =>
      resultOf(trial) === 'failed' &&
      reproductionFor(history, trial) &&
      !passes.some((pass) => history.isSameTrigger(trial, pass)),
  )
  return (
    unfixed && [
      `${unfixed.id} failed after a fix, and has not passed since.`,
      `Repeat it: ${repeatCommand(unfixed)}`,
    ]
  )
}

const finalCodePassed: Condition = ({ after }, history) => {
  const { relation, app } = history.compareCode(after.code, history.finalCode)
  if (relation === 'same') {
    // The final code may have been recorded by a wider check, which ran a different command, so ignore that command.
    const edited = editedChecks(
      after.code,
      history.finalCode && { ...history.finalCode, command: undefined },
      history,
    )
    if (edited.length === 0) return undefined
    return [`${listed(edited)} has changed since ${after.id} passed.`, `Repeat it: ${repeatCommand(after)}`]
  }
  const failure = failureOn(history, history.finalCode)
  if (failure)
    return [
      `The code is back to what it was when ${failure.id} showed the bug.`,
      `Restore the fix. ${repeatLead(history)}`,
    ]
  const files = app.length > 0 ? `: ${listed(app.map(({ file }) => file))}` : ''
  const reason =
    relation === 'differs'
      ? `The code has changed since ${after.id} passed${files}.`
      : `The code now cannot be compared with the code that passed in ${after.id}.`
  return [reason, `Repeat it: ${repeatCommand(after)}`]
}

/** Assumes the bug's lowest rate on any version of the code where it appeared. */
const enoughRunsPassed: Condition = ({ before, passes }, { trials, isSameTrigger, compareCode }) => {
  const settled = trials.filter((trial) => isSameTrigger(before, trial) && resultOf(trial) !== 'inconclusive')
  const rates = settled.filter(showsBug).map((failure) => {
    const runs = settled.filter(
      (one) => one === failure || compareCode(failure.code, one.code).relation === 'same',
    )
    return { failed: countRuns(runs.filter(showsBug), 'failed'), total: countRuns(runs, 'total') }
  })
  const [{ failed, total } = { failed: 1, total: 1 }] = rates.sort(
    (a, b) => a.failed / a.total - b.failed / b.total,
  )
  const passed = countRuns(
    passes.filter((pass) => isSameTrigger(before, pass)),
    'total',
  )
  const lacking = passesNeeded(failed, total) - passed
  if (lacking <= 0) return undefined
  const how = before.trigger.type === 'command' ? `, as with --repeat ${lacking}` : ''
  return [
    `The bug showed in ${failed} of ${total} runs, so ${passed} passing could be luck.`,
    `Pass ${lacking} more times under the same trigger${how}.`,
  ]
}

function countRuns(attempts: Attempt[], which: 'total' | 'failed'): number {
  return attempts.reduce((sum, { answer }) => sum + (answer?.runs?.[which] ?? 1), 0)
}

const evidenceIsComplete: Condition = ({ after, passes }, history) => {
  const withUnexpected = passes.findLast(
    (pass) => pass.evidence?.unexpected.length && pass.openedSeq > after.openedSeq,
  )
  const change = changeIn(history, after)
  return flawOf(after, change) ?? (withUnexpected && flawOf(withUnexpected, change))
}

const changedCodeRan: Condition = ({ after }, history) => unusedChangeIn(after, history)

/** Returns a shortfall if the call trace shows that a pass never ran the changed code. */
export function unusedChangeIn(pass: Attempt, history: History): Shortfall | undefined {
  const { ran, why = '' } = changeRunOf(history, pass)
  if (ran !== 'none') return undefined
  return [
    why,
    `See what did run: tapline calls ${pass.id}. Correct the fix, or if it runs on a server, --expect a probe there. Then: ${repeatCommand(pass)}`,
  ]
}

const recordingIsWhole: Condition = ({ after }, { damagedAfter }) => {
  if (damagedAfter === undefined || damagedAfter < after.openedSeq) return undefined
  return [
    `A line that was lost since ${after.id} began may have been a failure.`,
    `Repeat it: ${repeatCommand(after)}`,
  ]
}

const widerChecksPassed: Condition = ({ wider, after }, { compareCode }) => {
  // A check that could not start shows nothing. A check that timed out may have found a hang.
  const ran = wider.latest.filter((check) => check.answer?.details?.started !== false)
  const open = ran.find((check) => resultOf(check) === 'inconclusive')
  if (open) return [`The wider check ${checkLabel(open)} gave no result.`, widerCommand(open)]
  if (!ran.some(hasPassed)) {
    return ran.length === 0
      ? ['No wider check has run since the change.', 'tapline observe --wider -- <the project’s tests>']
      : [
          'No wider check has passed since the change.',
          'tapline observe --wider -- <the tests that passed before the fix>',
        ]
  }
  const stale = ran.find((check) => compareCode(check.code, after.code).relation !== 'same')
  return stale && [`The code has changed since the wider check ${checkLabel(stale)}.`, widerCommand(stale)]
}

/** In the same order as in docs/proof.md. */
const CONDITIONS = [
  samePersonPassed,
  sameTestPassed,
  nothingFailedSince,
  finalCodePassed,
  enoughRunsPassed,
  evidenceIsComplete,
  changedCodeRan,
  recordingIsWhole,
  widerChecksPassed,
]

export function shortfallsOf(fix: Fix, history: History): Shortfall[] {
  return CONDITIONS.map((condition) => condition(fix, history)).filter((shortfall) => !!shortfall)
}

/** Why a pass is not evidence enough that `change` fixed the bug. */
export function flawOf(pass: Attempt, change: SavedFile[]): Shortfall | undefined {
  const { id, evidence, expect } = pass
  if (!evidence) return undefined
  const again = `Repeat it: ${repeatCommand(pass)}`
  if (evidence.unexpected.length > 0)
    return [
      `In ${id}, ${evidence.unexpected.join(', ')} fired though expected absent.`,
      `Find out why. ${again}`,
    ]
  if (!evidence.complete) return [`${id}’s evidence is incomplete (${evidence.reasons.join(', ')}).`, again]
  if (expect.length > 0 && evidence.missing.length === expect.length) {
    return [
      `${id} saw no expected probe, so nothing shows that the fixed code ran.`,
      again.replace(/ -- |$/, ' --expect <a probe on the fixed path>$&'),
    ]
  }
  if (!isPersons(pass)) return undefined
  // With no reproduction to compare with, all that is known is when the last file was saved.
  const saved = change.length > 0 ? change : [{ file: '', savedAt: pass.code?.changedAt ?? 0 }]
  const { ran, why, remedy = '' } = codeRunIn(pass, saved)
  if (ran === 'new') return undefined
  return [why, /^[A-Z]/.test(remedy) ? `${remedy} ${again}` : `${again} ${remedy}`.trim()]
}
