import type { Kernel, ProbeModule } from '../core/kernel.ts'
import { MASKED_KEY, type TypedSecrets } from '../core/typed-secrets.ts'
import type { Json } from '../core/wire.ts'
import { CONTROLS, labelOf, selectorOf, targetOf } from './dom/elements.ts'
import { secretKeypadTap } from './dom/keypads.ts'
import { listen } from './dom/rewrites.ts'
import type { PageKernel } from './early/notes.ts'

const TYPES = 'pointerdown pointerup pointercancel touchstart touchend touchcancel click dblclick contextmenu'

/** For each buffered event, a function that completes its data. There may be several, as a handler can dispatch events. */
const dispatching: (() => void)[] = []

export function touchModule(secrets: TypedSecrets): ProbeModule {
  return { records: ['touch'], start: (kernel) => observeTouches(kernel, secrets) }
}

function observeTouches(kernel: Kernel, secrets: TypedSecrets): void {
  const pressType = 'PointerEvent' in window ? 'pointerdown' : 'touchstart'
  listen<PointerEvent & TouchEvent>(kernel, window, TYPES, (event) => {
    const target = targetOf(event)
    if (!target) return
    const onKeypad = secretKeypadTap(pathOf(event, target))
    // A click that comes from a keyboard or a screen reader follows no press.
    const isPress = event.type === pressType || (event.type === 'click' && !event.detail && event.isTrusted)
    if (onKeypad?.key && isPress) secrets.press(onKeypad.key)
    const place = onKeypad
      ? { selector: selectorOf(onKeypad.keypad), label: MASKED_KEY }
      : placeOf(target, event.changedTouches?.[0] || event)
    recordWithOutcome(kernel, 'touch', event, {
      ...place,
      pointer: event.pointerType,
      fingers: event.touches?.length > 1 ? event.touches.length : undefined,
      synthetic: !event.isTrusted,
    })
  })
}

function pathOf(event: Event, target: Element): Element[] {
  const path = event.composedPath ? event.composedPath() : [target]
  return path.filter((node): node is Element => node instanceof Element)
}

function placeOf(target: Element, point: { clientX: number; clientY: number }): Record<string, Json> {
  const element = target.closest(CONTROLS) || target
  return {
    selector: selectorOf(element),
    label: labelOf(element),
    x: Math.round(point.clientX),
    y: Math.round(point.clientY),
  }
}

/** Records an event ahead of whatever its handlers log, and notes whether any of them prevented the default. */
export function recordWithOutcome(
  kernel: PageKernel,
  kind: 'touch' | 'input',
  event: Event,
  fields: Record<string, Json | undefined>,
): void {
  for (const key of Object.keys(fields)) if (!fields[key] && fields[key] !== 0) delete fields[key]
  const data = kernel.capture(fields) as Record<string, Json>
  // Numbers skip masking, since a coordinate that happens to equal a CVC is not a secret.
  for (const key of Object.keys(data)) if (typeof fields[key] === 'number') data[key] = fields[key]
  const isOutermost = dispatching.length === 0
  dispatching.push(() => {
    data.prevented = event.defaultPrevented
  })
  kernel.hold()
  kernel.emit(kind, event.type, data)
  if (kind === 'touch') kernel.early?.onTouch?.(event, data)
  if (!isOutermost) return

  const finish = kernel.guard((last?: Event) => {
    if (last && last !== event) return
    window.removeEventListener(event.type, finish)
    cancelTimer()
    for (const complete of dispatching.splice(0)) complete()
    kernel.release()
  })
  // This listener is added last, so it runs after all others. The timer covers an event whose propagation is stopped.
  window.addEventListener(event.type, finish, { passive: true })
  const cancelTimer = kernel.clock.after(0, finish)
}
