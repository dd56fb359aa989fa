import { shortHash } from '../../../probes/core/text.ts'
import { clip, compact, words } from '../../plain.ts'
import { withoutIds } from './addresses.ts'
import type { Envelope } from './envelope.ts'
import { fieldsOf } from './json.ts'
import type { Finding, Step } from './kind.ts'

/** Helpers for the kinds of line that can report an error. An app may throw or log any value. */

export const ERROR_GROUP = 'error'
const STEP_BYTES = 220

export function thrownText(thrown: unknown): string {
  const { name, message, value } = fieldsOf(thrown)
  if (message === undefined) return compact(value)
  const said = typeof message === 'string' ? message : compact(message)
  return typeof name === 'string' ? `${name}: ${said}` : said
}

/** Formats a value as a console does: a string without quotes, and an error as its name and message. */
export function loggedText(value: unknown): string {
  if (typeof value === 'string') return value
  return typeof fieldsOf(value).stack === 'string' ? thrownText(value) : compact(value)
}

/** Why a model's or a tool's call failed. */
export function failureText(error: unknown): string {
  const { name, message } = fieldsOf(error)
  if (typeof message === 'string') return words(name && `${words(name)}:`, message)
  return typeof error === 'string' ? error : compact(error)
}

export function errorFinding({ name, loc }: Envelope, message: unknown): Finding {
  return { group: ERROR_GROUP, subject: shortHash(JSON.stringify([name, message, loc?.file])) }
}

export function errorStep(text: string): Step {
  return { what: withoutIds(clip(text, STEP_BYTES).replace(/\w+:\/\/[^/\s]+/g, '')) }
}
