import type { Kernel } from '../../core/kernel.ts'
import { boxOf, visibilityOf } from './visibility.ts'

/** No event fires when an element moves or is covered, so this polls. */
const LOOK_EVERY_MS = 100

type WatchKernel = Pick<Kernel, 'currentCard' | 'guard' | 'onFlush' | 'onView' | 'record'> & {
  clock: Pick<Kernel['clock'], 'after'>
}

/** While a checkpoint names selectors, records each one's box and visibility whenever they change. */
export function watchElements(kernel: WatchKernel): void {
  let last = new Map<string, string>()
  let attempt: string | undefined
  let cancel: (() => void) | undefined

  const look = kernel.guard(() => {
    cancel?.()
    const card = kernel.currentCard()
    if (!card?.watch) return
    if (card.attempt !== attempt) last = new Map()
    attempt = card.attempt
    for (const selector of card.watch) {
      const state = stateOf(selector)
      if (JSON.stringify(state) === last.get(selector)) continue
      last.set(selector, JSON.stringify(state))
      kernel.record('lifecycle', 'watch', { selector, ...state })
    }
    cancel = kernel.clock.after(LOOK_EVERY_MS, look)
  })
  kernel.onView(look)
  kernel.onFlush(look)
  look()
}

function stateOf(selector: string): object {
  let element: Element | null
  try {
    element = document.querySelector(selector)
  } catch {
    return { visibility: 'invalid selector' }
  }
  return element ? { ...visibilityOf(element), ...boxOf(element) } : { visibility: 'absent' }
}
