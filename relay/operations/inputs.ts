import * as z from 'zod'
import { PHASE_RESULTS, type Phase } from '../../probes/core/wire.ts'

/** Schemas that parse values as people and agents type them. */

const PHASES = Object.keys(PHASE_RESULTS) as [Phase, ...Phase[]]
const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, min: 60_000, h: 3_600_000 }

export const phase = z.preprocess(
  (typed) =>
    typeof typed === 'string'
      ? typed
          .trim()
          .toLowerCase()
          .replace(/^(pre|post)[ _-]?/, '$1-')
      : typed,
  z.enum(PHASES, { error: `use ${PHASES.join(', ')}` }),
)

export function text(maxLength: number): z.ZodString {
  return z
    .string({ error: 'it is needed' })
    .trim()
    .min(1, 'it is empty')
    .max(maxLength, `it is longer than ${maxLength} characters`)
}

function numeric(error: string): z.ZodPreprocess<z.ZodNumber> {
  return z.preprocess(
    (typed) => (typeof typed === 'string' && typed.trim() ? Number(typed.trim().replace(/^#/, '')) : typed),
    z.number({ error }).min(0, error),
  )
}

export const whole = numeric('use a whole number').refine(Number.isSafeInteger, 'use a whole number')
export const port = numeric('use a port from 1 to 65535').refine(
  (value) => Number.isInteger(value) && value <= 65_535,
  'use a port from 1 to 65535',
)

/** `90s`, `2m` or `1h`. A bare number is in seconds. */
export function parseDuration(typed: string): number | undefined {
  const [, amount, unit = 's'] = /^(\d+(?:\.\d+)?) ?(ms|s|min|m|h)?$/.exec(typed.trim().toLowerCase()) ?? []
  return amount === undefined ? undefined : Number(amount) * (UNIT_MS[unit] as number)
}

/** The longest that a timer can run. */
const MAX_SECONDS = 2_000_000

export const seconds = z.preprocess(
  (typed) => (typeof typed === 'string' ? (parseDuration(typed) ?? Number.NaN) / 1000 : typed),
  z.number({ error: 'use seconds, or a time such as 90s or 2m' }).min(0).max(MAX_SECONDS),
)

/** A flag that may be repeated, or given a list with commas. */
export const names = z
  .array(text(2000))
  .max(50)
  .transform((typed) => [
    ...new Set(
      typed
        .flatMap((item) => item.split(','))
        .map((item) => item.trim())
        .filter(Boolean),
    ),
  ])
