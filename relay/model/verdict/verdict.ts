import { listed } from '../../plain.ts'
import { type Attempt, isPersons } from '../attempt.ts'
import { codeRunIn } from '../loaded-code.ts'
import { repeatCommand } from '../triggers.ts'
import {
  type Case,
  changeIn,
  changeRunOf,
  failureOn,
  type History,
  hasPassed,
  historyOf,
  idsOf,
  repeatLead,
  replayToRepeat,
  reproductionFor,
  resultOf,
} from './history.ts'
import { firstReplayStep } from './next-step.ts'
import { type Fix, flawOf, shortfallsOf, unusedChangeIn } from './proof.ts'
import type { Ruling, VerdictName } from './ruling.ts'
import { checkLabel, widerChecksOf, widerCommand } from './wider-checks.ts'
import { withoutReproduction } from './without-reproduction.ts'

export interface Verdict extends Pick<Ruling, 'verdict' | 'reasons' | 'next'> {
  /** The attempts that the verdict rests on. */
  before?: string
  after?: string
  wider: string[]
  /** The files that make up the fix. */
  change: string[]
}

/** A pure function of the log, and of the code as it is now. docs/proof.md states the rules. */
export function judge(state: Case): Verdict {
  const history = historyOf(state)
  const {
    before,
    after,
    wider = [],
    change = [],
    ...ruling
  } = history ? afterReproduction(history) : withoutReproduction(state)
  return {
    ...ruling,
    reasons: [...ruling.reasons, ...caveatsOf(state, history), ...[before, after].flatMap(caveatOn)],
    before: before?.id,
    after: after?.id,
    wider: wider.map(({ id }) => id),
    change,
  }
}

function caveatsOf({ damagedAfter }: Case, history: History | undefined): string[] {
  const stale = history?.staleFailures.map(
    (failure) => `${codeRunIn(failure, changeIn(history, failure)).why} So its failure does not count.`,
  )
  const damage =
    damagedAfter === undefined
      ? []
      : [`The recording is damaged: a line after #${damagedAfter} is torn or missing.`]
  return [...(stale ?? []), ...damage]
}

function caveatOn(attempt: Attempt | undefined): string[] {
  if (!attempt || !isPersons(attempt)) return []
  if (attempt.answer?.via === 'chat')
    return [`${attempt.id}’s answer was relayed through chat, not given on the device.`]
  return attempt.answer?.automated
    ? [`${attempt.id} was answered by an automated browser, not by a person.`]
    : []
}

function afterReproduction(history: History): Ruling {
  const { lead, sinceFailure } = history
  const last = sinceFailure.at(-1)
  if (!last) return endingInFailure(history)
  const inconclusive = (reason: string): Ruling => ({
    verdict: 'INCONCLUSIVE',
    before: lead,
    after: last,
    reasons: [reason],
    next: [repeatLead(history)],
  })
  if (!hasPassed(last)) return inconclusive(`${last.id}, the latest attempt, gave no result.`)

  const matched = sinceFailure.filter((trial) => hasPassed(trial) && reproductionFor(history, trial))
  if (matched.length === 0) {
    return inconclusive(
      `${last.id} passed, but not under the trigger that reproduced the bug: the command, folder, script, steps or kind of device differ.`,
    )
  }
  const changed = matched.filter((pass) => isOnChangedCode(pass, history))
  if (changed.length > 0) return withFix(bestFix(history, changed), history)
  return { verdict: 'INCONCLUSIVE', before: lead, after: last, ...withoutChange(matched, history) }
}

function isOnChangedCode(pass: Attempt, history: History): boolean {
  const differsFrom = (failure: Attempt | undefined): boolean =>
    history.compareCode(failure?.code, pass.code).relation === 'differs'
  return (
    differsFrom(history.lastFailure) &&
    differsFrom(reproductionFor(history, pass)) &&
    !failureOn(history, pass.code)
  )
}

/** Explains why passes under the right trigger do not prove a fix, when no change to the code is known. */
function withoutChange(passes: Attempt[], history: History): Pick<Ruling, 'reasons' | 'next'> {
  const { code } = passes.at(-1) as Attempt
  const failure = failureOn(history, code) ?? history.lastFailure
  const { relation, tests, uncounted } = history.compareCode(failure.code, code)
  const reproduceAnew = `Undo the fix for a moment, and reproduce the bug. Then restore the fix. ${repeatLead(history)}`
  if (relation !== 'same' && !failureOn(history, code)) {
    const reason = `${idsOf(passes)} passed, but the recording does not show how the code differs from when the bug was reproduced.`
    return { reasons: [reason], next: [reproduceAnew] }
  }
  const places = [
    'the project and the repositories inside it, except what git ignores',
    ...(code?.places ?? []),
  ]
  return {
    reasons: [
      `${idsOf(passes)} passed, but the code, comments and probes aside, is the same as when ${failure.id} showed the bug.`,
      tests.length > 0 && `Only the test changed, which is no fix: ${listed(tests)}.`,
      uncounted.length > 0 &&
        `Not counted, because prose, new data files and data that the app writes are no fix: ${listed(uncounted)}.`,
      `Tapline looked in ${places.join(', and in ')}.`,
    ].filter((sentence) => typeof sentence === 'string'),
    next: [
      'If the fix is somewhere else, or in a file that was not counted: tapline track <path>',
      `Otherwise the bug may be intermittent. Fix it. ${repeatLead(history)}`,
    ],
  }
}

function tryFix(history: History): string {
  const replay = replayToRepeat(history)
  if (!replay) return repeatLead(history)
  return `Try it with ${repeatCommand(replay)}. Once that passes: ${repeatCommand(history.lead)}`
}

function endingInFailure(history: History): Ruling {
  const { trials, lead, lastFailure, staleFailures } = history
  const passes = trials.filter((trial) => hasPassed(trial) && history.isSameTrigger(trial, lastFailure))
  const otherCode = (pass: Attempt): boolean =>
    history.compareCode(pass.code, lastFailure.code).relation !== 'same'
  if (resultOf(lastFailure) !== 'failed' && passes.every(otherCode)) {
    const replay = firstReplayStep(history)
    const first = passes.length > 0 ? 'Restore the fix, if it was undone. ' : 'Fix it. '
    return {
      verdict: 'REPRODUCED',
      before: lead,
      reasons: [`${lead.id} reproduced the bug, and no fix has been tried since.`],
      next: [
        replay && `Before the fix: ${replay}`,
        `${staleFailures.length > 0 ? '' : first}${tryFix(history)}`,
      ].filter((step) => step !== undefined),
    }
  }
  const before = reproductionFor(history, lastFailure)
  if (!before && !isPersons(lastFailure)) {
    return {
      verdict: 'INCONCLUSIVE',
      before: lead,
      after: lastFailure,
      reasons: [`${lastFailure.id} failed, but under another trigger than any that reproduced the bug.`],
      next: [repeatLead(history)],
    }
  }
  return {
    verdict: 'STILL_BROKEN',
    before: before ?? lead,
    after: lastFailure,
    reasons: [`${lastFailure.id} still shows the bug.`],
    next: [`Change the fix. ${tryFix(history)}`],
  }
}

/** Ranks passes. A person's beats the agent's, a pass on the final code beats an earlier one, and a flawless pass is best. */
function bestFix(history: History, changed: Attempt[]): Fix {
  const { compareCode, finalCode } = history
  const candidates = changed.some(isPersons) ? changed.filter(isPersons) : changed
  const on = (code: Attempt['code']): Attempt[] =>
    candidates.filter((pass) => compareCode(pass.code, code).relation === 'same')
  const passes = on(finalCode).length > 0 ? on(finalCode) : on(candidates.at(-1)?.code)
  const isFlawless = (pass: Attempt): boolean =>
    !flawOf(pass, changeIn(history, pass)) && !unusedChangeIn(pass, history)
  const after = passes.findLast(isFlawless) ?? (passes.at(-1) as Attempt)
  return {
    before: reproductionFor(history, after) as Attempt,
    after,
    passes,
    wider: widerChecksOf(history, after),
  }
}

function withFix(fix: Fix, history: History): Ruling {
  const { before, after, wider } = fix
  const change = changeIn(history, after)
  const ruling = (verdict: VerdictName, reasons: string[], next: string[]): Ruling => ({
    verdict,
    before,
    after,
    wider: wider.latest,
    change: change.map(({ file }) => file),
    reasons: [...accountOf(fix, history), ...reasons],
    next,
  })
  if (wider.regressions.length > 0) {
    const failed = wider.regressions.map(checkLabel).join(', ')
    const next = wider.regressions.flatMap((check) => [
      `Fix that, and run again: ${widerCommand(check)}`,
      `If ${check.id} was mistyped or does not apply: tapline withdraw ${check.id} --reason "…"`,
    ])
    return ruling('REGRESSION_DETECTED', [`The wider check ${failed} failed.`], next)
  }
  const shortfalls = shortfallsOf(fix, history)
  if (shortfalls.length > 0) {
    const reasons = shortfalls.map(([reason]) => reason)
    return ruling('FIX_UNVERIFIED', reasons, [...new Set(shortfalls.map(([, next]) => next))])
  }
  const passed = wider.latest.filter(hasPassed).map(checkLabel).join(', ')
  const ranTheFix = isPersons(after) ? [codeRunIn(after, change).why, changeRunOf(history, after).why] : []
  return ruling(
    'FIX_PROVEN',
    [
      ...ranTheFix.filter((why) => why !== undefined),
      `Its evidence is complete, and the wider check ${passed} passed.`,
    ],
    [],
  )
}

/** Sentences that say what happened, whatever the verdict is. */
function accountOf({ before, after, wider }: Fix, { sinceFailure, compareCode }: History): string[] {
  const skipped = sinceFailure.filter((trial) => resultOf(trial) === 'inconclusive')
  const { app, tests } = compareCode(before.code, after.code)
  return [
    `${before.id} reproduced the bug, the code changed, and ${after.id} passed under the same trigger.`,
    app.length > 0 && `The change: ${listed(app.map(({ file }) => file))}.`,
    tests.length > 0 && `Tests changed too: ${listed(tests)}.`,
    skipped.length > 0 && `${idsOf(skipped)} gave no result, and a pass came after.`,
    ...wider.failingBefore.map(
      ({ check, earlier }) =>
        `The wider check ${checkLabel(check)} fails, but was failing before the fix too (${earlier.id}) and prints no new failure, so it is no regression.`,
    ),
    ...wider.withdrawn.map(
      (check) => `The wider check ${checkLabel(check)} was withdrawn: ${check.withdrawn}`,
    ),
  ].filter((sentence) => typeof sentence === 'string')
}
