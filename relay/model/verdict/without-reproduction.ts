import { isPersons } from '../attempt.ts'
import { hypothesesOf, noteTexts } from '../notes.ts'
import { type Case, resultOf, trialsOf } from './history.ts'
import type { Ruling } from './ruling.ts'

/** The verdict on a case in which the bug has never been reproduced. */
export function withoutReproduction({ attempts, notes }: Case): Ruling {
  const trials = trialsOf(attempts)
  const reproduce = 'Reproduce the bug with --phase pre-fix, by tapline observe, browse or checkpoint.'
  const last = trials.at(-1)
  if (trials.some(({ phase }) => phase === 'post-fix')) {
    return {
      verdict: 'INCONCLUSIVE',
      after: last,
      reasons: ['The bug was never reproduced, so a run after a fix proves nothing.'],
      next: [`Undo the fix for a moment. ${reproduce}`],
    }
  }
  const scope = noteTexts(notes, 'nothing-found').at(-1)
  if (scope)
    return {
      verdict: 'NO_DEFECT_FOUND',
      before: last,
      reasons: [`Nothing was proven in what was inspected: ${scope}`],
      next: [],
    }
  const hypotheses = hypothesesOf(notes)
  if (
    last &&
    resultOf(last) === 'not_reproduced' &&
    last.evidence?.complete &&
    last.evidence.missing.length === 0 &&
    // If nothing was recorded, the person may have been on another page, or may not have tried at all.
    (!isPersons(last) || last.evidence.events > 0)
  ) {
    return {
      verdict: 'REJECTED',
      before: last,
      reasons: [`${last.id} ran with complete evidence, and did not show the bug.`],
      next: [`Try another hypothesis or trigger. ${reproduce}`],
    }
  }
  const tried = last ? `${last.id} gave no usable result.` : 'No attempt has tried to reproduce the bug.'
  const rejected = hypotheses.length > 0 && hypotheses.every(({ state }) => state === 'rejected')
  return {
    verdict: 'INCONCLUSIVE',
    before: last,
    reasons: rejected
      ? [tried, 'Every hypothesis is noted as rejected, but a note is no evidence.']
      : [tried],
    next: [reproduce],
  }
}
