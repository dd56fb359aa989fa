/** What was on a phone's screen at a moment of an attempt. */
import type { ScreenItem } from '../../probes/core/screen-wire.ts'
import type { Json } from '../../probes/core/wire.ts'
import type { Attempt } from './attempt.ts'
import { fieldsOf } from './base/json.ts'
import * as is from './base/schema.ts'
import type { Line } from './line.ts'

export type BodyOf = (line: Line) => Json | undefined

export interface Moment {
  at: number
  device: string | undefined
}

const isState = is.object({ ms: is.number, shown: is.array(is.number) })
const isItem = (item: unknown): item is ScreenItem => is.array(is.string)(item) && item.length === 2
/** The screen is read after the paint that follows an event. */
const REACTION_MS = 50

export function momentOfAnswer({ answer, cancelledAt, tally }: Attempt): Moment {
  return { at: answer?.at ?? cancelledAt ?? Infinity, device: answer?.device ?? tally.devices[0] }
}

/** The time just after an event: when a request has ended, or when the change in a `screen` row is visible. */
export function timeAfter({
  kind,
  at,
  ms = 0,
}: {
  kind: string
  at: number
  ms?: number | undefined
}): number {
  return at + ms + (kind === 'screen' ? 0 : REACTION_MS)
}

export function momentAfter(line: Line, attempt: Attempt): Moment {
  return { device: line.device ?? momentOfAnswer(attempt).device, at: timeAfter(line) }
}

/** The `film` and `deep` lines of the page that was in the foreground at a moment. */
function pageLinesAt(deepLines: Line[], { at, device }: Moment): Line[] {
  const own = deepLines.filter(
    (line) => line.device === device && (line.kind === 'film' || line.kind === 'deep'),
  )
  const filmed = own.filter(({ kind, name }) => kind === 'film' && name !== 'asset')
  const stream = (filmed.findLast((line) => line.at <= at) ?? filmed[0])?.stream
  return own.filter((line) => line.stream === stream)
}

export interface ScreenText {
  items: ScreenItem[]
  /** When the screen began to show these items. */
  since: number
}

/** Returns undefined if the screen was not recorded at that moment. */
export function screenTextAt(deepLines: Line[], moment: Moment, bodyOf: BodyOf): ScreenText | undefined {
  const before = pageLinesAt(deepLines, moment).filter(({ at }) => at <= moment.at)
  const last = before.findLast(
    ({ kind, name }) => name === 'text' || (kind === 'deep' && (name === 'paused' || name === 'lost')),
  )
  if (last?.name !== 'text') return undefined
  return screenTextsIn([last], bodyOf).findLast(({ since }) => since <= moment.at)
}

/** Every state of the visible text that these lines hold. */
export function screenTextsIn(lines: Line[], bodyOf: BodyOf): ScreenText[] {
  return lines.flatMap((line) => {
    const { items, states } = fieldsOf(line.kind === 'film' && line.name === 'text' && bodyOf(line))
    if (!Array.isArray(items) || !Array.isArray(states)) return []
    return states.filter(isState).map(({ ms, shown }) => ({
      items: shown.map((index) => items[index]).filter(isItem),
      since: line.at + ms,
    }))
  })
}

export function itemText([role, text]: ScreenItem): string {
  if (!role) return text
  return text ? `${role} "${text}"` : role
}

/** The lines that only one of two screens has. */
export function compareScreens(a: ScreenItem[], b: ScreenItem[]): { onlyA: string[]; onlyB: string[] } {
  const only = (own: ScreenItem[], other: ScreenItem[]): string[] => {
    const others = new Set(other.map(itemText))
    return [...new Set(own.map(itemText))].filter((text) => !others.has(text))
  }
  return { onlyA: only(a, b), onlyB: only(b, a) }
}
