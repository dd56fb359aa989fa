import { elementsAt, selectorOf } from '../dom/elements.ts'
import { containersOf, lineageOf, overflowOf, pageScroller } from '../dom/scrollers.ts'
import { drawsNothing, fadedBy } from '../dom/transparency.ts'
import { visibleArea } from '../dom/visible-area.ts'

type Box = { x: number; y: number; width: number; height: number }

export function boxOf(element: Element): Box {
  const { left, top, width, height } = element.getBoundingClientRect()
  return { x: Math.round(left), y: Math.round(top), width: Math.round(width), height: Math.round(height) }
}

/** Whether a person can see the element, and if not, why. */
export function visibilityOf(element: Element): { visibility: string; coveredBy?: string } {
  const box = boxOf(element)
  const style = getComputedStyle(element)
  if (!box.width || !box.height || style.visibility !== 'visible' || fadedBy(element))
    return { visibility: 'hidden' }
  const part = partInView(element)
  if (!part) return { visibility: 'offscreen' }
  const topmost = topmostAt(part)
  if (topmost && !element.contains(topmost) && !topmost.contains(element)) {
    return { visibility: 'covered', coveredBy: selectorOf(topmost) }
  }
  return { visibility: part.width < box.width - 1 || part.height < box.height - 1 ? 'clipped' : 'visible' }
}

/** The part of the element that is not clipped by the viewport or by its containers. */
export function partInView(element: Element): Box | undefined {
  const box = boxOf(element)
  const { left, top, width, height } = visibleArea()
  const across = [box, { x: left, width }]
  const down = [box, { y: top, height }]
  for (const holder of holdersOf(element)) {
    if (overflowOf(holder, 'x') !== 'visible') across.push(boxOf(holder))
    if (overflowOf(holder, 'y') !== 'visible') down.push(boxOf(holder))
  }
  const x = Math.max(...across.map((span) => span.x))
  const y = Math.max(...down.map((span) => span.y))
  const right = Math.min(...across.map((span) => span.x + span.width))
  const bottom = Math.min(...down.map((span) => span.y + span.height))
  return right > x && bottom > y ? { x, y, width: right - x, height: bottom - y } : undefined
}

/** The ancestors that can clip the element, apart from the page. A positioned element escapes some of its ancestors. */
function holdersOf(element: Element): Element[] {
  let { position } = getComputedStyle(element)
  return containersOf(element).filter((container) => {
    if (container === element || container === pageScroller() || position === 'fixed') return false
    const style = getComputedStyle(container)
    if (position === 'absolute' && style.position === 'static') return false
    position = style.position
    return !/^(inline|contents)$/.test(style.display)
  })
}

function topmostAt({ x, y, width, height }: Box): Element | undefined {
  return elementsAt(x + width / 2, y + height / 2)[0]
}

interface Presence {
  /** Whether a tap at the element's centre reaches it. Undefined if the element is out of view. */
  takesTaps?: boolean
  /** Why the element cannot be seen, although it takes up space on the screen. */
  transparent?: string
  hiddenBy?: string
  coverIsInvisible?: boolean
}

/** Whether the element can be seen, and whether it can be tapped. The two may differ. */
export function presenceOf(element: Element): Presence {
  const hiddenBy = reasonHidden(element)
  if (hiddenBy) return { hiddenBy, takesTaps: false }
  const presence: Presence = {}
  const faded = fadedBy(element)
  if (faded) presence.transparent = `opacity: ${getComputedStyle(faded).opacity}${onAncestor(faded, element)}`
  else if (isEmpty(element)) presence.transparent = 'it draws nothing'
  const part = partInView(element)
  const topmost = part && topmostAt(part)
  if (!topmost) return presence
  presence.takesTaps = element.contains(topmost)
  const isCover = !presence.takesTaps && !topmost.contains(element)
  if (isCover && (fadedBy(topmost) || drawsNothing(topmost))) presence.coverIsInvisible = true
  return presence
}

function isEmpty(element: Element): boolean {
  return !element.shadowRoot && drawsNothing(element) && Array.from(element.children).every(isEmpty)
}

function reasonHidden(element: Element): string | undefined {
  const lineage = lineageOf(element)
  const undisplayed = lineage.find((node) => getComputedStyle(node).display === 'none')
  if (undisplayed) return `display: none${onAncestor(undisplayed, element)}`
  const { visibility } = getComputedStyle(element)
  if (visibility !== 'visible') return `visibility: ${visibility}`
  const { width, height } = boxOf(element)
  return width && height ? undefined : 'it has no size'
}

function onAncestor(owner: Element, element: Element): string {
  return owner === element ? '' : ` on ${selectorOf(owner)}`
}
