/** Back, Forward, reloads and URLs that the person opened. The app's own navigations need no step, as it repeats them. */
import type { Step } from '../../../../probes/core/replay/steps.ts'
import { fieldsOf } from '../../base/json.ts'
import * as is from '../../base/schema.ts'
import type { Line } from '../../line.ts'
import { isPageLoad } from '../base/source.ts'
import { endOf, isInput, isWithin, notesOf, type Reading } from './record.ts'

interface Arrival {
  at: number
  stream: string | undefined
  how: 'push' | 'replace' | 'load' | 'reload' | 'traverse' | 'pop'
  path: string
}

/** Nobody reaches the browser's buttons this soon after a tap. */
const REFLEX_MS = 400
const LOAD_FOLLOWS_MS = 3000
const SAME_EVENT_MS = 30
/** A link to a fragment also fires `popstate`, within this time of its click. */
const LINK_MS = 150
const LINK = /(?:^| )a\b\S*$/
const HOWS: Record<string, Arrival['how']> = {
  pushState: 'push',
  replaceState: 'replace',
  popstate: 'pop',
  hashchange: 'pop',
}
const LOADS: Record<string, Arrival['how']> = { reload: 'reload', back_forward: 'traverse' }
const PAGE = is.object({ hearsLeaving: is.boolean, hasReferrer: is.boolean })

/** Drops the origin, so that a recording cannot send a replay to another host. */
export function pathOf(url = '/'): string {
  const parsed = URL.canParse(url, 'http://app') ? new URL(url, 'http://app') : undefined
  if (!parsed?.protocol.startsWith('http')) return '/'
  return parsed.pathname.replace(/^\/+/, '/') + parsed.search + parsed.hash
}

export function travelSteps(reading: Reading, done: Step[]): Step[] {
  const [first, ...arrivals] = arrivalsIn(reading)
  if (!first) return []
  const isByApp = judgeOfArrivals(reading, done)
  const steps: Step[] = []
  let entries = [first.path]
  let index = 0
  let from = first

  for (const arrival of arrivals) {
    const { at, how, path } = arrival
    const isSamePage = path === entries[index]
    const mayTraverse = how === 'traverse' || how === 'pop'
    const distance = mayTraverse ? distanceTo(path, entries, index) : undefined
    if (how !== 'push' && how !== 'replace' && !isByApp(arrival, from)) {
      if (distance) {
        const step: Step = { do: distance < 0 ? 'back' : 'forward', at }
        steps.push(...Array.from({ length: Math.abs(distance) }, () => ({ ...step })))
      } else if (isSamePage) steps.push({ do: how === 'pop' ? 'back' : 'reload', at })
      else steps.push({ do: 'open', at, path })
    }
    if (distance) index += distance
    else if (how === 'replace' || how === 'reload' || isSamePage) entries[index] = path
    else entries = [...entries.slice(0, ++index), path]
    from = arrival
  }
  return steps
}

/** The offset to the nearest history entry with this path. An earlier entry wins a tie. */
function distanceTo(path: string, entries: string[], index: number): number | undefined {
  if (entries[index] === path) return undefined
  for (let steps = 1; steps < entries.length; steps++) {
    if (entries[index - steps] === path) return -steps
    if (entries[index + steps] === path) return steps
  }
  return undefined
}

function arrivalsIn({ source, frames }: Reading): Arrival[] {
  const paths = new Map<string | undefined, string>()
  const pops = source.lines.filter(({ kind, name }) => kind === 'navigation' && HOWS[name] === 'pop')
  return source.lines.flatMap((line): Arrival | [] => {
    const { at, stream, kind, name } = line
    if (frames.has(stream) || at > source.endedAt) return []
    const current = paths.get(stream) ?? '/'
    if (kind === 'lifecycle' && name === 'restored') return { at, stream, how: 'traverse', path: current }
    if (kind === 'replay' && name === 'popstate' && !pops.some((pop) => Math.abs(pop.at - at) < REFLEX_MS))
      return { at, stream, how: 'pop', path: current }
    if (line.kind !== 'navigation') return []
    const path = pathOf(line.data.url)
    paths.set(stream, path)
    const [table, key] = name === 'load' ? [LOADS, String(fieldsOf(line.data).type)] : [HOWS, name]
    const how = Object.hasOwn(table, key) ? table[key] : undefined
    return how || name === 'load' ? { at, stream, how: how ?? 'load', path } : []
  })
}

function judgeOfArrivals(reading: Reading, done: Step[]): (arrival: Arrival, from: Arrival) => boolean {
  const { lines, attempt } = reading.source
  const pages = new Map(notesOf(reading, 'page', PAGE).map(({ stream, data }) => [stream, data]))
  const leavings = notesOf(reading, 'app leaves', is.anything)
  const inputs = done.filter(isInput).map(endOf)
  const responses = lines.flatMap((line) => (isAppsRequest(line) ? line.at + (line.ms ?? 0) : []))
  const clicks = lines.filter((line) => line.kind === 'touch').filter(({ name }) => name === 'click')
  const linkClicks = clicks.filter(({ data }) => LINK.test(data.selector ?? '')).map(({ at }) => at)
  const causes = [...inputs, ...clicks.map(({ at }) => at), ...responses]
  const askedByTapline = [
    attempt.openedAt,
    ...lines.flatMap(({ kind, name, at }) => (kind === 'look' && name === 'reload' ? at : [])),
  ]

  return ({ at, how, stream }, from) => {
    const isIn = (times: number[], since: number): boolean => times.some((time) => isWithin(time, since, at))
    // Tapline requested this load, and will not do so in a replay, so the load needs a step of its own.
    const asked = askedByTapline.findLast((time) =>
      isWithin(time, Math.max(from.at, at - LOAD_FOLLOWS_MS), at + REFLEX_MS),
    )
    if (how === 'load' && asked !== undefined && !isIn(inputs, asked)) return false

    const hasLeft = leavings.some(
      (one) => one.stream === from.stream && isWithin(one.at, from.at, at + SAME_EVENT_MS),
    )
    if (hasLeft) return true
    const left = pages.get(from.stream)
    if (how === 'pop' && left?.hearsLeaving) return isIn(linkClicks, Math.max(from.at, at - LINK_MS))
    if (how === 'pop') return isIn([...causes, from.at], at - REFLEX_MS)
    if (left?.hearsLeaving || (left && how === 'traverse')) return false
    if (how !== 'load') return isIn(causes, Math.max(from.at, requestedAt(lines, at) - REFLEX_MS))
    return pages.get(stream)?.hasReferrer ?? isIn([...causes, from.at], at - LOAD_FOLLOWS_MS)
  }
}

function isAppsRequest({ kind, name }: Line): boolean {
  return kind === 'network' && name !== 'document' && name !== 'resource'
}

/** When the page that loaded at `loadedAt` was requested. Only the proxy records that, so the fallback is `loadedAt`. */
function requestedAt(lines: Line[], loadedAt: number): number {
  const request = lines.findLast(
    (line) => line.at < loadedAt && (isPageLoad(line) || line.name === 'document'),
  )
  return request?.name === 'document' ? request.at : loadedAt
}
