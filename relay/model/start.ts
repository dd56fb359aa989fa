import type { Attempt } from './attempt.ts'
import type { Line } from './line.ts'

/** What a page does as it loads, before the person taps Start, is not one of their steps. */

export function foldStart(attempt: Attempt, start: { seq: number; at: number }): void {
  attempt.started = true
  if (!attempt.rules) return
  attempt.start ??= start
  attempt.beganAt ??= start.at
}

export function foldBeginning(attempt: Attempt, { kind, name, at }: Line): void {
  if (!attempt.rules) return
  if (kind === 'touch') attempt.beganAt ??= at
  if (kind === 'navigation' && name === 'load' && !attempt.start) attempt.loadedFirst = true
}

function asksForLoad({ reload, url }: Attempt): boolean {
  return !!reload || url !== undefined
}

/**
 * The tap on Start that separates a page load from the steps. Undefined with `--since`, where earlier events count too.
 */
export function startAfterLoad(attempt: Attempt): Attempt['start'] {
  return !attempt.lookback && (asksForLoad(attempt) || attempt.loadedFirst) ? attempt.start : undefined
}

/** The time from which a probe satisfies `--expect`. A page load is excluded only if the checkpoint asked for it. */
export function countsFrom(attempt: Attempt, probe: string): number {
  if (!asksForLoad(attempt) || attempt.expectAtLoad?.includes(probe)) return -Infinity
  return startAfterLoad(attempt)?.at ?? -Infinity
}

export function isStartLine({ kind, name }: Line): boolean {
  return kind === 'attempt' && name === 'started'
}
