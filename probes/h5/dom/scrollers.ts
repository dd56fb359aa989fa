export type Axis = 'x' | 'y'

/** The element and its ancestors, innermost first, across slots and shadow roots. */
export function lineageOf(element: Element): Element[] {
  const parent =
    element.assignedSlot || element.parentElement || (element.parentNode as ShadowRoot | null)?.host
  return parent instanceof Element ? [element, ...lineageOf(parent)] : [element]
}

export function pageScroller(): Element {
  return document.scrollingElement || document.documentElement
}

/** The elements that could scroll this one, innermost first. The page's scroller replaces both `<html>` and `<body>`. */
export function containersOf(element: Element): Element[] {
  const root = document.documentElement
  const isOfPage = (node: Element): boolean => node === root || node === pageOverflowOwner()
  return [...lineageOf(element).filter((node) => !isOfPage(node)), pageScroller()]
}

/** The page takes its `overflow` from `<body>`, unless `<html>` sets its own. */
function pageOverflowOwner(): Element {
  const root = document.documentElement
  return (getComputedStyle(root).overflow === 'visible' && document.body) || root
}

/** The element whose style says whether `container` scrolls. */
export function overflowOwnerOf(container: Element): Element {
  return container === pageScroller() ? pageOverflowOwner() : container
}

export function overflowOf(container: Element, axis: Axis): string {
  const overflow = getComputedStyle(overflowOwnerOf(container)).getPropertyValue(`overflow-${axis}`)
  return overflow === 'visible' && container === pageScroller() ? 'auto' : overflow
}

/** How many pixels of the container's content overflow it. */
export function excessOf(container: Element, axis: Axis): number {
  const { scrollWidth, clientWidth, scrollHeight, clientHeight } = container
  const excess = axis === 'x' ? scrollWidth - clientWidth : scrollHeight - clientHeight
  // Both sizes are rounded, so ignore a difference of one pixel.
  return excess > 1 ? excess : 0
}

export function canScroll(container: Element, axis: Axis): boolean {
  return excessOf(container, axis) > 0 && /auto|scroll|overlay/.test(overflowOf(container, axis))
}

/** Whether the container's content overflows, and its style stops a finger from scrolling to the rest. */
export function isCutOff(container: Element, axis: Axis): boolean {
  return excessOf(container, axis) > 0 && /hidden|clip/.test(overflowOf(container, axis))
}
