/** What the phone showed, and so what a replay of it is judged by. */
import type { Steps } from '../../../probes/core/replay/steps.ts'
import { TaplineError } from '../../errors.ts'
import { type Attempt, beginningOf } from '../attempt.ts'
import type { Trigger } from '../base/attempt-data.ts'
import type { Symptom } from '../base/replay-data.ts'
import type { State } from '../state.ts'
import { replaysOf } from '../triggers.ts'
import { isOldError } from '../verdict/report.ts'
import type { ReplaySource } from './base/source.ts'
import { type Observed, observe } from './observed.ts'
import { type Criterion, criterionFor, criterionOfErrors, symptomFlag } from './symptom.ts'

/**
 * Steps from before the attempt are replayed too, but not judged. If they only opened the page, the load is judged too.
 */
export function firstCountedStep({ attempt, startedAt }: ReplaySource, { steps }: Steps): number {
  const earlier = steps.filter(({ at }) => startedAt + at < beginningOf(attempt)).length
  return earlier <= 1 ? 0 : Math.min(earlier, steps.length - 1)
}

export function observePhone(source: ReplaySource, steps: Steps): Observed {
  const { lines, bodyOf, startedAt, endedAt } = source
  const stepTimes = steps.steps.map(({ at }) => startedAt + at)
  const since = stepTimes[firstCountedStep(source, steps)] ?? startedAt
  return observe(lines, bodyOf, { stepTimes, since, until: endedAt })
}

export function latestReproduction(state: State, original: Attempt, trigger: Trigger): Attempt | undefined {
  return replaysOf(state.attempts, original).findLast(
    (replay) =>
      replay.answer?.result === 'reproduced' && JSON.stringify(replay.trigger) === JSON.stringify(trigger),
  )
}

/** Uses the given symptom, or else the symptom of the last replay that had one, or else the phone's errors. */
export function chooseCriterion(
  state: State,
  original: Attempt,
  phone: Observed,
  given: Symptom | undefined,
): Criterion | undefined {
  const symptom =
    given ?? replaysOf(state.attempts, original).findLast(({ answer }) => answer?.symptom)?.answer?.symptom
  if (!symptom) {
    return criterionOfErrors(phone, (line) => isOldError(line, original, state))
  }
  const criterion = criterionFor(symptom, phone)
  const { isThere, told } = criterion.signIn(phone)
  if (isThere) return criterion
  const { id } = original
  throw new TaplineError(
    'no_such_symptom',
    `${symptomFlag(symptom)} is not what the person saw: in ${id} the phone ${told}.`,
    symptom.freezes === undefined
      ? `Take the text from \`tapline screen ${id}\`, or from the screen rows of \`tapline await ${id}\`.`
      : `Take the time from the perf rows of \`tapline await ${id}\`, less a margin for this faster computer.`,
  )
}
