/** The values of a call, as the page's tracer copies them. What JSON cannot hold is text in brackets, such as `[NaN]`. */
import type { Json } from '../../../probes/core/wire.ts'
import { clip, compact } from '../../plain.ts'
import { fieldsOf } from './json.ts'

export interface CallValues {
  fn: string
  /** Keyed by parameter name. Missing for a call that was only counted. */
  args?: Json | undefined
  returned?: Json | undefined
  /** Null if the call threw, but none of the app's code saw the thrown value. */
  threw?: Json | undefined
}

export const ODDITIES = ['NaN', 'Invalid Date'] as const
export type Oddity = (typeof ODDITIES)[number]

export const UNDEFINED = '[undefined]'
const BARE = /"\[(NaN|undefined|-?Infinity|Invalid Date)\]"/g
/** A placeholder for a function, an error, an element, a list's length or the like. */
const BRACKETED = /"(\[(?:\d+ (?:items|keys) in all|[A-Za-z][\w-]*(?:[ :.#](?:[^"\\]|\\.)*)?)\])"/g
/** These patterns avoid matching `NaN` inside a word or a token. */
const IN_TEXT: Record<Oddity, RegExp> = {
  NaN: /(?<![A-Za-z\d])NaN(?:px|ms|r?em|[dhms])?(?![A-Za-z\d])/,
  'Invalid Date': /Invalid Date/,
}

export function valueText(value: Json | undefined, bytes = 80): string {
  return clip(
    compact(value, bytes * 2)
      .replace(BARE, '$1')
      .replace(BRACKETED, (_quoted, inner: string) => inner.replaceAll('\\"', '"')),
    bytes,
  )
}

/** `TypeError: x is null` for an error, and any other value as it is. */
export function thrownValueText(thrown: Json | undefined, bytes = 120): string {
  const error = typeof thrown === 'string' && /^\[(\w+: .*?)\]?$/s.exec(thrown)?.[1]
  return error ? clip(error, bytes) : valueText(thrown, bytes)
}

/** A thrown value's message, as it would appear in a log of the same error. */
export function messageOf(thrown: Json | undefined): string {
  const text = typeof thrown === 'string' ? thrown : fieldsOf(thrown).message
  if (typeof text !== 'string') return ''
  return text.replace(/^\[DOMException: \w+ |^\[\w+: |…?\]?$/g, '')
}

/** `toCents("12,50")`. Each argument gets an equal share of `bytes`. */
export function invocationText({ fn, args }: CallValues, bytes = 90): string {
  if (args === undefined) return clip(fn, 60)
  const values = Object.values(fieldsOf(args))
  while (values.at(-1) === UNDEFINED) values.pop()
  const share = Math.max(16, Math.floor(bytes / Math.max(1, values.length)))
  return `${clip(fn, 60)}(${values.map((value) => valueText(value, share)).join(', ')})`
}

/** Returns undefined if the call returned no value. */
export function outcomeText({ returned, threw }: CallValues, bytes = 80): string | undefined {
  if (threw === null) return 'threw (the value was not seen)'
  if (threw !== undefined) return `threw ${thrownValueText(threw, bytes * 1.5)}`
  return returned === undefined || returned === UNDEFINED ? undefined : `→ ${valueText(returned, bytes)}`
}

/** The keys that lead to the first occurrence of `oddity`, or undefined if there is none. */
export function pathToOddity(value: Json | undefined, oddity: Oddity): string[] | undefined {
  if (typeof value === 'string') return IN_TEXT[oddity].test(value) ? [] : undefined
  if (typeof value !== 'object' || value === null) return undefined
  for (const [key, item] of Object.entries(value)) {
    const path = pathToOddity(item, oddity)
    if (path) return [key, ...path]
  }
  return undefined
}

export function holdsOddity(value: Json | undefined): boolean {
  return ODDITIES.some((oddity) => pathToOddity(value, oddity))
}
