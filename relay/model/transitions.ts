import { PHASE_RESULTS, type Phase, type Result } from '../../probes/core/wire.ts'
import type { Attempt } from './attempt.ts'
import type { Reason } from './base/attempt-data.ts'
import type { Draft } from './line.ts'
import type { State } from './state.ts'
import { evidenceOf } from './tally.ts'

/** Helpers for opening, answering and closing an attempt. */

export function nextAttemptId(state: State): string {
  return `a${Number(state.attempts.at(-1)?.id.slice(1) ?? 0) + 1}`
}

export function resultsOf(attempt: { phase: Phase; trigger: { type: string } }): Result[] {
  const always: Result[] =
    attempt.trigger.type === 'checkpoint' ? ['inconclusive', 'autopilot'] : ['inconclusive']
  return [...PHASE_RESULTS[attempt.phase], ...always]
}

export function closedLine(
  attempt: Attempt,
  reasons: Reason[],
  seen: Pick<Attempt, 'proxy' | 'loaded' | 'blockedMs'> = {},
): Draft {
  const { result, via } = attempt.answer ?? {}
  const data = { result, via, evidence: evidenceOf(attempt, reasons), ...seen }
  return { kind: 'attempt', name: 'closed', attempt: attempt.id, data }
}
