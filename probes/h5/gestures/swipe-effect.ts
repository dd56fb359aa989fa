import { selectorOf } from '../dom/elements.ts'
import {
  type Axis,
  canScroll,
  containersOf,
  excessOf,
  isCutOff,
  lineageOf,
  overflowOf,
  overflowOwnerOf,
} from '../dom/scrollers.ts'

type Shift = [x: number, y: number]

export interface SwipeEffect {
  scrolled?: { selector: string; by: Shift }
  /** How far the touched element moved without scrolling, as in a carousel that a script draws. */
  moved?: Shift
  /** The style that prevented scrolling, or `end` if the container was already at its end. */
  stoppedBy?: { selector: string; rule: string }
}

/**
 * Notes positions as a finger touches down.
 * Returns a function that reports what a swipe of `[dx, dy]` has changed since.
 */
export function watchEffect(target: Element): (swipe: Shift) => SwipeEffect {
  const containers = containersOf(target)
  const offsets = containers.map(offsetOf)
  const place = placeOf(target)
  const pan = panOfViewport()

  return ([dx, dy]) => {
    for (const [index, container] of containers.entries()) {
      const by = shiftBetween(offsets[index] as Shift, offsetOf(container))
      if (by) return { scrolled: { selector: selectorOf(container), by } }
    }
    const panned = shiftBetween(pan, panOfViewport())
    if (panned) return { scrolled: { selector: 'html', by: panned } }
    if (!target.isConnected) return {}
    const moved = shiftBetween(place, placeOf(target))
    if (moved) return { moved }
    const axis = Math.abs(dx) > Math.abs(dy) ? 'x' : 'y'
    return { stoppedBy: obstacleTo(target, containers, axis, axis === 'x' ? dx : dy) }
  }
}

function offsetOf({ scrollLeft, scrollTop }: Element): Shift {
  return [scrollLeft, scrollTop]
}

function placeOf(element: Element): Shift {
  const { left, top } = element.getBoundingClientRect()
  return [left, top]
}

/** A page that is zoomed in pans without scrolling. */
function panOfViewport(): Shift {
  const { offsetLeft = 0, offsetTop = 0 } = window.visualViewport || {}
  return [offsetLeft, offsetTop]
}

function shiftBetween(from: Shift, to: Shift): Shift | undefined {
  const shift: Shift = [Math.round(to[0] - from[0]), Math.round(to[1] - from[1])]
  return shift[0] || shift[1] ? shift : undefined
}

function obstacleTo(
  target: Element,
  containers: Element[],
  axis: Axis,
  distance: number,
): SwipeEffect['stoppedBy'] {
  const scroller = containers.find((container) => canScroll(container, axis))
  // `touch-action` applies from the touched element up to the element that would scroll.
  for (const element of lineageOf(target)) {
    const action = getComputedStyle(element).touchAction
    if (!allowsPan(action, axis, distance))
      return { selector: selectorOf(element), rule: `touch-action: ${action}` }
    if (element === scroller) break
  }
  const nearest = containers.find((container) => container === scroller || isCutOff(container, axis))
  if (!nearest) return undefined
  if (nearest !== scroller) {
    const rule = `overflow-${axis}: ${overflowOf(nearest, axis)}`
    return { selector: selectorOf(overflowOwnerOf(nearest)), rule }
  }
  return isAtEnd(nearest, axis, distance) ? { selector: selectorOf(nearest), rule: 'end' } : undefined
}

function allowsPan(action: string | undefined, axis: Axis, distance: number): boolean {
  // `pan-left` and the like name the direction in which the view moves, which is opposite to the finger's.
  const [back, forward] = axis === 'x' ? ['left', 'right'] : ['up', 'down']
  const allowing = ['auto', 'manipulation', `pan-${axis}`, `pan-${distance > 0 ? back : forward}`]
  return !action || action.split(' ').some((word) => allowing.indexOf(word) >= 0)
}

function isAtEnd(scroller: Element, axis: Axis, distance: number): boolean {
  const offset = axis === 'x' ? scroller.scrollLeft : scroller.scrollTop
  // Right-to-left and reversed containers count from their other end, in negative numbers.
  const isAtFarEnd = Math.abs(offset) >= excessOf(scroller, axis) - 1
  if (offset === 0) return distance > 0
  return isAtFarEnd && offset * distance < 0
}
