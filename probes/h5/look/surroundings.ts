import { INDICATOR_TAG, selectorOf } from '../dom/elements.ts'
import { canScroll, containersOf, excessOf, isCutOff, overflowOf, overflowOwnerOf } from '../dom/scrollers.ts'
import { layoutViewport } from '../dom/visible-area.ts'
import { partInView } from './visibility.ts'

const AXES = ['x', 'y'] as const
const SIDES = ['top', 'right', 'bottom', 'left'] as const

/**
 * Describes the nearest container whose content overflows, which may be the element itself. A container that
 * scrolls is preferred to one that clips.
 */
export function scrollerOf(element: Element): object | undefined {
  const containers = containersOf(element)
  const scroller = containers.find((container) => AXES.some((axis) => canScroll(container, axis)))
  const container = scroller || containers.find((other) => AXES.some((axis) => isCutOff(other, axis)))
  if (!container) return undefined
  return {
    selector: selectorOf(scroller || overflowOwnerOf(container)),
    scrolls: !!scroller,
    overflow: AXES.map((axis) => overflowOf(container, axis)),
    at: [Math.round(container.scrollLeft), Math.round(container.scrollTop)],
    range: AXES.map((axis) => excessOf(container, axis)),
  }
}

/** How many pixels of the element lie under the notch, the home bar or a rounded side. */
export function safeAreaOverlap(element: Element): Record<string, number> | undefined {
  const box = partInView(element)
  if (!box) return undefined
  const [width, height] = layoutViewport()
  const insets = measureInsets()
  const across = (from: number, to: number): number => Math.min(box.x + box.width, to) - Math.max(box.x, from)
  const down = (from: number, to: number): number => Math.min(box.y + box.height, to) - Math.max(box.y, from)
  const depths = {
    top: down(0, insets.top),
    right: across(width - insets.right, width),
    bottom: down(height - insets.bottom, height),
    left: across(0, insets.left),
  }
  const overlap: Record<string, number> = {}
  for (const side of SIDES) if (depths[side] >= 1) overlap[side] = Math.round(depths[side])
  return Object.keys(overlap).length > 0 ? overlap : undefined
}

/**
 * Measures the safe-area insets, which change when the phone rotates. The gauge goes in the badge, hidden from the app.
 */
function measureInsets(): Record<(typeof SIDES)[number], number> {
  const gauge = document.createElement('div')
  gauge.style.cssText = `position:fixed;visibility:hidden;padding:${SIDES.map((side) => `env(safe-area-inset-${side})`).join(' ')}`
  const parent = document.querySelector(INDICATOR_TAG)?.shadowRoot || document.documentElement
  const style = getComputedStyle(parent.appendChild(gauge))
  const [top = 0, right = 0, bottom = 0, left = 0] = SIDES.map(
    (side) => parseFloat(style.getPropertyValue(`padding-${side}`)) || 0,
  )
  gauge.remove()
  return { top, right, bottom, left }
}
