import { cardWords } from '../../../probes/core/card-text.ts'
import type { Result } from '../../../probes/core/wire.ts'
import type { Reason } from '../../model/base/attempt-data.ts'

const CARD = cardWords('en')
const TONES: Record<string, string> = {
  ...Object.fromEntries(
    ['live', 'ok', 'passed', 'captured', 'connected', 'ready', 'confirmed', 'FIX_PROVEN'].map((word) => [
      word,
      'good',
    ]),
  ),
  ...Object.fromEntries(
    ['error', 'failed', 'reproduced', 'unreadable', 'STILL_BROKEN', 'REGRESSION_DETECTED', 'REPRODUCED'].map(
      (word) => [word, 'bad'],
    ),
  ),
  ...Object.fromEntries(
    [
      'interrupted',
      'disconnected',
      'pending',
      'starting',
      'reconnecting',
      'unverified',
      'background',
      'FIX_UNVERIFIED',
    ].map((word) => [word, 'warn']),
  ),
}

export const REASONS: Record<Reason, string> = {
  gap: 'events were lost',
  paused: 'recording was paused',
  not_flushed: 'a phone had not sent everything',
  address_changed: 'the address changed',
}

export function toneOf(word: string): string {
  return TONES[word] ?? 'plain'
}

/** `FIX_PROVEN` as "Fix proven". */
export function sentence(word: string): string {
  if (word === 'ok') return 'OK'
  return word.charAt(0).toUpperCase() + word.slice(1).toLowerCase().replaceAll('_', ' ')
}

/** What the phone's button says. */
export function resultLabel(result: string): string {
  return CARD[result as Result] ?? sentence(result)
}

export function count(amount: number, noun: string): string {
  return `${amount.toLocaleString('en')} ${noun}${amount === 1 ? '' : 's'}`
}

/** The time of a row, and of the film beside it. */
export function offsetText(ms: number): string {
  return `${ms < 0 ? '−' : '+'}${(Math.abs(ms) / 1000).toFixed(3)}`
}

export function dateText(iso: string): string {
  const date = new Date(iso)
  const isToday = date.toDateString() === new Date().toDateString()
  return date.toLocaleString(undefined, {
    ...(isToday ? {} : { month: 'short', day: 'numeric' }),
    hour: 'numeric',
    minute: '2-digit',
  })
}
