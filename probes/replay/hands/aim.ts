import type { Point, Target } from '../../core/replay/steps.ts'
import { canScroll, containersOf } from '../../h5/dom/scrollers.ts'

/** Returns the point to touch, in the top viewport. It scrolls first if necessary, as the person must have done. */
export function aimAt(element: Element, target: Target, share: Point | undefined): Point {
  const point = (): Point => pointIn(element, target, share)
  const { box } = target
  if (!isHitAt(element, point()) && box && box[3] > 0) {
    // Scroll the element to where it was on the phone, since a bar may be covering it here.
    const scroller = containersOf(element).find((one) => canScroll(one, 'y'))
    scroller?.scrollBy({ top: element.getBoundingClientRect().top - box[1], behavior: 'instant' })
  }
  if (!isInView(element, point()))
    element.scrollIntoView({ block: 'center', inline: 'center', behavior: 'instant' })
  return throughFrames(element, point())
}

function pointIn(element: Element, { box }: Target, share: Point | undefined): Point {
  const { left, top, width, height } = element.getBoundingClientRect()
  // Android sends a near miss to the nearest control, so the recorded point may be outside. Clamp it to the element.
  const inside = (length: number, part: number): number =>
    Math.min(Math.max(length * part, 0.5), length - 0.5)
  if (share) return [left + inside(width, share[0]), top + inside(height, share[1])]
  if (box && box[2] === 0) {
    const [x, y] = box
    const holdsPoint = x >= left && x <= left + width && y >= top && y <= top + height
    if (holdsPoint || element.localName === 'html') return [x, y]
  }
  // Use the first box, because the middle of a link that wraps over two lines may not be on the link.
  const first = element.getClientRects()[0] ?? { left, top, width, height }
  return [first.left + first.width / 2, first.top + first.height / 2]
}

function stackAt(element: Element, [x, y]: Point): Element[] {
  return (element.getRootNode() as Document).elementsFromPoint(x, y)
}

function isHitAt(element: Element, point: Point): boolean {
  return element.contains(stackAt(element, point)[0] ?? null)
}

/**
 * Whether the point is in view, even if covered. An element that takes no taps fails every hit test, so then
 * check its containers' edges.
 */
function isInView(element: Element, [x, y]: Point): boolean {
  const view = element.ownerDocument.defaultView ?? window
  if (x < 0 || y < 0 || x >= view.innerWidth || y >= view.innerHeight) return false
  const frame = view.frameElement
  if (frame && !isInView(frame, inParent(frame, [x, y]))) return false
  if (stackAt(element, [x, y]).includes(element)) return true
  return containersOf(element)
    .slice(1, -1)
    .filter((one) => canScroll(one, 'x') || canScroll(one, 'y'))
    .map((one) => one.getBoundingClientRect())
    .every(({ left, top, right, bottom }) => x >= left && x <= right && y >= top && y <= bottom)
}

function inParent(frame: Element, [x, y]: Point): Point {
  const { left, top } = frame.getBoundingClientRect()
  return [x + left + frame.clientLeft, y + top + frame.clientTop]
}

function throughFrames(element: Element, point: Point): Point {
  const frame = element.ownerDocument.defaultView?.frameElement
  if (frame) return throughFrames(frame, inParent(frame, point))
  // Touches are relative to the visual viewport, which on a page that is too wide pans within the layout viewport.
  const { offsetLeft = 0, offsetTop = 0 } = window.visualViewport ?? {}
  return [point[0] - offsetLeft, point[1] - offsetTop]
}
