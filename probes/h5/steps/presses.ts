import type { Kernel } from '../../core/kernel.ts'
import { elementsAt, targetOf } from '../dom/elements.ts'
import { secretKeypadTap } from '../dom/keypads.ts'
import { listen } from '../dom/rewrites.ts'
import { lineageOf } from '../dom/scrollers.ts'
import { ACTIVE } from '../dom/signs.ts'
import { drawsNothing, fadedBy, isDrawnControl } from '../dom/transparency.ts'
import { isOnSecretPad } from '../gestures/stroke.ts'
import { isBlocked, note, signsOf } from './notes.ts'

/** Records the clues that identify each pressed element. The `touch` lines hold the rest of the gesture. */
export function recordPresses(kernel: Kernel): void {
  let previous: Element | undefined
  listen<PointerEvent & TouchEvent>(kernel, window, 'touchstart pointerdown', (event) => {
    const hit = targetOf(event)
    const isPress = event.touches ? event.touches.length === 1 : event.pointerType !== 'touch'
    if (!hit || !isPress || !event.isTrusted || !kernel.deep.isRecording()) return
    if (secretKeypadTap(lineageOf(hit)) || isOnSecretPad(hit)) return
    const t = kernel.clock.now()
    const { clientX, clientY } = event.touches?.[0] || event
    const element = meantAt(hit, clientX, clientY)
    if (isBlocked(hit) || isBlocked(element)) return
    note(kernel, 'press', { target: signsOf(kernel, element), isSame: element === previous }, t)
    previous = element
  })
}

/** The element that the person meant to press. An invisible cover is skipped, since it may be gone after a fix. */
function meantAt(hit: Element, x: number, y: number): Element {
  const own = hit.closest(ACTIVE)
  // Apps often put an invisible native field over a styled copy of it, on purpose.
  if (hit.matches('input,select,label')) return hit
  if (!fadedBy(hit) && (isDrawnControl(own) || !drawsNothing(hit))) return own || hit
  const holders = lineageOf(hit)
  const seen = elementsAt(x, y).find(
    (below) => below !== hit && !fadedBy(below) && (below.closest(ACTIVE) || !drawsNothing(below)),
  )
  return seen && holders.indexOf(seen) < 0 ? seen.closest(ACTIVE) || seen : own || hit
}
