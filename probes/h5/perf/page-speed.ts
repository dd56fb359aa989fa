import type { Kernel, ProbeModule } from '../../core/kernel.ts'
import { throttle } from '../../core/throttle.ts'
import { definedIn } from '../../web/defined-in.ts'
import { INDICATOR_TAG, selectorOf } from '../dom/elements.ts'
import { listen } from '../dom/rewrites.ts'

/** Layout shifts within this time are reported as one, since they look like one movement. */
const SHIFT_WINDOW_MS = 500
const SMALLEST_SHIFT = 0.01

interface LayoutShift extends PerformanceEntry {
  value: number
  hadRecentInput: boolean
  sources?: { node: Node | null; previousRect: DOMRect; currentRect: DOMRect }[]
}

/** Records how long the page took to load and, if the browser reports them, layout shifts. */
export const pageSpeedModule: ProbeModule = {
  records: ['perf'],
  start(kernel) {
    if (window !== top) return
    recordLoad(kernel)
    if ('LayoutShift' in window) observeShifts(kernel)
  },
}

function recordLoad(kernel: Kernel): void {
  let isRecorded = false
  const record = kernel.guard(() => {
    // `performance.timing` is deprecated, but its successor is missing before iOS 15.
    const { navigationStart, responseStart, domContentLoadedEventEnd, loadEventEnd } = performance.timing
    if (isRecorded || !loadEventEnd) return
    isRecorded = true
    const [paint] = performance.getEntriesByName?.('first-contentful-paint') || []
    const data = {
      firstByteMs: responseStart - navigationStart,
      firstPaintMs: paint && Math.round(paint.startTime),
      domReadyMs: domContentLoadedEventEnd - navigationStart,
      loadedMs: loadEventEnd - navigationStart,
    }
    kernel.emit('perf', 'loaded', definedIn(data), { t: loadEventEnd, ms: 0 })
  })
  record()
  listen(kernel, window, 'pageshow', () => kernel.clock.after(0, record))
}

function observeShifts(kernel: Kernel): void {
  let shifts: LayoutShift[] = []
  const recordSoon = throttle(kernel, SHIFT_WINDOW_MS, () => {
    const all = shifts
    shifts = []
    const score = all.reduce((sum, { value }) => sum + value, 0)
    const largest = all.reduce((most, shift) => (shift.value > most.value ? shift : most))
    const source = largest.sources?.find(({ node }) => isOfApp(node))
    if (score < SMALLEST_SHIFT || !source) return
    const { node, previousRect: from, currentRect: to } = source
    const data = {
      score: Math.round(score * 1000) / 1000,
      selector: kernel.capture(selectorOf(elementOf(node) as Element)),
      by: [Math.round(to.x - from.x), Math.round(to.y - from.y)],
    }
    const t = Math.round(kernel.clock.now() - performance.now() + largest.startTime)
    kernel.emit('perf', 'shift', data, { t, ms: 0 })
  })
  const take = (list: PerformanceObserverEntryList): void => {
    for (const shift of list.getEntries() as LayoutShift[]) {
      // A layout shift right after input is expected, so it is not reported.
      if (shift.hadRecentInput || kernel.isPaused() || !shift.sources?.some(({ node }) => isOfApp(node)))
        continue
      shifts.push(shift)
      recordSoon()
    }
  }
  new PerformanceObserver(kernel.guard(take)).observe({ type: 'layout-shift', buffered: true })
}

function elementOf(node: Node | null): Element | null | undefined {
  return node instanceof Element ? node : node?.parentElement
}

function isOfApp(node: Node | null): boolean {
  const element = elementOf(node)
  return !!element && element.localName !== INDICATOR_TAG
}
