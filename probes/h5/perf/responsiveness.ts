import type { Kernel } from '../../core/kernel.ts'
import type { Json } from '../../core/wire.ts'
import { definedIn } from '../../web/defined-in.ts'
import { listen } from '../dom/rewrites.ts'
import { BEAT_MS, DIALOGS, type EarlyNotes } from '../early/notes.ts'

/** A stall that begins this soon after a touch is reported as following that touch. */
const FOLLOWS_TOUCH_MS = 1000
/**
 * A page that resumes may run its timers before it gets the event that says it was suspended, so wait before reporting.
 */
const CONFIRM_MS = BEAT_MS * 2
/** Some browsers wait this long for a second tap before they click. */
const CLICK_DELAY_MS = 350
const DIALOG_EVENT = 'tapline:dialog'

type Place = Record<string, Json>

export interface Responsiveness {
  noteTouch(place: Place): void
  /** Times the next paint after a tap's release, and after its click. The longer time is recorded. */
  timePaint(event: Event, place: Place): void
}

/** Records stalls of the main thread, and how long the person waited from a tap to the next paint. */
export function watchResponsiveness(kernel: Kernel, early: EarlyNotes): Responsiveness {
  const { clock } = kernel
  const now = performance.now.bind(performance)
  const onDeviceClock = (time: number): number => Math.round(clock.now() - (now() - time))
  let touches: { at: number; place: Place }[] = []
  /** When the page last had a good reason not to run, such as being hidden or showing a dialog. */
  let excusedAt = -1
  let hearsLeaving = false
  let paint: { heardAt: number; ms: number; place: Place } | undefined
  let cancelPaint: (() => void) | undefined

  function recordStalls(): void {
    for (const [from, to] of early.silences.splice(0)) {
      // A stall that begins just as the page resumes is still the app's fault, so it is not excused.
      if (excusedAt > from + BEAT_MS) continue
      const touch = touches.filter(({ at }) => at <= from + 1 && from - at < FOLLOWS_TOUCH_MS).pop()
      const after = touch && { selector: touch.place.selector, label: touch.place.label }
      const data = definedIn({ after, loading: wasLoadingAt(from) || undefined })
      kernel.emit('perf', 'stall', data, { t: onDeviceClock(from), ms: Math.round(to - from) })
    }
  }

  function recordPaint(): void {
    cancelPaint?.()
    if (!paint) return
    const { heardAt, ms, place } = paint
    paint = undefined
    const data = definedIn({ selector: place.selector, label: place.label })
    kernel.emit('perf', 'paint', data, { t: onDeviceClock(heardAt), ms })
  }

  function excuse(): void {
    excusedAt = now()
  }

  function flush(): void {
    if (window === top) early.beat()
    recordStalls()
    recordPaint()
  }

  /**
   * The "leave this page?" prompt blocks like any dialog.
   * We listen only if the app does, as a listener can disable the back/forward cache.
   */
  function listenIfAppAsksToStay(): void {
    const appListens = early.listeners.get(window)?.some(({ args }) => args[0] === 'beforeunload')
    if (hearsLeaving || !(appListens || Reflect.get(window, 'onbeforeunload'))) return
    hearsLeaving = true
    listen(kernel, window, 'beforeunload', () => {
      flush()
      clock.after(0, excuse)
    })
  }

  early.onSilence = () => clock.after(CONFIRM_MS, kernel.guard(recordStalls))
  early.onSilence()
  kernel.onFlush(flush)
  listen(kernel, document, 'visibilitychange resume', excuse)
  listen<PageTransitionEvent>(kernel, window, 'pageshow', (event) => event.persisted && excuse())
  listen(kernel, window, DIALOG_EVENT, excuse)
  for (const name of DIALOGS) {
    kernel.patch(window, name, () => {
      flush()
      return () => {
        excuse()
        tellTopOfDialog()
      }
    })
  }

  return {
    noteTouch(place) {
      // This beat ends a stall that delayed the touch, and dates any stall that the touch's handlers cause.
      const at = now()
      if (window === top) early.beat()
      touches = [...touches.slice(-9), { at, place }]
      listenIfAppAsksToStay()
    },
    timePaint(event, place) {
      // Old browsers give `timeStamp` as a date, so cap it at the current time.
      const heardAt = now()
      const from = Math.min(event.timeStamp, heardAt)
      const afterPaint = kernel.guard(() => {
        if (excusedAt > from) return
        if (paint?.place !== place) recordPaint()
        const ms = Math.round(now() - from)
        if (!paint || ms > paint.ms) paint = { heardAt, ms, place }
        cancelPaint?.()
        cancelPaint = clock.after(event.type === 'click' ? 0 : CLICK_DELAY_MS, kernel.guard(recordPaint))
      })
      // Animation frame callbacks run just before the paint, so a timer set there fires just after it.
      requestAnimationFrame(() => clock.after(0, afterPaint))
    },
  }
}

function wasLoadingAt(time: number): boolean {
  const { navigationStart, loadEventEnd } = performance.timing
  return !loadEventEnd || time < loadEventEnd - navigationStart
}

/** A dialog in a frame also blocks the top page. */
function tellTopOfDialog(): void {
  try {
    if (window !== top) top?.dispatchEvent(new Event(DIALOG_EVENT))
  } catch {
    // The top page has another origin.
  }
}
