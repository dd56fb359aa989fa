import type { Kernel } from '../../core/kernel.ts'
import type { Json } from '../../core/wire.ts'
import { definedIn } from '../../web/defined-in.ts'
import { lineageOf } from '../dom/scrollers.ts'
import { watchEffect } from './swipe-effect.ts'

/** A finger that moves less than this has tapped. */
const TAP_SLOP_PX = 10
const MAX_POINTS = 32
/** Matches the id or class of a pad on which a secret is drawn, such as an unlock pattern. */
const SECRET_PAD = /pattern.?lock|lock.?pattern|gesture.?(lock|pass|pwd)|signature|passw/i

type Point = [x: number, y: number, ms: number]

/** One finger, or the mouse, from its press to its release. */
export interface Stroke {
  isSwipe(): boolean
  /** Takes each event of the stroke, before the app does. */
  add(event: Event): void
  notePrevented(event: Event, stack: string): void
  /** Records the stroke if it was a swipe. */
  record(): void
}

/** `place` is the data of the stroke's first `touch` line. On a secret keypad it has no position. */
export function beginStroke(
  kernel: Kernel,
  press: Event,
  target: Element,
  place: Record<string, Json>,
): Stroke {
  const t = kernel.clock.now()
  const effectOf = watchEffect(target)
  const finger = (press as TouchEvent).changedTouches?.[0]?.identifier
  let points: Point[] = []
  let previous = press
  let reach = 0
  let fingers = 1
  let preventedOn: string | undefined
  let attempt: { type: string; stack: string; worked: boolean } | undefined

  /** Whether an event was prevented is known only after its dispatch, so check the previous event. */
  function checkPrevious(): void {
    if (previous.defaultPrevented && /^touch(start|move)$/.test(previous.type)) preventedOn ||= previous.type
  }

  function add(event: Event): void {
    checkPrevious()
    previous = event
    const { changedTouches, touches } = event as TouchEvent
    fingers = Math.max(fingers, touches?.length || 0)
    const point = changedTouches
      ? Array.from(changedTouches).find(({ identifier }) => identifier === finger)
      : (event as PointerEvent)
    // A cancelled pointer has no position.
    if (!point || event.type === 'pointercancel') return
    if (points.length >= MAX_POINTS) points = points.filter((_, index) => index % 2 === 0)
    const [x, y] = [Math.round(point.clientX), Math.round(point.clientY)]
    points.push([x, y, Math.round(event.timeStamp - press.timeStamp)])
    const [startX, startY] = points[0] as Point
    reach = Math.max(reach, Math.hypot(x - startX, y - startY))
  }

  function record(): void {
    if (reach <= TAP_SLOP_PX || place.x === undefined) return
    checkPrevious()
    const [x, y] = points[0] as Point
    const [endX, endY, ms] = points[points.length - 1] as Point
    const [dx, dy] = [endX - x, endY - y]
    const effect = effectOf([dx, dy])
    const isByTouch = finger !== undefined
    const data = kernel.capture(
      definedIn({
        selector: place.selector,
        label: place.label,
        pointer: isByTouch ? 'touch' : place.pointer,
        ...effect,
        // Styles such as `touch-action` stop a finger, but not a mouse.
        stoppedBy: isByTouch ? effect.stoppedBy : undefined,
        prevented: !!preventedOn,
        preventedOn,
        ignoredOn: attempt && !preventedOn ? attempt.type : undefined,
      }),
    )
    // Positions skip masking, since a coordinate that happens to equal a CVC is not a secret.
    const path = isOnSecretPad(target) ? {} : { x, y, dx, dy, points }
    const whole = definedIn({ ...(data as object), ...path, fingers: fingers > 1 ? fingers : undefined })
    const stack = attempt && attempt.worked === !!preventedOn ? attempt.stack : undefined
    kernel.emit('touch', 'swipe', whole, { t, ms, stack })
  }

  add(press)
  return {
    add,
    record,
    isSwipe: () => reach > TAP_SLOP_PX,
    notePrevented({ type, defaultPrevented }, stack) {
      if (!attempt || (defaultPrevented && !attempt.worked))
        attempt = { type, stack, worked: defaultPrevented }
    },
  }
}

export function isOnSecretPad(target: Element): boolean {
  return lineageOf(target)
    .slice(0, 4)
    .some((element) => SECRET_PAD.test(`${element.getAttribute('id')} ${element.getAttribute('class')}`))
}
