import { elementText, movementText } from '../model/base/gestures.ts'
import { clickOf, type Gesture, gesturesIn, isHeld, releaseOf, type TouchLine } from '../model/gestures.ts'
import { isOrdinary } from '../model/kinds/perf.ts'
import { coverText, EFFECT_FOLLOWS_MS } from '../model/kinds/touch.ts'
import type { Line } from '../model/line.ts'
import { clip, duration, words } from '../plain.ts'
import { summariseLine } from './event.ts'

/** One row that replaces several lines. */
export interface GestureRow {
  /** The line that gives the row its number, time, rank and source location. */
  line: Line
  summary: string
  parts: Line[]
}

const TAP_SLOP_PX = 10
const SUMMARY_BYTES = 260
const EFFECT_KINDS = new Set(['probe', 'error', 'network', 'api', 'console', 'navigation'])

/** Maps each line of a gesture to its row. A line that is not in the map is shown by itself. */
export function gestureRows(timeline: Line[]): Map<Line, GestureRow> {
  const handled = linesWithEffects(timeline)
  const rows = gesturesIn(timeline).flatMap((gesture) => rowsOf(gesture, handled))
  return new Map(rows.flatMap((row) => row.parts.map((part) => [part, row] as const)))
}

/** The touch events to which the app reacted immediately. */
function linesWithEffects(timeline: Line[]): Set<Line> {
  const handled = new Set<Line>()
  let event: Line | undefined
  for (const line of timeline) {
    if (line.kind === 'touch' && !['swipe', 'covered', 'prevented'].includes(line.name)) event = line
    const isEffect = EFFECT_KINDS.has(line.kind) && line.device === event?.device
    if (event && isEffect && line.at - event.at <= EFFECT_FOLLOWS_MS) handled.add(event)
  }
  return handled
}

function rowsOf(gesture: Gesture, handled: Set<Line>): GestureRow[] {
  const { parts, swipe, covered, prevented, paint, echoes } = gesture
  const [first] = parts as [TouchLine]
  const all = [...parts, swipe ?? [], covered ?? [], ...prevented, paint ?? [], ...echoes].flat()
  const row = (line: Line, summary: string, lines = all): GestureRow => ({
    line: { ...line, loc: line.loc ?? prevented.find(({ loc }) => loc)?.loc },
    summary: clip(summary, SUMMARY_BYTES),
    parts: lines,
  })

  const travel = travelOf(gesture)
  if (swipe || travel) {
    const summary = swipe ? summariseLine(swipe) : oldSwipeText(gesture, travel as number[])
    // A click at the end of a swipe is a surprise, so it keeps its own row.
    const click = clickOf(gesture)
    return [
      row(
        swipe ?? first,
        summary,
        all.filter((line) => line !== click),
      ),
    ]
  }
  const acting = parts.filter((part) => handled.has(part))
  // One tap that the app acted on twice is shown event by event, each before what it caused.
  if (acting.length > 1) {
    const quiet = parts.filter((part) => !handled.has(part) && !part.data.prevented)
    return acting.map((part, index) => ({
      line: part,
      summary: summariseLine(part),
      parts: index === 0 ? [part, ...quiet] : [part],
    }))
  }
  if (parts.length === 1) return []
  const line = covered ? { ...covered, seq: first.seq, at: first.at } : first
  return [row(line, tapText(gesture, acting[0]))]
}

/** How far the finger went, for a swipe that the probe did not describe. */
function travelOf(gesture: Gesture): number[] | undefined {
  const from = gesture.parts[0]?.data
  const to = releaseOf(gesture)?.data
  const travel = [Number(to?.x) - Number(from?.x), Number(to?.y) - Number(from?.y)]
  return Math.hypot(...travel) > TAP_SLOP_PX && !clickOf(gesture) ? travel : undefined
}

function oldSwipeText(gesture: Gesture, travel: number[]): string {
  const [{ data }] = gesture.parts as [TouchLine]
  return words(`swipe ${movementText(travel)} on ${elementText(data)}`, inBrackets([preventedText(gesture)]))
}

function tapText(gesture: Gesture, acting: TouchLine | undefined): string {
  const { parts, covered, paint } = gesture
  const [{ data }] = parts as [TouchLine]
  const fingers = Math.max(...parts.map((part) => part.data.fingers ?? 1))
  const notes = [
    fingers > 1 && `${fingers} fingers`,
    acting && acting !== clickOf(gesture) && `handled on ${acting.name}`,
    preventedText(gesture),
    endingText(gesture),
    paint && !isOrdinary(paint) && `next paint after ${duration(paint.ms ?? 0)}`,
  ]
  return words(verbOf(gesture), covered ? coverText(covered.data) : elementText(data), inBrackets(notes))
}

function verbOf(gesture: Gesture): string {
  if (gesture.parts[0]?.data.pointer === 'mouse') return isHeld(gesture) ? 'right-click' : 'click'
  return isHeld(gesture) ? 'long press' : 'tap'
}

function preventedText({ parts }: Gesture): string | false {
  const names = parts.filter(({ data }) => data.prevented).map(({ name }) => name)
  return names.length > 0 && `${[...new Set(names)].join(' and ')} prevented`
}

/** Returns false for a tap that ended normally, in a click on the same element. */
function endingText(gesture: Gesture): string | false {
  const [{ data: pressed }] = gesture.parts as [TouchLine]
  const click = clickOf(gesture)
  if (click) {
    const isSame = click.data.sameElement ?? click.data.selector === pressed.selector
    return !isSame && `the click went to another element, ${elementText(click.data)}`
  }
  // A mini program records only the events that the app listens to.
  const isOfMiniProgram = pressed.prevented === undefined
  if (isOfMiniProgram || isHeld(gesture)) return false
  const isCancelled = gesture.parts.some(({ name }) => name.endsWith('cancel'))
  if (isCancelled) return 'cancelled by the browser, so no click followed'
  return releaseOf(gesture) ? 'no click followed' : 'no release was seen'
}

function inBrackets(notes: (string | false | undefined)[]): string {
  const present = notes.filter(Boolean)
  return present.length > 0 ? `(${present.join('; ')})` : ''
}
