import type { Probe } from '../../core/probe.ts'
import { boxOf, visibilityOf } from './visibility.ts'

/** Nothing tells a script that an element has moved or been covered, so it has to look. */
const LOOK_EVERY_MS = 100

/** While a checkpoint names selectors, records each one's box and visibility whenever they change. */
export function watchElements(probe: Probe): void {
  let last = new Map<string, string>()
  let attempt: string | undefined
  let cancel: (() => void) | undefined

  const look = probe.guard(() => {
    cancel?.()
    const { card } = probe.card.state
    if (!card?.watch) return
    if (card.attempt !== attempt) last = new Map()
    attempt = card.attempt
    for (const selector of card.watch) {
      const state = stateOf(selector)
      if (JSON.stringify(state) === last.get(selector)) continue
      last.set(selector, JSON.stringify(state))
      probe.record('lifecycle', 'watch', Object.assign({ selector }, state))
    }
    cancel = probe.clock.after(LOOK_EVERY_MS, look)
  })
  probe.onView(look)
  probe.onFlush(look)
  look()
}

function stateOf(selector: string): object {
  let element: Element | null
  try {
    element = document.querySelector(selector)
  } catch {
    return { visibility: 'invalid selector' }
  }
  return element ? Object.assign(visibilityOf(element), boxOf(element)) : { visibility: 'absent' }
}
