import { type Attempt, isPersons } from '../attempt.ts'
import type { CodeState } from '../base/attempt-data.ts'
import type { SavedFile } from '../base/loaded-data.ts'
import { codeRunIn } from '../loaded-code.ts'
import type { State } from '../state.ts'
import { isSameTrigger, repeatCommand, replaysOf } from '../triggers.ts'
import { type CompareCode, codeAtEnd, codeComparer } from '../versions.ts'
import { type ChangeRun, changeRunIn, type TracedFiles } from './changed-functions.ts'

/** What a verdict is computed from. */
export interface Case extends Pick<State, 'attempts' | 'notes' | 'devices' | 'tracked' | 'damagedAfter'> {
  /** The current code, if it can be read. Otherwise the code of the latest attempt is used. */
  codeNow?: CodeState
  /** What an attempt's call trace says about the changed files, if the trace can be read. */
  traceOf?(attempt: Attempt): TracedFiles | undefined
}

/** The attempts of a case in which the bug was reproduced. */
export interface History {
  all: Attempt[]
  /** The answered attempts that say whether the bug is there. */
  trials: Attempt[]
  reproductions: Attempt[]
  /** The reproduction that a fix has to be verified against. */
  lead: Attempt
  /** The latest trial that showed the bug. */
  lastFailure: Attempt
  /** The post-fix trials after `lastFailure`. */
  sinceFailure: Attempt[]
  /** Failures that do not count as trials, because the phone ran older code. */
  staleFailures: Attempt[]
  finalCode: CodeState | undefined
  damagedAfter: number | undefined
  compareCode: CompareCode
  traceOf: Case['traceOf']
  isSameTrigger(before: Attempt, after: Attempt): boolean
}

export function resultOf(attempt: Attempt): string | undefined {
  return attempt.answer?.result
}

export function hasPassed(attempt: Attempt): boolean {
  return resultOf(attempt) === 'passed'
}

/** Under `--phase capture` a command's result says only that it ran, but its exit code still counts. */
export function showsBug({ answer }: Attempt): boolean {
  return answer?.result === 'reproduced' || answer?.result === 'failed' || !!answer?.runs?.failed
}

export function idsOf(attempts: Attempt[]): string {
  return attempts.map(({ id }) => id).join(', ')
}

/**
 * The attempts that say whether the bug is there. An `autopilot` answer does not, as it only hands the bug to
 * the agent. A failure counts at once, even if its attempt never closed.
 */
export function trialsOf(attempts: Attempt[]): Attempt[] {
  return attempts.filter(
    (one) =>
      (one.state === 'answered' || (one.state === 'pending' && showsBug(one))) &&
      !one.wider &&
      one.phase !== 'capture' &&
      resultOf(one) !== 'autopilot',
  )
}

/** Returns undefined if the bug was never reproduced. */
export function historyOf(facts: Case): History | undefined {
  const { attempts, devices, tracked, codeNow, damagedAfter, traceOf } = facts
  const asked = trialsOf(attempts)
  const reproductions = asked.filter((trial) => resultOf(trial) === 'reproduced')
  // If only a phone showed the bug, only a phone can show that it is gone.
  const lead = reproductions.findLast(isPersons) ?? reproductions.at(-1)
  if (!lead) return undefined

  const known = {
    reproductions,
    compareCode: codeComparer(attempts, tracked),
    isSameTrigger: (before: Attempt, after: Attempt) => isSameTrigger(before, after, devices),
  }
  const staleFailures = asked.filter(
    (trial) =>
      isPersons(trial) &&
      resultOf(trial) === 'failed' &&
      codeRunIn(trial, changeIn(known, trial)).ran === 'old',
  )
  const isFailedCapture = (one: Attempt): boolean =>
    one.phase === 'capture' && showsBug(one) && !!reproductionFor(known, one)
  const trials = attempts.filter(
    (one) => (asked.includes(one) && !staleFailures.includes(one)) || isFailedCapture(one),
  )
  const lastFailure = trials.findLast(showsBug) ?? lead
  return {
    ...known,
    all: attempts,
    trials,
    lead,
    lastFailure,
    sinceFailure: trials.slice(trials.indexOf(lastFailure) + 1).filter(({ phase }) => phase === 'post-fix'),
    staleFailures,
    finalCode: codeNow ?? attempts.findLast(({ code }) => code)?.code,
    damagedAfter,
    traceOf,
  }
}

type Reproductions = Pick<History, 'reproductions' | 'isSameTrigger'>

/** The latest reproduction that `trial` repeats. */
export function reproductionFor(
  { reproductions, isSameTrigger }: Reproductions,
  trial: Attempt,
): Attempt | undefined {
  return reproductions.findLast((reproduction) => isSameTrigger(reproduction, trial))
}

/** The app's files that have changed between the reproduction and `trial`. */
export function changeIn(history: Reproductions & Pick<History, 'compareCode'>, trial: Attempt): SavedFile[] {
  return history.compareCode(reproductionFor(history, trial)?.code, trial.code).app
}

/** Whether the functions that have changed since the reproduction ran in `pass`. */
export function changeRunOf(history: History, pass: Attempt): ChangeRun {
  return changeRunIn(pass, reproductionFor(history, pass), changeIn(history, pass), history.traceOf?.(pass))
}

/** The latest trial that showed the bug on this code. */
export function failureOn(history: History, code: CodeState | undefined): Attempt | undefined {
  const isThisCode = (other: CodeState | undefined): boolean =>
    history.compareCode(other, code).relation === 'same'
  return history.trials.findLast((trial) => {
    if (!showsBug(trial) || !(trial === history.lastFailure || reproductionFor(history, trial))) return false
    // A file that was saved while the card was open may have been hot-updated before the person tried.
    const mayHaveRunLaterCode =
      trial.answer?.via === 'device' && trial.code && isThisCode(codeAtEnd(trial.code))
    return isThisCode(trial.code) || mayHaveRunLaterCode
  })
}

/**
 * The replay with which to try a fix before asking the person. It must have reproduced the bug. Returns
 * undefined if a replay has passed while the phone still failed.
 */
export function replayToRepeat({ all, lead, lastFailure }: History): Attempt | undefined {
  const replays = replaysOf(all, lead)
  if (isPersons(lastFailure) && replays.some(hasPassed)) return undefined
  return replays.findLast((replay) => resultOf(replay) === 'reproduced')
}

export function repeatLead({ lead }: History): string {
  return `Repeat ${lead.id}: ${repeatCommand(lead)}`
}
