/** Compares the calls of two attempts. An edit moves lines, so a function is identified by its file and name. */
import type { Json } from '../../../probes/core/wire.ts'
import type { CallValues } from '../base/call-values.ts'
import type { Loc } from '../base/envelope.ts'
import { type Call, functionKey } from './trace.ts'

export interface PlacedCall extends CallValues {
  loc: Loc
}

export interface FunctionCount {
  fn: string
  loc: Loc
  count: number
}

export interface CallsDifference {
  /** The earliest call whose recorded outcome differs, as it was on each side. */
  first?: [PlacedCall, PlacedCall] | undefined
  /** The functions that ran on only one side. A side's list is empty if the other side's trace is incomplete. */
  only: [FunctionCount[], FunctionCount[]]
  /** `holes`: a trace lacks some calls. `long`: a trace is very long, and only its start was compared. */
  limit?: 'holes' | 'long' | undefined
}

export interface TracedSide {
  calls: Call[]
  isWhole: boolean
  /** `calls` holds only the first calls of the trace. */
  isCut?: boolean | undefined
}

/** Further differences to ignore when the two runs were on different devices. */
export interface Allowance {
  /** Removes the app's own address from a value's text. `key` is the value's property name, or empty at the top level. */
  withoutAddress(text: string, key?: string): string
  /** Whether two results may be the same value. Each is given as JSON, with the address removed. */
  isSameResult(a: string, b: string): boolean
}

/** Ids, times and masks. An amount such as 1250 must still count. */
const VOLATILE =
  /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|\b[\da-f]{16,}\b|\d{10,}(?:\.\d+)?|\d{4}-\d\d-\d\dT[\d:.]+Z?|\b\d\d?:\d\d:\d\d\b|\[masked[^\]]*\]|\[hidden\]/gi
const VOLATILE_KEY = /^(?:_?id|key|uu?id|nonce|ts|now|time(?:stamp)?|elapsed)$|[a-z](?:Id|ID|_id|At|_at)$/
const MAKES_VOLATILE = /random|uu?id|nanoid|nonce|timestamp|(?:^|\.)now$|[a-z](?:Id|ID|Now)$/
/** Matches a random number or a clock reading. A rounding error has a long run of 0s or 9s, and does not match. */
const NOISY_FRACTION = /^-?\d+\.(?!\d*(?:0000|9999))\d{10,}$/

/** A value as JSON, with the parts that vary between runs replaced by `*`. */
export function lasting(value: Json | undefined, allowance?: Allowance): string | undefined {
  return JSON.stringify(value, (key, item) => {
    if (typeof item !== 'string' && typeof item !== 'number') return item
    const text = String(item)
    if (VOLATILE_KEY.test(key) || NOISY_FRACTION.test(text)) return '*'
    const steady = (allowance?.withoutAddress(text, key) ?? text).replace(VOLATILE, '*')
    return steady === text ? item : steady
  })
}

function nameKey({ site, fn }: Call): string {
  return `${site.loc.file} ${fn}`
}

function outcomeOf({ returned, threw }: Call, allowance?: Allowance): string | undefined {
  return threw === undefined ? lasting(returned, allowance) : 'threw'
}

/** Keys each call by `keyOf` and by its position among the calls with the same key. */
function numbered(calls: Call[], keyOf: (call: Call) => string): Map<string, Call> {
  const counts = new Map<string, number>()
  return new Map(
    calls.map((call) => {
      const key = keyOf(call)
      counts.set(key, (counts.get(key) ?? 0) + 1)
      return [`${counts.get(key)} ${key}`, call]
    }),
  )
}

function counterparts(a: Call[], b: Call[], keyOf: (call: Call) => string): Map<Call, Call | undefined> {
  const others = numbered(b, keyOf)
  return new Map([...numbered(a, keyOf)].map(([key, call]) => [call, others.get(key)]))
}

function countsOf(calls: Call[]): Map<string, FunctionCount> {
  const counts = new Map<string, FunctionCount>()
  for (const call of calls) {
    const count = (counts.get(nameKey(call))?.count ?? 0) + 1 + call.others
    counts.set(nameKey(call), { fn: call.fn, loc: call.site.loc, count })
  }
  return counts
}

export function compareCalls(a: TracedSide, b: TracedSide): CallsDifference {
  const counts = [countsOf(a.calls), countsOf(b.calls)] as const
  const onlyIn = (own: 0 | 1, other: TracedSide): FunctionCount[] =>
    other.isWhole ? [...counts[own]].flatMap(([key, one]) => (counts[1 - own]?.has(key) ? [] : one)) : []
  const ranAsOften = (call: Call): boolean =>
    counts[0].get(nameKey(call))?.count === counts[1].get(nameKey(call))?.count
  return {
    first: firstToDiffer(a.calls, b.calls, ranAsOften),
    only: [onlyIn(0, b), onlyIn(1, a)],
    limit: limitOf(a, b),
  }
}

function limitOf(a: TracedSide, b: TracedSide): CallsDifference['limit'] {
  if (a.isCut || b.isCut) return 'long'
  return a.isWhole && b.isWhole ? undefined : 'holes'
}

function isComparable(call: Call): boolean {
  return call.end !== undefined && !MAKES_VOLATILE.test(call.fn)
}

/** Callbacks in one file share a name, and are told apart by their callers. */
function placeKey(call: Call): string {
  return `${nameKey(call)} ${call.fn.includes(' ') ? call.parent?.fn : ''}`
}

function invocationKey(call: Call): string {
  return `${placeKey(call)} ${lasting(call.args)}`
}

function placed({ fn, site, args, returned, threw }: Call): PlacedCall {
  return { fn, loc: site.loc, args, returned, threw }
}

function inOrderOfEnding(calls: Call[]): Call[] {
  return calls.toSorted((x, y) => x.line.seq - y.line.seq || (x.end ?? 0) - (y.end ?? 0))
}

/**
 * Finds the first call to end in `a` with a result that the same arguments never gave in `b`. Returns that
 * call, and a call in `b` with those arguments.
 */
export function firstWithOtherResult(a: Call[], b: Call[], allowance: Allowance): [Call, Call] | undefined {
  // Callbacks in one function may share a name, so their position is part of the key.
  // Those that an edit moved are not compared.
  const keyOf = (call: Call): string =>
    `${invocationKey(call)} ${call.fn.includes(' ') && functionKey(call.site)}`
  const resultOf = (call: Call): string => outcomeOf(call, allowance) ?? ''
  const others = new Map<string, { first: Call; results: Set<string> }>()
  for (const call of b.filter(isComparable)) {
    const alike = others.get(keyOf(call)) ?? { first: call, results: new Set() }
    alike.results.add(resultOf(call))
    others.set(keyOf(call), alike)
  }
  for (const call of inOrderOfEnding(a.filter(isComparable))) {
    const alike = others.get(keyOf(call))
    const result = resultOf(call)
    if (!alike || alike.results.has(result)) continue
    if (![...alike.results].some((other) => allowance.isSameResult(result, other))) return [call, alike.first]
  }
  return undefined
}

function firstToDiffer(a: Call[], b: Call[], ranAsOften: (call: Call) => boolean): CallsDifference['first'] {
  const [before, after] = [a.filter(isComparable), b.filter(isComparable)]
  const byArguments = counterparts(before, after, invocationKey)
  const byTurn = counterparts(before, after, placeKey)
  for (const call of inOrderOfEnding(before)) {
    const other = byArguments.get(call) ?? (ranAsOften(call) ? byTurn.get(call) : undefined)
    if (other && outcomeOf(call) !== outcomeOf(other)) return [placed(call), placed(other)]
  }
  return undefined
}
