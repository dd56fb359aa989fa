import type { Kernel, ProbeModule } from '../../core/kernel.ts'
import type { Probe } from '../../core/probe.ts'
import { sendBatches } from '../../web/calls/batches.ts'
import type { Trace } from '../../web/calls/trace.ts'
import { INDICATOR_TAG, labelOf, selectorOf, targetOf } from '../dom/elements.ts'
import { secretKeypadTap } from '../dom/keypads.ts'
import { listen } from '../dom/rewrites.ts'

const BUTTONS = 'button,[role=button],input[type=button]'
/** A tap on these needs no traced code: the browser acts on it, or an inline handler does. */
const ACTS_ALONE = 'a[href],label,summary,[onclick],[popovertarget],[commandfor]'
const REACTION_MS = 300
const LONGEST_PRESS_MS = 2000
/** One press fires a pointer event and then a touch event. */
const PRESS_EVENTS_MS = 50

/** Adds the call trace to the deep record, with one batch for each of the person's actions. */
export function callsModule({ deep }: Pick<Probe, 'deep'>, trace: Trace): ProbeModule {
  return {
    records: ['trace', 'call'],
    start(kernel) {
      // `push` works during a pause, unlike `add`, so calls that were gathered before the pause are kept.
      const send = sendBatches(trace, kernel, deep.push)
      function beginAnew(): void {
        send()
        trace.renew()
      }
      listen(kernel, window, 'PointerEvent' in window ? 'pointerdown' : 'touchstart', beginAnew)
      listen(kernel, window, 'keydown input change popstate', trace.renew)
      // Start a new task, so that a handler's calls are not attributed to an animation frame that ran just before.
      listen(kernel, window, 'pointerup touchend click', trace.endTask)
      kernel.onView((_view, isNewCard) => isNewCard && beginAnew())
      kernel.onFlush(() => send(true))
      watchIdleTaps(kernel, trace)
    },
  }
}

/** Records a tap on a button that ran no traced code and changed nothing in the page. */
function watchIdleTaps(kernel: Kernel, trace: Trace): void {
  let pressedAt = 0
  let judge: (() => void) | undefined
  listen(kernel, window, 'pointerdown touchstart keydown', () => {
    judge?.()
    pressedAt = kernel.clock.now()
  })
  kernel.onFlush(() => judge?.())

  listen(kernel, window, 'click', (event) => {
    const button = targetOf(event)?.closest<HTMLButtonElement>(BUTTONS)
    if (!button || !event.isTrusted || !isLeftToCode(button, event) || !kernel.deep.isRecording()) return
    const t = kernel.clock.now()
    const since = Math.max(pressedAt, t - LONGEST_PRESS_MS) - PRESS_EVENTS_MS
    const address = location.href
    let hasChanged = false
    const observer = new MutationObserver((changes) => {
      hasChanged ||= changes.some(({ target }) => target.nodeName.toLowerCase() !== INDICATOR_TAG)
    })
    observer.observe(document, { subtree: true, childList: true, attributes: true, characterData: true })
    const cancel = kernel.clock.after(REACTION_MS, () => judge?.())
    judge = kernel.guard(() => {
      judge = undefined
      cancel()
      observer.disconnect()
      if (hasChanged || trace.handledAt >= since || location.href !== address) return
      const data = kernel.capture({ selector: selectorOf(button), label: labelOf(button) })
      kernel.deep.add({ kind: 'call', name: 'none', t, data: () => data, bytes: 200 })
    })
  })
}

function isLeftToCode(button: HTMLButtonElement, event: Event): boolean {
  const path = (event.composedPath?.() || [button]).filter((node): node is Element => node instanceof Element)
  const isOnCard = path.some(({ localName }) => localName === INDICATOR_TAG)
  const sendsForm = !!button.form && button.type !== 'button'
  return !isOnCard && !sendsForm && !button.closest(ACTS_ALONE) && !secretKeypadTap(path)
}
