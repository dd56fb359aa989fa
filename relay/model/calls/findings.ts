/** Finds suspicious calls in one batch of the trace. `standing.ts` then checks each finding against the other evidence. */
import { BY_PERSON } from '../../../probes/core/calls-wire.ts'
import type { Json } from '../../../probes/core/wire.ts'
import { messageOf, thrownValueText } from '../base/call-values.ts'
import type { Located } from '../base/envelope.ts'
import { fieldsOf } from '../base/json.ts'
import type { Site, StoredBatch, StoredCall, StoredCatch, StoredStall } from '../base/trace-data.ts'
import type { BusyFunction, CallFinding } from '../kinds/call.ts'
import { type KnownSources, type OddSource, oddSourcesIn } from './odd-values.ts'

export type Found = CallFinding & Located & { at: number; ms?: number }

/** What is remembered of a page from one batch to the next. */
export interface PageSoFar {
  /** The page counts as loading until this time, or until the person's first action. */
  loadingUntil: number
  oddSources: KnownSources
}

const LOADING_MS = 5000
const SHORTEST_WAIT_MS = 50
const MOST_OF_A_KIND = 5
const BUSY = { slow: 3, frequent: 2 }
export const MANY_CALLS = 100

/** Errors that are not failures, such as a request that the app cancelled, or a promise thrown to suspend a render. */
const NO_FAILURE = /AbortError|Cancell?ed(?:Error)?\b|^\[Promise\]|NEXT_(?:REDIRECT|NOT_FOUND)/
const ASKS_WHETHER = /(?:^|\.)_?(?:is|has|can|supports?|detect)[A-Z]|(?:Supported|Available)$/
const LACKS_FEATURE = /^ReferenceError|is not a constructor|not supported|NotSupportedError|SecurityError/
const PARSED_NOTHING = /end of JSON input|Unexpected EOF|unexpected end of data|"undefined" is not valid JSON/
const TELLS =
  /(?:\b(?:set[A-Z]\w*|show\w*|toast[\w.]*|alert|notify\w*|report\w*|capture\w*|dispatch|commit|emit|on[A-Z]\w*|callback)\(|\.(?:value|textContent|innerText|innerHTML|error\w*) *=(?!=))[^;]*?/
const WAITS_BY_DESIGN = /\b(?:sleep|delay|wait|pause|setTimeout|requestAnimationFrame|requestIdleCallback)\(/
const ENDLESS_LOOP = /\bwhile *\(|\bdo *\{|\bfor *(?:await|\( *;)/
const POLLS = /(?:^|\.)(?:sleep|delay|wait)$|[pP]oll/

export function newPage(startedAt: number): PageSoFar {
  return { loadingUntil: startedAt + LOADING_MS, oddSources: new Map() }
}

export function findingsIn(batch: StoredBatch, page: PageSoFar): Found[] {
  for (const { event = '', at } of batch.calls)
    if (BY_PERSON.test(event)) page.loadingUntil = Math.min(page.loadingUntil, at)
  const callsById = new Map(batch.calls.map((call) => [call.id, call]))
  const reading = { ...batch, page, parentOf: ({ parent }: StoredCall) => callsById.get(parent ?? -1) }
  const kinds = [
    swallowedErrors(reading),
    oddSourcesIn(batch, page.oddSources).map((source) => oddValue(source, reading)),
    unsettledCalls(reading),
    batch.stalls.flatMap((stall) => busyStretch(stall, reading) ?? []),
  ]
  const found = kinds.flatMap((kind) => kind.slice(0, MOST_OF_A_KIND))
  for (const { at, data } of found) data.atLoad = at < page.loadingUntil || undefined
  return found
}

interface Reading extends StoredBatch {
  page: PageSoFar
  parentOf(call: StoredCall): StoredCall | undefined
}

function placed({ loc, code }: Site): Located {
  return { loc, code }
}

function sourceOf({ code }: Site): string {
  return code?.lines.join('\n') ?? ''
}

function swallowedErrors({ catches, calls, sites, page }: Reading): Found[] {
  const firsts = new Map<string, StoredCatch>()
  for (const one of catches) {
    const key = `${one.site} ${messageOf(one.error).replace(/\d+|".*"|'.*'/g, '')}`
    if (!firsts.has(key)) firsts.set(key, one)
  }
  return [...firsts.values()].flatMap(({ id, parent, site: index, at, error }): Found | [] => {
    const site = sites[index] as Site
    const text = thrownValueText(error, 300)
    const isLoading = at < page.loadingUntil
    const around = sites[calls.find((call) => call.id === parent)?.site ?? index] as Site
    // Apps often learn that nothing is stored by failing to parse it.
    const foundNothing = PARSED_NOTHING.test(text) && (isLoading || sourceOf(around).includes('getItem('))
    const isProbing = ASKS_WHETHER.test(site.name) || foundNothing || (isLoading && LACKS_FEATURE.test(text))
    if (site.mayRethrow || NO_FAILURE.test(text) || isProbing || tellsOfError(site)) return []
    if (calls.some((call) => call.id > id && call.parent === parent && quotes(call, error))) return []
    const thrower = throwerOf(calls, id, text)
    const { name: fn, loc } = sites[thrower?.site ?? index] as Site
    const thrownBy = thrower && { fn, loc, args: thrower.args, isLate: thrower.isLate }
    const data = { id: thrower?.id ?? parent, fn: site.name, endLine: site.endLine, error, thrownBy }
    return { name: 'swallowed', at, data, ...placed(site) }
  })
}

/** Whether the `catch` clause passes its error to something that shows or reports it. */
function tellsOfError(site: Site): boolean {
  const source = sourceOf(site)
  const [opening = '', name] = /catch *\( *(?:async *)?(?:function *)?\(? *(\w+)/.exec(source) ?? []
  const body = source.slice(source.indexOf(opening) + opening.length)
  return !!name && new RegExp(String.raw`${TELLS.source}\b${name}\b`).test(body)
}

/** The app built a string from the error's message, which suggests that it displayed the error. */
function quotes({ args }: StoredCall, error: Json | undefined): boolean {
  const message = messageOf(error)
  const texts = Object.values(fieldsOf(args)).filter((value) => typeof value === 'string')
  return !!message && texts.some((text) => !text.startsWith('[') && text.includes(message))
}

/** The innermost of the calls that this error passed through just before it was caught. */
function throwerOf(calls: StoredCall[], caughtAtStep: number, error: string): StoredCall | undefined {
  const unwound = calls.filter(
    ({ threw, end = Infinity }) => end < caughtAtStep && threw && thrownValueText(threw, 300) === error,
  )
  let thrower = unwound.at(-1)
  for (const call of unwound.toReversed()) if (call.parent === thrower?.id) thrower = call
  return thrower
}

function oddValue({ call, oddity, isArgument, path, isFirst }: OddSource, reading: Reading): Found {
  const { id, at, args, isLate, returned } = call
  const site = reading.sites[call.site] as Site
  const data = {
    id,
    fn: site.name,
    args,
    isLate,
    oddity,
    returned: isArgument ? undefined : returned,
    path: path.join('.'),
    isFirst: isFirst || undefined,
    caller: reading.sites[reading.parentOf(call)?.site ?? -1]?.name,
  }
  return { name: 'odd', at, data, ...placed(site) }
}

function unsettledCalls({ calls, sites, parentOf }: Reading): Found[] {
  const waiting = calls.filter((call) => call.waiting)
  const outer = new Set(waiting.flatMap((call) => [...callersOf(call, parentOf)]))
  const isIdling = (call: StoredCall): boolean => {
    const site = sites[call.site] as Site
    const { code, loc } = sites[call.waiting?.site ?? -1] ?? site
    const line = code?.lines[loc.line - code.firstLine] ?? ''
    return POLLS.test(site.name) || ENDLESS_LOOP.test(sourceOf(site)) || WAITS_BY_DESIGN.test(line)
  }
  return waiting.flatMap((call): Found | [] => {
    const { id, args, isLate, waiting: { site: awaitSite = -1, ms, since } = { ms: 0, since: 0 } } = call
    if (outer.has(call) || ms < SHORTEST_WAIT_MS) return []
    if ([call, ...callersOf(call, parentOf)].some((one) => one.waiting && isIdling(one))) return []
    const site = sites[call.site] as Site
    const data = { id, fn: site.name, args, isLate, waitedMs: Math.round(ms) }
    return { name: 'unsettled', at: since, data, ...placed(sites[awaitSite] ?? site) }
  })
}

function* callersOf(call: StoredCall, parentOf: Reading['parentOf']): Generator<StoredCall> {
  for (let caller = parentOf(call); caller; caller = parentOf(caller)) yield caller
}

/** Names the functions that kept the page busy. The innermost function that took most of the time comes first. */
function busyStretch({ at, ms, functions }: StoredStall, { sites }: Reading): Found | undefined {
  const slow = functions
    .filter((one) => one.ms >= ms / 3)
    // Sort innermost first. If two functions took equally long, the one that was entered later is the inner one.
    .reverse()
    .sort((a, b) => a.ms - b.ms)
    .slice(0, BUSY.slow)
  const frequent = functions
    .filter((one) => !slow.includes(one) && one.count >= MANY_CALLS)
    .sort((a, b) => b.count - a.count)
    .slice(0, BUSY.frequent)
  const chosen = [...slow, ...frequent]
  const [first] = chosen
  if (!first) return undefined
  const named = chosen.map(({ site, count, timed, ms: spent }): BusyFunction => {
    const { name: fn, loc } = sites[site] as Site
    // Each level of a recursion is timed with the levels inside it, so the sum may exceed the stall.
    return { fn, loc, count, timed, ms: Math.round(Math.min(spent, ms)) }
  })
  return {
    name: 'busy',
    at,
    ms: Math.round(ms),
    data: { functions: named },
    ...placed(sites[first.site] as Site),
  }
}
