import type { Attempt } from '../attempt.ts'
import { observeCommand, shellWords } from '../triggers.ts'
import { failureOn, type History, hasPassed, resultOf } from './history.ts'

/** The results of the wider checks since a fix. */
export interface WiderChecks {
  /** The latest run of each command. */
  latest: Attempt[]
  regressions: Attempt[]
  /** The checks that fail now, each with a run which shows that it also failed before the fix. */
  failingBefore: { check: Attempt; earlier: Attempt }[]
  withdrawn: Attempt[]
}

const commandKey = ({ trigger }: Attempt): string => JSON.stringify(trigger)

function failureMarksOf({ answer }: Attempt): string[] {
  const marks = answer?.details?.failureMarks
  return typeof marks === 'string' && marks ? marks.split(' ') : []
}

/** Whether a check has no new failures. A suite that already failed on the bug's own test can gain more from the fix. */
function failsNoWorse(check: Attempt, earlier: Attempt): boolean {
  const known = failureMarksOf(earlier)
  return failureMarksOf(check).every((mark) => known.includes(mark))
}

export function widerChecksOf(history: History, after: Attempt): WiderChecks {
  const { all, lastFailure, compareCode } = history
  const runs = all.filter((one) => one.wider && one.answer && one.state !== 'cancelled')
  const isSinceFix = ({ openedSeq, code }: Attempt): boolean =>
    compareCode(code, after.code).relation === 'same' ||
    (openedSeq > lastFailure.openedSeq && !failureOn(history, code))
  const lastRuns = [...new Map(runs.filter(isSinceFix).map((run) => [commandKey(run), run])).values()]
  const latest = lastRuns.filter(({ withdrawn }) => !withdrawn)

  const checks: WiderChecks = {
    latest,
    regressions: [],
    failingBefore: [],
    withdrawn: lastRuns.filter(({ withdrawn }) => withdrawn),
  }
  for (const check of latest.filter((one) => resultOf(one) === 'failed')) {
    const sameCommand = runs.filter((run) => commandKey(run) === commandKey(check))
    const earlier = sameCommand.findLast(
      (run) => resultOf(run) === 'failed' && failureOn(history, run.code) && failsNoWorse(check, run),
    )
    // If a check has ever passed, its failure is a new failure.
    if (earlier && !sameCommand.some(hasPassed)) checks.failingBefore.push({ check, earlier })
    else checks.regressions.push(check)
  }
  return checks
}

export function widerCommand({ trigger }: Attempt): string {
  return trigger.type === 'command' ? observeCommand('--wider', trigger) : ''
}

/** Such as "a3 (npm test)". */
export function checkLabel({ id, trigger }: Attempt): string {
  return trigger.type === 'command' ? `${id} (${shellWords(trigger.command).slice(0, 120)})` : id
}
