import { quote, words } from '../../plain.ts'
import * as is from './schema.ts'

/** What `touch` and `input` lines share: the element, and what came of the event. */
export const GESTURE_FIELDS = {
  selector: is.optional(is.string),
  label: is.optional(is.string),
  x: is.optional(is.number),
  y: is.optional(is.number),
  prevented: is.optional(is.boolean),
  /** A script dispatched the event, and not the person. */
  synthetic: is.optional(is.boolean),
}
export type Gesture = is.ObjectOf<typeof GESTURE_FIELDS>

export function elementText({ selector, label }: Pick<Gesture, 'selector' | 'label'>): string {
  return words(selector, label !== undefined && quote(label, 60))
}

export function gestureText(name: string, data: Gesture, details: string): string {
  const { prevented, synthetic } = data
  return words(
    name,
    elementText(data),
    details,
    prevented && '(default prevented)',
    synthetic && '(sent by a script)',
  )
}

export function directionOf([dx = 0, dy = 0]: number[]): string {
  if (Math.abs(dx) > Math.abs(dy)) return dx > 0 ? 'right' : 'left'
  return dy > 0 ? 'down' : 'up'
}

/** Such as `up 300px`. */
export function movementText([dx = 0, dy = 0]: number[]): string {
  return `${directionOf([dx, dy])} ${Math.round(Math.hypot(dx, dy))}px`
}
