import type { Kernel } from '../../core/kernel.ts'
import { element } from './nodes.ts'

/** The events that the card's handlers listen for. */
const HANDLED = 'pointerdown pointermove pointerup pointercancel click'.split(' ')
/** For these events the card needs only the browser's default action. */
const UNHANDLED =
  'touchstart touchmove touchend wheel mousedown mouseup keydown keyup focusin focusout'.split(' ')
const DOUBLE_TAP_MS = 400
const SHIELD_PX = 64

/**
 * Hides the card's events from the app, which could mistake them for a tap outside its dialog, or for focus
 * that has escaped its focus trap. Such code often listens in the capture phase, so each event is stopped at
 * the window. Returns a function that starts listening, and may be called again.
 */
export function isolate({ clock, guard }: Kernel, host: HTMLElement): () => void {
  const root = host.shadowRoot

  /** Covers the tapped point briefly, or the second tap of a double tap would hit whatever has replaced the button. */
  function shield({ clientX, clientY }: MouseEvent): void {
    const box = host.getBoundingClientRect()
    const scale = host.offsetWidth / box.width
    const right = (box.right - clientX) * scale - SHIELD_PX / 2
    const bottom = (box.bottom - clientY) * scale - SHIELD_PX / 2
    const place = `right:${right}px;bottom:${bottom}px;width:${SHIELD_PX}px;height:${SHIELD_PX}px`
    const cover = element('div', `position:absolute;pointer-events:auto;touch-action:none;${place}`)
    root?.appendChild(cover)
    clock.after(DOUBLE_TAP_MS, () => cover.remove())
  }

  /** Dispatches a copy of the event that stays inside the card's shadow root. */
  function handOn(event: PointerEvent, target: Element): void {
    const { type, detail, clientX, clientY, pointerId } = event
    const copy = new MouseEvent(type, { bubbles: true, detail, clientX, clientY })
    const top = target.getBoundingClientRect().top
    target.dispatchEvent(Object.assign(copy, { pointerId }))
    // This also covers a button that was removed, since its position then changes too.
    if (type === 'click' && detail && target.getBoundingClientRect().top !== top) shield(event)
  }

  const intercept = guard((event: Event) => {
    const path = event.composedPath()
    if (path.indexOf(host) < 0) {
      if (event.type === 'focusout' && (event as FocusEvent).relatedTarget === host) event.stopPropagation()
      return
    }
    event.stopPropagation()
    const target = path[0] as Element
    if (event.type === 'mousedown') keepAppFocus(event, target)
    // A copy of a click on a field or a label would activate it a second time.
    else if (HANDLED.indexOf(event.type) >= 0 && target.closest('button'))
      handOn(event as PointerEvent, target)
  })

  return () => {
    for (const type of [...HANDLED, ...UNHANDLED]) {
      if (root) window.addEventListener(type, intercept, { capture: true, passive: type !== 'mousedown' })
    }
    // Also stop events at the host.
    // If the badge is inside a closed shadow root, the window cannot see that an event is the card's.
    for (const type of [...HANDLED, ...UNHANDLED, 'input', 'change', 'beforeinput', 'paste'])
      host.addEventListener(type, keepFromApp, { passive: true })
  }
}

function keepFromApp(event: Event): void {
  event.stopPropagation()
}

/** Otherwise a tap on the card would take the focus from the app's field, and close the keyboard. */
function keepAppFocus(event: Event, target: Element): void {
  if (!('placeholder' in target)) event.preventDefault()
}
