/** Lays out calls as the rows of a tree. Calls to one function from one caller are merged into a single row. */
import type { Json } from '../../../probes/core/wire.ts'
import { type CallValues, thrownValueText, valueText } from '../base/call-values.ts'
import type { Loc } from '../base/envelope.ts'
import { fieldsOf } from '../base/json.ts'
import type { Cause, Causes } from './causes.ts'
import { type CausedCall, sectionsOf } from './sections.ts'
import { type Call, callersOf, functionKey, isSlow, wentWrong } from './trace.ts'

export interface CallRow extends CallValues {
  loc: Loc
  /** How many calls the row stands for. The values shown are those of the first call. */
  count: number
  /** The other calls had different values, or were only counted. */
  varies?: boolean | undefined
  /** The total duration of the calls that were timed. An async call lasts until it settles. */
  ms?: number | undefined
  /** Some of the calls were not timed. */
  isPartlyTimed?: boolean | undefined
  /** The arguments were read when the call ended, so the call may have changed them. */
  isLate?: boolean | undefined
  /** Set if the call had not settled. `loc` is the `await` that it had reached. */
  waiting?: { ms: number; loc?: Loc | undefined } | undefined
  caught?: Json[] | undefined
  /** The call threw, caught an error, returned `NaN` or an invalid date, did not settle or was slow. */
  standsOut?: boolean | undefined
  /** With `grep`: this call returned the value, which was in neither its arguments nor the described calls within it. */
  isSource?: boolean | undefined
  /** The row's depth below its heading. Its parent is the nearest row above with a depth that is one less. */
  depth: number
  /** Set if a filter hid the call's callers. Holds their names, nearest first. */
  callers?: string[] | undefined
  after: Pick<Cause, 'text' | 'seq'>
}

export interface CallFilter {
  fn?: string | undefined
  file?: string | undefined
  grep?: string | undefined
  slow?: boolean | undefined
}

/** Calls of one function that a row stands for. */
export type Folded = [Call, ...Call[]]

/** Up to this many calls with different values get a row each. */
const DISTINCT = { unfiltered: 3, filtered: 50 }
const MAX_DEPTH = 40
const MAX_CALLERS = 4

export function isFiltering({ fn, file, grep, slow }: CallFilter): boolean {
  return !!(fn || file || grep || slow)
}

function leavesOf(value: Json | undefined): string[] {
  if (value === undefined) return []
  return typeof value === 'object' && value !== null
    ? Object.values(value).flatMap(leavesOf)
    : [String(value)]
}

/** A number matches only whole, so that 899 finds neither 1899 nor 0.899. */
function createSearch(grep: string): (value: Json | undefined) => boolean {
  const escaped = grep.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')
  const isNumber = /^-?\d+(?:\.\d+)?$/.test(grep)
  const pattern = new RegExp(isNumber ? String.raw`(?<!\d\.?)${escaped}(?!\d|\.\d*[1-9])` : escaped, 'i')
  // Text that was copied from a printed row includes keys and quotes, so also match the printed form.
  const isPrinted = /[:"{[]/.test(grep)
  return (value) =>
    leavesOf(value).some((leaf) => !/^\[\d+ \w+ in all\]$/.test(leaf) && pattern.test(leaf)) ||
    (isPrinted && value !== undefined && pattern.test(valueText(value, 4000)))
}

function nameMatcher(typed: string, calls: Call[]): (name: string) => boolean {
  const wanted = typed.toLowerCase().replace(/\(\)$/, '')
  const isExact = (name: string): boolean => `.${name.toLowerCase()}`.endsWith(`.${wanted}`)
  return calls.some(({ fn }) => isExact(fn)) ? isExact : (name) => name.toLowerCase().includes(wanted)
}

export function matcherOf({ fn, file, grep, slow }: CallFilter, calls: Call[]): (call: Call) => boolean {
  const isNamed = fn === undefined ? undefined : nameMatcher(fn, calls)
  const path = file?.replaceAll('\\', '/').replace(/^\.\//, '').toLowerCase()
  const holds = grep === undefined ? undefined : createSearch(grep)
  return (call) =>
    (isNamed?.(call.fn) ?? true) &&
    (path === undefined || call.site.loc.file.toLowerCase().includes(path)) &&
    (!slow || isSlow(call)) &&
    (!holds || [call.args, call.returned, call.threw, call.caught].some(holds))
}

/** Each row comes with the calls that it stands for. */
export function* foldedRows(
  calls: Call[],
  { causeOf, turnStarts }: Omit<Causes, 'causeAt'>,
  filter: CallFilter = {},
): Generator<[CallRow, Folded]> {
  const all = new Set(calls)
  const kept = new Set(calls.filter(matcherOf(filter, calls)))
  const holds = filter.grep === undefined ? undefined : createSearch(filter.grep)
  const distinct = filter.fn || filter.grep ? DISTINCT.filtered : DISTINCT.unfiltered
  const below = new Map<Call, Call[]>()
  const outermost: CausedCall[] = []
  for (const call of kept) {
    const callers = call.parent && kept.has(call.parent) ? [call.parent] : callersOf(call)
    const above = callers.find((caller) => kept.has(caller))
    if (!above) {
      const root = callers.findLast((caller) => all.has(caller)) ?? call
      outermost.push({ call, root, cause: causeOf(callers.at(-1) ?? call) })
    } else if (!below.get(above)?.push(call)) below.set(above, [call])
  }

  function* rowsOf(siblings: Call[], depth: number, after: Cause): Generator<[CallRow, Folded]> {
    // Calls that were only counted are not known to have had the value.
    for (const group of fold(siblings, distinct, !holds)) {
      const [first] = group
      const isCutOff = first.parent && !kept.has(first.parent)
      const callers = isCutOff ? callersOf(first).slice(0, MAX_CALLERS) : undefined
      const isSource = (holds && gives(first, holds)) || undefined
      yield [
        { ...rowOf(group, !holds), isSource, depth, callers: callers?.map(({ fn }) => fn), after },
        group,
      ]
      const children = group.flatMap((call) => below.get(call) ?? [])
      if (depth < MAX_DEPTH) yield* rowsOf(children, depth + 1, after)
    }
  }
  for (const { cause, calls: own } of sectionsOf(outermost, turnStarts))
    yield* rowsOf(own, 0, { text: cause.text, seq: cause.seq })
}

function gives(call: Call, holds: (value: Json | undefined) => boolean): boolean {
  const isFromWithin = ({ children }: Call): boolean =>
    children.some((child) => holds(child.returned) || isFromWithin(child))
  return holds(call.returned) && !holds(call.args) && !isFromWithin(call)
}

function valuesKey({ args, returned, threw, waiting, caught }: Call): string {
  return JSON.stringify([args, returned, threw, !!waiting, caught])
}

function groupBy(calls: Call[], keyOf: (call: Call) => string): Folded[] {
  const groups = new Map<string, Folded>()
  for (const call of calls) if (!groups.get(keyOf(call))?.push(call)) groups.set(keyOf(call), [call])
  return [...groups.values()]
}

/** Groups sibling calls into rows. A call that went wrong is never merged with an ordinary call. */
function fold(siblings: Call[], distinct: number, countsOthers: boolean): Folded[] {
  const places = new Map(siblings.map((call, index) => [call, index]))
  const outcomeKey = (call: Call): string =>
    wentWrong(call) ? `wrong ${call.threw ? thrownValueText(call.threw, 20) : ''}` : ''
  return groupBy(siblings, (call) => `${functionKey(call.site)} ${outcomeKey(call)}`)
    .flatMap((ofFunction) => {
      const byValues = groupBy(ofFunction, valuesKey)
      const isHot = countsOthers && ofFunction.some(({ others }) => others > 0)
      return byValues.length > distinct || isHot ? [ofFunction] : byValues
    })
    .sort(([a], [b]) => (places.get(a) as number) - (places.get(b) as number))
}

export function countOf(calls: Call[], countsOthers = true): number {
  return calls.reduce((sum, { others }) => sum + 1 + (countsOthers ? others : 0), 0)
}

export function rowOf(group: Folded, countsOthers = true): Omit<CallRow, 'depth' | 'after'> {
  const [first] = group
  const { fn, site, args, returned, threw, isLate, waiting, caught } = first
  const count = countOf(group, countsOthers)
  const times = group.flatMap(({ ms }) => ms ?? [])
  const varies = count > group.length || group.some((call) => valuesKey(call) !== valuesKey(first))
  return {
    fn,
    loc: site.loc,
    args,
    returned,
    threw,
    ms: times.length > 0 ? Math.round(times.reduce((sum, ms) => sum + ms) * 10) / 10 : undefined,
    count,
    varies: (varies && !first.isCountedOnly) || undefined,
    isPartlyTimed: (times.length > 0 && times.length < count) || undefined,
    isLate: (isLate && Object.keys(fieldsOf(args)).length > 0) || undefined,
    waiting: waiting && { ms: waiting.ms, loc: waiting.site?.loc },
    caught: caught.length > 0 ? caught.slice(0, 3) : undefined,
    standsOut: wentWrong(first) || group.some(isSlow) || undefined,
  }
}
