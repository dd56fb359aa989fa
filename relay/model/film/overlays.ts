/** Overlays that come from lines other than the film's: touches, the keyboard and the phone's settings. */
import { fieldsOf } from '../base/json.ts'
import type { Line } from '../line.ts'
import type { Phone } from '../phone.ts'
import type { Film, Gesture, Look } from './film.ts'

/** One press produces a pointer event, a touch event and perhaps a swipe, all within this time. */
const SAME_PRESS_MS = 40

function pointsOf(line: Line): Gesture['points'] {
  if (line.kind !== 'touch' || line.data.synthetic) return []
  const { x, y, points = [] } = line.data
  if (line.name === 'swipe') return points.map(([x = 0, y = 0, ms = 0]) => [x, y, ms])
  const isPress = line.name === 'pointerdown' || line.name === 'touchstart'
  return isPress && x !== undefined && y !== undefined ? [[x, y, 0]] : []
}

export function gesturesIn(lines: Line[]): Gesture[] {
  const gestures: Gesture[] = []
  for (const line of lines) {
    const gesture = { seq: line.seq, at: line.at, points: pointsOf(line) }
    if (gesture.points.length === 0) continue
    const last = gestures.at(-1)
    if (!last || line.at - last.at > SAME_PRESS_MS) gestures.push(gesture)
    else if (line.name === 'swipe') gestures[gestures.length - 1] = gesture
  }
  return gestures
}

export function keyboardsIn(lines: Line[]): Film['keyboards'] {
  return lines.flatMap(({ kind, name, at, data }) => {
    if (kind !== 'lifecycle') return []
    if (data?.keyboard) return { at, above: data.height }
    return data?.keyboard === false || name === 'pagehide' ? { at } : []
  })
}

export function lookOf(phone: Phone | undefined): Look {
  const { dark, reducedMotion, moreContrast, homeScreen } = fieldsOf(phone?.info.settings)
  const safeArea = phone?.info.safeArea
  return {
    dark: dark === true,
    reducedMotion: reducedMotion === true,
    moreContrast: moreContrast === true,
    homeScreen: homeScreen === true,
    touch: /iOS|iPadOS|Android|Harmony/i.test(phone?.os ?? ''),
    safeArea: Array.isArray(safeArea) ? safeArea.slice(0, 4).map((inset) => Number(inset) || 0) : [],
  }
}
