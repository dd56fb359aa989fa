import type { PathPoint, Point, Step, Target } from '../../../../probes/core/replay/steps.ts'
import { MASKED_KEY } from '../../../../probes/core/typed-secrets.ts'
import * as is from '../../base/schema.ts'
import type { LineOf } from '../../line.ts'
import { fillFlag, isWithin, notesOf, pixels, type Reading, SIGNS, targetOf } from './record.ts'

type TouchLine = LineOf<'touch'>

/** A finger or the mouse, from its press to its release. */
interface Press {
  down: TouchLine
  up?: TouchLine
  swipe?: TouchLine
  cover?: TouchLine
  isLong?: boolean
}

const TAP_SLOP_PX = 10
const LONG_PRESS_MS = 300
const LONGEST_GESTURE_MS = 30_000
/** A second tap within this time and distance is replayed at the same point, whatever element is there by then. */
const REPEAT_MS = 500
const REPEAT_PX = 30
const CLICK_FOLLOWS_MS = 700
/** Two lines that describe the same event have timestamps within this margin. */
const SAME_EVENT_MS = 60
const MAX_POINTS = 64
const PRESSED = is.object({ target: SIGNS, isSame: is.optional(is.boolean) })

/** Taps, long presses, swipes and drags. */
export function touchSteps(reading: Reading, keyTimes: number[]): Step[] {
  const notes = notesOf(reading, 'press', PRESSED)
  const keysPressed = new Map<string, number>()
  let lastTap: TouchLine | undefined

  return pressesIn(reading, keyTimes).flatMap((press): Step | [] => {
    const { down, up = down, swipe, cover } = press
    const { at, stream, data } = down
    const before = lastTap
    lastTap = undefined
    if (data.label === MASKED_KEY) return keypadTap(reading, down, keysPressed)
    if (!pixels(data.x) || !pixels(data.y)) return []
    const touched: Point = [data.x, data.y]
    const [note] = notes
      .filter((one) => one.stream === stream && Math.abs(one.at - at) <= SAME_EVENT_MS)
      .sort((a, b) => Math.abs(a.at - at) - Math.abs(b.at - at))
    const { control = data.selector, label = data.label } = cover?.data ?? {}
    const box = down.name === 'click' ? undefined : [...touched, 0, 0]
    const target = targetOf(reading, stream, note?.data.target ?? { selector: control, name: label, box })
    const mouse = (down.name !== 'touchstart' && data.pointer !== 'touch') || undefined
    const point = pointIn(target, touched)

    const path = pathOf(press)
    if (path) {
      if (swipe?.data.fingers) reading.caveats.add('A gesture with several fingers was done with one finger.')
      if (!swipe?.data.scrolled || mouse) return { do: 'swipe', at, target, path, point, mouse }
      // A scrolling swipe starts on an arbitrary element, such as a row of a feed, so target the position instead.
      const place = targetOf(reading, stream, { selector: 'html', box })
      return { do: 'swipe', at, target: place, path, scrolls: true }
    }
    if (swipe) {
      reading.caveats.add('What was drawn on a pattern lock or a signature pad is secret, and was left out.')
      return []
    }
    if (!press.isLong && (!press.up || up.name.endsWith('cancel')) && up !== down) return []
    lastTap = down
    const heldMs = Math.min(up.at - at, LONGEST_GESTURE_MS)
    const holdMs = heldMs >= LONG_PRESS_MS ? Math.round(heldMs) : undefined
    const isSame =
      note?.data.isSame ?? (before?.data.selector === data.selector && before?.data.label === data.label)
    const isRepeat =
      isSame &&
      before &&
      before.stream === stream &&
      at - before.at < REPEAT_MS &&
      distance(before, down) < REPEAT_PX
    return isRepeat ? { do: 'tapAgain', at, holdMs, mouse } : { do: 'tap', at, target, point, holdMs, mouse }
  })
}

function pressesIn({ source }: Reading, keyTimes: number[]): Press[] {
  const presses: Press[] = []
  const stalls = source.lines.filter(({ kind, name }) => kind === 'perf' && name === 'stall')
  const lines = source.lines.filter((line) => line.kind === 'touch').filter(({ data }) => !data.synthetic)
  for (const line of lines) {
    const { name, at, data } = line
    const last = presses.at(-1)
    const isPointer = name.startsWith('pointer')
    if (isPointer && (data.pointer ?? 'touch') === 'touch') continue
    if (name === 'touchstart' || name === 'pointerdown') {
      // A stylus fires both `pointerdown` and `touchstart`.
      if (last && !last.up && last.down.name !== name && at - last.down.at < SAME_EVENT_MS) last.down = line
      else if (!data.fingers) presses.push({ down: line })
    } else if (name === 'click') {
      const follows = (time: number): boolean =>
        isWithin(at, time, time + CLICK_FOLLOWS_MS) ||
        stalls.some((stall) =>
          isWithin(at - (stall.ms ?? 0), time - CLICK_FOLLOWS_MS, time + CLICK_FOLLOWS_MS),
        )
      // A click that follows no press and no key came from a screen reader.
      const isAlone = !(last && last.down.name !== 'click' && follows((last.up ?? last.down).at))
      if (isAlone && !keyTimes.some(follows) && !(last && follows(last.down.at))) presses.push({ down: line })
    } else if (name === 'swipe') {
      const press = presses.findLast(({ down }) => down.at <= at + SAME_EVENT_MS)
      if (press) press.swipe = line
    } else if (!last) continue
    else if (name === 'covered') last.cover = line
    else if (name === 'contextmenu') last.isLong = true
    else if (/(?:end|up|cancel)$/.test(name)) last.up ??= line
  }
  return presses
}

function distance({ data: a }: TouchLine, { data: b }: TouchLine): number {
  return Math.hypot(Number(a.x) - Number(b.x), Number(a.y) - Number(b.y))
}

function pathOf({ down, up, swipe }: Press): PathPoint[] | undefined {
  // An old recording has only a swipe's two end points.
  const ends = up?.name.endsWith('cancel') ? [] : [down, up ?? down]
  const points = swipe
    ? (swipe.data.points ?? [])
    : ends.map(({ at, data }) => [Number(data.x), Number(data.y), at - down.at])
  const [[x = 0, y = 0] = [], ...rest] = points.filter((point) => point.length === 3 && point.every(pixels))
  const path = rest
    .slice(0, MAX_POINTS)
    .map(
      ([toX = 0, toY = 0, ms = 0]): PathPoint => [
        toX - x,
        toY - y,
        Math.min(Math.max(ms, 0), LONGEST_GESTURE_MS),
      ],
    )
  return path.some(([dx, dy]) => Math.hypot(dx, dy) > TAP_SLOP_PX) ? path : undefined
}

function pointIn({ box }: Target, [x, y]: Point): Point | undefined {
  const [left = 0, top = 0, width = 0, height = 0] = box ?? []
  if (width <= 0 || height <= 0) return undefined
  const share = (part: number, whole: number): number => {
    // Keep enough digits to identify a pixel.
    const digits = whole > 100 ? 4 : 2
    return Number((part / whole).toFixed(digits))
  }
  return [share(x - left, width), share(y - top, height)]
}

function keypadTap(
  reading: Reading,
  { at, stream, data }: TouchLine,
  pressed: Map<string, number>,
): Step | [] {
  const { selector = '' } = data
  const index = pressed.get(selector) ?? 0
  pressed.set(selector, index + 1)
  const given = reading.fills.get(selector)
  if (given === undefined)
    reading.caveats.add(
      `The keys of a secret keypad are not recorded, so 1 was tapped. Give them with ${fillFlag(selector)}.`,
    )
  const name = given === undefined ? '1' : given[index]
  const { inFrame } = targetOf(reading, stream, {})
  return name ? { do: 'tap', at, target: { name, within: selector, inFrame } } : []
}
