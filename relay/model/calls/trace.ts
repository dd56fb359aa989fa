/** The batches of a call trace, joined into one tree of calls. */
import type { Json } from '../../../probes/core/wire.ts'
import { holdsOddity } from '../base/call-values.ts'
import { pageOf } from '../base/envelope.ts'
import type { Site, StoredBatch, StoredCall, StoredStall } from '../base/trace-data.ts'
import type { LineOf } from '../line.ts'
import { MANY_CALLS } from './findings.ts'
import { CLOCK_SLACK_MS } from './standing.ts'

export interface Batch {
  line: LineOf<'trace'>
  body: StoredBatch
}

export interface Call extends Omit<StoredCall, 'site' | 'parent' | 'waiting'> {
  fn: string
  site: Site
  /** The `trace` line of the call's batch. */
  line: Batch['line']
  parent?: Call | undefined
  children: Call[]
  /** Set if the call has not settled. `site` is the `await` that it has reached. */
  waiting?: { site: Site | undefined; ms: number } | undefined
  /** The errors that the call's `catch` clauses caught. */
  caught: Json[]
  /** How many more calls the same caller made to this function. They were counted, but not recorded in detail. */
  others: number
  /** This is a placeholder for calls that were only counted, so it has no values, duration or caller. */
  isCountedOnly?: boolean
  /** The function was among the busiest while the page was blocked. */
  isInStall?: boolean
}

const SLOW_MS = 50
const SLOW_ASYNC_MS = 1000

/** Identifies a function across all the batches of an attempt. */
export function functionKey({ loc, name }: Site): string {
  return `${loc.file}:${loc.line}:${loc.column} ${name}`
}

export function isSlow({ ms = 0, isAsync, isInStall }: Call): boolean {
  return !!isInStall || ms >= (isAsync ? SLOW_ASYNC_MS : SLOW_MS)
}

export function wentWrong({ threw, waiting, caught, returned }: Call): boolean {
  return threw !== undefined || !!waiting || caught.length > 0 || holdsOddity(returned)
}

/** The nearest caller comes first. */
export function callersOf(call: Call): Call[] {
  const callers: Call[] = []
  for (let caller = call.parent; caller; caller = caller.parent) callers.push(caller)
  return callers
}

/**
 * Returns every call, in order of starting.
 * A call that was unsettled takes its state from the latest batch that has it.
 */
export function joinBatches(batches: Batch[]): Call[] {
  const byId = new Map<string, Call>()
  const parentIds = new Map<Call, number | undefined>()
  const idOf = (line: Batch['line'], id: number | undefined): string => `${pageOf(line)} ${line.worker} ${id}`
  const inOrder = batches.toSorted((a, b) => a.line.seq - b.line.seq)
  const begun = inOrder.map(({ line, body }) => {
    const own: Call[] = []
    for (const { site: index, parent, waiting, ...stored } of body.calls) {
      const site = body.sites[index]
      if (!site) continue
      const known = byId.get(idOf(line, stored.id))
      const call: Call = Object.assign(known ?? { children: [], caught: [], others: 0, line }, stored, {
        fn: site.name,
        site,
        waiting: waiting && { site: body.sites[waiting.site ?? -1], ms: waiting.ms },
        isInStall: stallsOf(index, body).some(({ at, ms }) => stored.at >= at && stored.at <= at + ms),
      })
      byId.set(idOf(line, call.id), call)
      parentIds.set(call, parent)
      if (!known) own.push(call)
    }
    return own
  })

  const calls = [...byId.values()]
    .sort((a, b) => a.line.at - b.line.at || a.id - b.id)
    .sort((a, b) => a.at - b.at)
  for (const call of calls) {
    const parent = byId.get(idOf(call.line, parentIds.get(call)))
    if (!parent || parent.id >= call.id) continue
    call.parent = parent
    parent.children.push(call)
  }
  for (const { line, body } of inOrder)
    for (const { parent, error = null } of body.catches) byId.get(idOf(line, parent))?.caught.push(error)
  return [...calls, ...spreadCounts(inOrder, begun.flat())]
}

/** The stalls in which a function took much time, or was called very often. */
function stallsOf(site: number, { stalls }: StoredBatch): StoredStall[] {
  return stalls.filter(({ functions }) =>
    functions.some((one) => one.site === site && (one.ms >= SLOW_MS || one.count >= MANY_CALLS)),
  )
}

/**
 * Adds the calls that were only counted to a detailed call of the same function and batch, if all such
 * detailed calls had the same caller. Returns a placeholder for each count that could not be added.
 */
function spreadCounts(batches: Batch[], calls: Call[]): Call[] {
  const keyIn = (line: Batch['line'], site: Site): string => `${line.seq} ${functionKey(site)}`
  const described = new Map<string, Call[]>()
  for (const call of calls) {
    const key = keyIn(batchOfStart(call, batches), call.site)
    if (!described.get(key)?.push(call)) described.set(key, [call])
  }
  return batches.flatMap(({ line, body }) =>
    body.counts.flatMap(({ site: index, count }): Call | [] => {
      const site = body.sites[index]
      const own = (site && described.get(keyIn(line, site))) || []
      const rest = count - own.length
      if (!site || rest <= 0) return []
      const host = own.findLast((call) => !wentWrong(call))
      if (host && own.every(({ parent }) => parent?.fn === host.parent?.fn)) {
        host.others = rest
        return []
      }
      const isInStall = stallsOf(index, body).length > 0
      const empty = { id: 0, children: [], caught: [], isCountedOnly: true }
      return { ...empty, fn: site.name, site, line, at: line.at, others: rest - 1, isInStall }
    }),
  )
}

/** An async call is counted in the batch in which it begins, but its details come in the batch in which it settles. */
function batchOfStart({ line, at, isAsync, site }: Call, batches: Batch[]): Batch['line'] {
  if (!isAsync || at > line.at + CLOCK_SLACK_MS) return line
  const hasCounted = ({ line: other, body }: Batch): boolean =>
    other.at <= at + CLOCK_SLACK_MS &&
    other.stream === line.stream &&
    other.worker === line.worker &&
    body.counts.some(
      (one) => body.sites[one.site]?.loc.line === site.loc.line && body.sites[one.site]?.name === site.name,
    )
  return batches.findLast(hasCounted)?.line ?? line
}
