import type { Line, LineOf } from './line.ts'

export type TouchLine = LineOf<'touch'>

/** The lines that one press of a finger or of the mouse gave rise to. */
export interface Gesture {
  /** The gesture's events, as the app received them. */
  parts: TouchLine[]
  /** The probe's summary of those events. Mini programs and older probes send none. */
  swipe?: TouchLine
  covered?: TouchLine
  prevented: TouchLine[]
  paint?: LineOf<'perf'>
  /** Lines that add nothing: scrolling that the swipe already describes, and the click that a label passes to its field. */
  echoes: Line[]
}

const PRESSES = new Set(['pointerdown', 'touchstart'])
const RELEASES = new Set(['pointerup', 'touchend', 'touchcancel'])
const CLICKS = new Set(['click', 'tap'])
const HOLDS = new Set(['contextmenu', 'longpress', 'longtap'])
/** A busy page may delay the click by this much. A later click is assumed to come from the keyboard. */
const CLICK_FOLLOWS_MS = 1000
const FLING_MS = 3000

export const clickOf = ({ parts }: Gesture): TouchLine | undefined =>
  parts.find(({ name }) => CLICKS.has(name))
export const isHeld = ({ parts }: Gesture): boolean => parts.some(({ name }) => HOLDS.has(name))
export const releaseOf = ({ parts }: Gesture): TouchLine | undefined =>
  parts.findLast(({ name }) => RELEASES.has(name))

/** Groups a timeline's `touch` lines into gestures. A line that fits no gesture, such as a second click, is left out. */
export function gesturesIn(timeline: Line[]): Gesture[] {
  const gestures: Gesture[] = []
  const latest = new Map<string, Gesture>()
  for (const line of timeline) {
    const page = `${line.device}/${line.stream}`
    const open = latest.get(page)
    if (line.kind === 'touch' && beginsGesture(line, open)) {
      const gesture = { parts: [line], prevented: [], echoes: [] }
      gestures.push(gesture)
      latest.set(page, gesture)
    } else if (open) join(open, line)
  }
  return gestures
}

function beginsGesture({ name, data }: TouchLine, open: Gesture | undefined): boolean {
  if (!PRESSES.has(name) || data.synthetic) return false
  if (!open || releaseOf(open) || clickOf(open)) return true
  // A second finger joins the first. Its `pointerdown` does not say which finger it is, but its `touchstart` does.
  if (name === 'touchstart') return !data.fingers && open.parts.some((part) => part.name === name)
  return !open.parts.some((part) => part.name === 'touchstart')
}

function join(gesture: Gesture, line: Line): void {
  if (line.kind === 'touch') joinTouch(gesture, line)
  else if (line.kind === 'perf' && line.name === 'paint') gesture.paint ??= line
  else if (line.kind === 'input' && line.name === 'scroll') {
    const { swipe } = gesture
    const isOfSwipe = swipe && line.at - swipe.at < (swipe.ms ?? 0) + FLING_MS
    if (isOfSwipe && swipe.data.scrolled?.selector === line.data.selector) gesture.echoes.push(line)
  }
}

function joinTouch(gesture: Gesture, line: TouchLine): void {
  const { name, data, at } = line
  if (data.synthetic || name === 'dblclick') return
  if (name === 'swipe' || name === 'covered') gesture[name] ??= line
  else if (name === 'prevented') {
    if (gesture.parts.at(-1)?.name === data.event) gesture.prevented.push(line)
  } else if (!CLICKS.has(name)) {
    if (!clickOf(gesture)) gesture.parts.push(line)
  } else {
    const click = clickOf(gesture)
    const release = releaseOf(gesture)
    const isByPointer = !!data.pointer || at - (release?.at ?? at) < CLICK_FOLLOWS_MS
    if (!click && isByPointer) gesture.parts.push(line)
    else if (click && isLabel(click) && !isLabel(line) && at - click.at < CLICK_FOLLOWS_MS)
      gesture.echoes.push(line)
  }
}

function isLabel({ data: { selector = '' } }: TouchLine): boolean {
  return /(?:^| )label(?![\w-])\S*$/.test(selector)
}
