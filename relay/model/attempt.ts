import { TaplineError } from '../errors.ts'
import type { Answer, AttemptSpec, CodeState, Evidence, Tally } from './base/attempt-data.ts'
import type { Loaded } from './base/loaded-data.ts'
import { isEvidence, type Line } from './line.ts'
import type { Phone } from './phone.ts'

export interface Attempt extends AttemptSpec {
  id: string
  /** Stays `pending` after the answer, until the events that preceded the answer have arrived. */
  state: 'pending' | 'answered' | 'cancelled'
  openedSeq: number
  openedAt: number
  seen?: boolean
  started?: boolean
  /** When the person first tapped Start or touched the app. */
  beganAt?: number
  /** The first tap on Start. */
  start?: { seq: number; at: number }
  /** A page was loaded before any tap on Start. */
  loadedFirst?: boolean
  /** What each command that may be the app's server recorded during this attempt, keyed by the command's attempt id. */
  servers?: Record<string, ServerEvidence>
  /** For each expected probe that fired in one of the agent's attempts instead, that attempt's id. Keyed by `probeKey`. */
  firedUnder?: Record<string, string>
  /** The relay's address changed during the attempt, so a phone could not deliver its unsent events. */
  stranded?: boolean
  code?: CodeState
  answer?: Answer & { at: number; device?: string }
  /** Why this wider check no longer counts. */
  withdrawn?: string
  cancelledAt?: number
  closedSeq?: number
  evidence?: Evidence
  /** Describes any changes that the proxy made to the app which could have affected the answer. */
  proxy?: string
  /** Which copies of the app's files the answering phone had, when its pages came through the proxy. */
  loaded?: Loaded
  /** For how long a page had been blocked when the attempt closed. */
  blockedMs?: number | undefined
  /** The phone that took part, as it was when the attempt closed. */
  phone?: Phone
  /** The attempt was opened in a session that keeps no deep record. */
  light?: boolean
  /** The relay was following the server's output. */
  hasServerOutput?: boolean
  deep?: DeepOfAttempt
  tally: Tally
}

/** The delivery progress of an attempt's deep record, once a person has allowed the phone to send it. */
export interface DeepOfAttempt {
  /** The devices that have not yet sent all of their deep record. */
  awaited: string[]
  /** The line at which the last device finished sending. */
  sentSeq?: number
  /** Set if events were dropped. The record is complete only from this time on. */
  wholeFrom?: number
  /** How many pages took part, but closed before they could save their deep record. */
  missingPages?: number
  /** The missing pages are launches of a mini program. */
  isOfLaunches?: boolean
}

interface ServerEvidence {
  tally: Tally
  /** The `seq` ranges of the server's lines that count for the checkpoint. */
  spans: { first: number; last: number }[]
  isInterrupted: boolean
}

interface WithAttempts {
  attempts: Attempt[]
}

export function isPersons({ trigger }: AttemptSpec): boolean {
  return trigger.type === 'checkpoint' || trigger.type === 'report'
}

/** When the attempt's evidence begins, which may be before the attempt was opened. */
export function beginningOf({ lookback, openedAt }: Attempt): number {
  return lookback?.since ?? openedAt
}

function isOpen(attempt: Attempt): boolean {
  return attempt.state === 'pending' && !attempt.answer
}

export function openCheckpoint(state: WithAttempts): Attempt | undefined {
  const latest = latestCheckpoint(state)
  return latest && isOpen(latest) ? latest : undefined
}

export function latestCheckpoint(state: WithAttempts): Attempt | undefined {
  return state.attempts.findLast((attempt) => attempt.trigger.type === 'checkpoint')
}

export function runningAgentAttempts(state: WithAttempts): Attempt[] {
  return state.attempts.filter((attempt) => isOpen(attempt) && !isPersons(attempt))
}

/** The id of the checkpoint that was open at some time between `from` and `to`. */
export function checkpointDuring(state: WithAttempts, from: number, to: number): string | undefined {
  return state.attempts.findLast(
    (attempt) =>
      attempt.trigger.type === 'checkpoint' &&
      to >= (attempt.lookback?.since ?? attempt.openedAt) &&
      from <= (attempt.answer?.at ?? attempt.cancelledAt ?? Infinity),
  )?.id
}

/** The id of the checkpoint or report that covers a moment. */
export function personsAttemptAt(state: WithAttempts, at: number): string | undefined {
  const covers = ({ lookback, openedAt, answer, cancelledAt }: Attempt): boolean =>
    at >= (lookback?.since ?? openedAt) && at <= (answer?.at ?? cancelledAt ?? Infinity)
  return state.attempts.findLast((attempt) => isPersons(attempt) && covers(attempt))?.id
}

/** The attempt that a line from this computer belongs to, when its sender names none. */
export function localAttempt(state: WithAttempts): string | undefined {
  const running = runningAgentAttempts(state)
  const checkpoint = openCheckpoint(state)
  // While a command runs, the line goes to that command. A checkpoint gets it only if the command turns out to be a server.
  if (checkpoint) return (running.at(-1) ?? checkpoint).id
  return running.length === 1 ? running[0]?.id : undefined
}

export function isEvidenceOf(attempt: Attempt, line: Line): boolean {
  if (!isEvidence(line)) return false
  const isOwn = line.seq > attempt.openedSeq && line.attempt === attempt.id
  return isOwn || borrows(attempt, line, isEnclosure(line))
}

/**
 * Whether a line counts for an attempt without carrying its id. That is true of lines in the attempt's
 * lookback period, and of lines from its servers.
 */
export function borrows(
  { lookback, openedSeq, openedAt, answer, servers }: Omit<Attempt, 'tally'>,
  { seq, at, attempt = '' }: Pick<Line, 'seq' | 'at' | 'attempt'>,
  isEnclosed: boolean,
): boolean {
  if (seq > openedSeq) {
    const spans = (answer && servers?.[attempt]?.spans) || []
    return at >= openedAt && spans.some(({ first, last }) => seq >= first && seq <= last)
  }
  if (!lookback || isEnclosed || lookback.except?.includes(attempt)) return false
  return seq >= lookback.fromSeq && at >= lookback.since
}

/** Whether a line is a screenshot that the person attached to an answer. Such a line never counts for a later attempt. */
export function isEnclosure(line: Line): boolean {
  return line.kind === 'look' && !!line.attempt && line.data.drawn === false
}

export function findAttempt(state: WithAttempts, id: string | undefined): Attempt | undefined {
  return state.attempts.findLast((attempt) => attempt.id === id)
}

/** Takes an id as people type it: `a1`, `A1` or `1`. */
export function requireAttempt(state: WithAttempts, typed: string): Attempt {
  const attempt = findAttempt(
    state,
    typed
      .trim()
      .toLowerCase()
      .replace(/^(?=\d)/, 'a'),
  )
  if (attempt) return attempt
  const last = state.attempts.at(-1)?.id
  throw new TaplineError(
    'unknown_attempt',
    `This session has no attempt ${JSON.stringify(typed)}.`,
    last
      ? `Its attempts are ${last === 'a1' ? 'only a1' : `a1 to ${last}`}.`
      : 'Open one with `tapline checkpoint`.',
  )
}
