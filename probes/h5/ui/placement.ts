import type { KeyValueStore } from '../../core/platform.ts'
import { parseJson } from '../../core/text.ts'
import { CONTROLS, elementsAt } from '../dom/elements.ts'
import { visibleArea } from '../dom/visible-area.ts'

const MARGIN_PX = 12
const DODGE_STEP_PX = 24
const DRAG_START_PX = 8
/** Anything taller is a page or a sheet rather than a bar, and the badge cannot move clear of it. */
const MAX_BAR_PX = 160
const SAFE_AREA = 'env(safe-area-inset-bottom)'
const POSITION_KEY = 'tapline:badge'

export interface Placement {
  update(): void
  /** Makes the badge draggable. It may be called again. */
  listenForDrags(): void
  /** Whether the touch that just ended moved the badge, in which case it was not a tap. */
  wasDragged(): boolean
}

/** Keeps the indicator within sight, and off the app's controls. */
export function placeIndicator(
  host: HTMLElement,
  badge: HTMLElement,
  panel: HTMLElement,
  storage: KeyValueStore,
): Placement {
  /** Where the person has dragged the badge, as distances from the bottom right corner. */
  let chosen = parseJson<{ right: number; bottom: number }>(storage.read(POSITION_KEY))
  let offset = { right: 0, bottom: 0 }
  let drag: { x: number; y: number; from: typeof offset } | undefined
  let isDragged = false
  const safeArea = window.CSS?.supports('bottom', SAFE_AREA) ? SAFE_AREA : '0px'

  /** For each property, the last value that was set, followed by the browser's serialisation of that value. */
  const written: Record<string, string> = {}

  function set(name: string, value: string): void {
    // Writing a style can force a layout, even if the value is unchanged.
    if (written[name] === value + host.style.getPropertyValue(name)) return
    host.style.setProperty(name, value, 'important')
    written[name] = value + host.style.getPropertyValue(name)
  }

  function dodge(): number {
    const box = badge.getBoundingClientRect()
    const covers = (lift: number): boolean =>
      [box.left, (box.left + box.right) / 2, box.right].some((x) =>
        [box.top - 4, (box.top + box.bottom) / 2, box.bottom + 4].some((y) => {
          const below = elementsAt(x, y + offset.bottom - lift)[0]
          return !!below && isInTheWay(below)
        }),
      )
    for (let lift = 0; lift < visibleArea().height * 0.7; lift += DODGE_STEP_PX)
      if (!covers(lift)) return lift
    return 0
  }

  function update(): void {
    const layout = layoutViewportOf(host)
    const {
      offsetLeft = 0,
      offsetTop = 0,
      width = innerWidth,
      height = innerHeight,
      scale = 1,
    } = window.visualViewport || {}
    const isOpen = panel.style.display !== 'none'
    if (isOpen) offset = { right: 0, bottom: 0 }
    else offset = chosen || { right: 0, bottom: dodge() }
    // The keyboard and zooming shrink the visual viewport. What lies outside it cannot be seen.
    const right =
      Math.max(0, layout.width - width - offsetLeft) + Math.min(offset.right, Math.max(0, width - 120))
    const bottom =
      Math.max(0, layout.height - height - offsetTop) + Math.min(offset.bottom, Math.max(0, height - 80))
    set('right', `${right + MARGIN_PX / scale}px`)
    set('bottom', `calc(${bottom + MARGIN_PX / scale}px + ${safeArea})`)
    set('transform', `scale(${1 / scale})`)
    panel.style.width = `${Math.min(360, width * scale - 2 * MARGIN_PX)}px`
    panel.style.maxHeight = `${height * scale - 90}px`
  }

  function listenForDrags(): void {
    badge.onpointerdown = ({ clientX, clientY, pointerId }) => {
      drag = { x: clientX, y: clientY, from: offset }
      isDragged = false
      badge.setPointerCapture(pointerId)
    }
    badge.onpointermove = ({ clientX, clientY }) => {
      if (!drag) return
      const left = drag.x - clientX
      const up = drag.y - clientY
      isDragged ||= Math.hypot(left, up) > DRAG_START_PX
      if (!isDragged) return
      chosen = { right: Math.max(0, drag.from.right + left), bottom: Math.max(0, drag.from.bottom + up) }
      update()
    }
    badge.onpointerup = badge.onpointercancel = () => {
      drag = undefined
      if (isDragged) storage.write(POSITION_KEY, JSON.stringify(chosen))
    }
  }

  return { update, listenForDrags, wasDragged: () => isDragged }
}

function isInTheWay(element: Element): boolean {
  if (element.closest(CONTROLS) || getComputedStyle(element).cursor === 'pointer') return true
  // A `<div>` with a listener cannot be recognised, but one inside a bar is most likely a tab.
  for (let node: Element | null = element; node; node = node.parentElement) if (isBar(node)) return true
  return false
}

function isBar(element: Element): boolean {
  const { height, bottom } = element.getBoundingClientRect()
  if (height > MAX_BAR_PX) return false
  if (/fixed|sticky/.test(getComputedStyle(element).position)) return true
  // In an app that scrolls an inner pane, the bottom bar may not be fixed or sticky.
  const view = visibleArea()
  return element.children.length > 1 && Math.abs(view.top + view.height - bottom) < 1
}

/** The size of what `position: fixed` is measured against. On iOS `innerWidth` is not that, but the visual viewport (WebKit bug 174362). */
function layoutViewportOf(fixed: HTMLElement): { width: number; height: number } {
  const style = getComputedStyle(fixed)
  const sum = (...lengths: string[]): number =>
    lengths.reduce((total, length) => total + (parseFloat(length) || 0), 0)
  return {
    width: sum(style.left, style.width, style.right),
    height: sum(style.top, style.height, style.bottom),
  }
}
