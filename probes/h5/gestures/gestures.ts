import { callSite } from '../../core/call-site.ts'
import type { ProbeModule } from '../../core/kernel.ts'
import type { Json } from '../../core/wire.ts'
import { CONTROLS, targetOf } from '../dom/elements.ts'
import { listen } from '../dom/rewrites.ts'
import type { PageKernel } from '../early/notes.ts'
import { watchResponsiveness } from '../perf/responsiveness.ts'
import { type Cover, coverAt } from './covers.ts'
import { beginStroke, type Stroke } from './stroke.ts'

/** A browser tells the page of a scroll a frame or two after it has begun. */
const SETTLE_MS = 120
const LATER_TOUCH_TYPES = ['touchmove', 'touchend', 'touchcancel']

/** Derives gestures from the raw `touch` lines: a swipe, a tap on an invisible cover, or the code that prevented a tap. */
export const gesturesModule: ProbeModule = { records: ['touch', 'perf'], start: observeGestures }

interface Press {
  element: Element
  place: Record<string, Json>
  stroke: Stroke
  cover: Cover | undefined
  isByTouch: boolean
  isDown: boolean
}

function observeGestures(kernel: PageKernel): void {
  const { early } = kernel
  if (!early) return
  const responsiveness = watchResponsiveness(kernel, early)
  /** The recorded events of a tap. Each is removed at its first `preventDefault` call. */
  const preventable = new WeakSet<Event>()
  let press: Press | undefined
  let unrecorded: Stroke | undefined
  let cancelSettling: (() => void) | undefined

  function recordStroke(): void {
    cancelSettling?.()
    unrecorded?.record()
    unrecorded = undefined
  }

  function begin(event: Event, target: Element, place: Record<string, Json>): void {
    recordStroke()
    const { x, y } = place
    const isByTouch = event.type === 'touchstart'
    unrecorded = beginStroke(kernel, event, target, place)
    const cover = typeof x === 'number' && typeof y === 'number' ? coverAt(target, x, y) : undefined
    press = { element: controlOf(target), place, stroke: unrecorded, cover, isByTouch, isDown: true }
    if (isByTouch) followIfRemoved(target)
  }

  /**
   * Touch events keep their first target, and stop reaching the window if the app removes it.
   * So listen on the target too.
   */
  function followIfRemoved(target: Element): void {
    const follow = kernel.guard((event: Event) => {
      if (!target.isConnected) carryOn(event)
      if (event.type === 'touchmove') return
      for (const type of LATER_TOUCH_TYPES) target.removeEventListener(type, follow)
    })
    for (const type of LATER_TOUCH_TYPES) target.addEventListener(type, follow, { passive: true })
  }

  function carryOn(event: Event): void {
    if (!press?.isDown || !event.isTrusted || press.isByTouch !== event.type.startsWith('touch')) return
    press.stroke.add(event)
    if (!/(end|up|cancel)$/.test(event.type) || (event as TouchEvent).touches?.length) return
    press.isDown = false
    cancelSettling = kernel.clock.after(SETTLE_MS, kernel.guard(recordStroke))
    if (press.stroke.isSwipe() || event.type.endsWith('cancel')) return
    if (press.cover) kernel.record('touch', 'covered', press.cover)
    responsiveness.timePaint(event, press.place)
  }

  function noteClick(event: Event, target: Element, data: Record<string, Json>): void {
    if (!press || !(event as MouseEvent).detail || press.stroke.isSwipe()) return
    responsiveness.timePaint(event, press.place)
    // Selectors can mislead: one changes with the element's classes, or matches another element that took its place.
    const isSame = controlOf(target) === press.element
    if (data.x !== undefined && isSame !== (data.selector === press.place.selector)) data.sameElement = isSame
  }

  early.onTouch = kernel.guard((event: Event, data: Record<string, Json>) => {
    const target = targetOf(event)
    if (!target || !event.isTrusted) return
    if (kernel.isPaused()) {
      press = undefined
      unrecorded = undefined
      return
    }
    responsiveness.noteTouch(data)
    if (/^(touchstart|touchend|click)$/.test(event.type)) preventable.add(event)
    if (isPress(event)) begin(event, target, data)
    else if (event.type === 'click') noteClick(event, target, data)
    else carryOn(event)
  })
  listen(kernel, window, 'touchmove pointermove', carryOn)
  kernel.onFlush(() => {
    if (!press?.isDown) recordStroke()
  })

  kernel.patch(Event.prototype, 'preventDefault', ({ receiver, wrapper }) => {
    const event = receiver as Event
    if (!(event instanceof Event) || event.defaultPrevented || !event.isTrusted) return undefined
    const isOfStroke = event.cancelable && /^touch(start|move)$/.test(event.type)
    if (!isOfStroke && !preventable.has(event)) return undefined
    const stack = callSite(wrapper)
    return () => {
      if (isOfStroke && press?.isDown) press.stroke.notePrevented(event, stack)
      if (preventable.delete(event) && event.defaultPrevented)
        kernel.record('touch', 'prevented', { event: event.type }, { stack })
    }
  })
}

/** A finger is tracked by its touch events, because the browser cancels its pointer as soon as the page scrolls. */
function isPress(event: Event): boolean {
  if (event.type === 'touchstart') return (event as TouchEvent).touches.length === 1
  return event.type === 'pointerdown' && (event as PointerEvent).pointerType !== 'touch'
}

function controlOf(target: Element): Element {
  return target.closest(CONTROLS) || target
}
