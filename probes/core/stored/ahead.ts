import type { Kernel } from '../kernel.ts'
import type { StoredChange } from '../stored-wire.ts'
import type { StoredMasker } from './masking.ts'
import { inSteps, type Step, type Task } from './steps.ts'

/** Masks large items in the background, then calls `done`. If the page must flush, `done` is called early. */
export type WhenMasked = (items: StoredChange[], done: () => void) => void

const LARGE_BYTES = 200000
const SLICE_MS = 10
/** If more items than this are waiting, the oldest is masked when it is sent instead. */
const MAX_WAITING = 8

/** Masks in slices. Masking megabytes at once would freeze the page, and the app would be blamed for the freeze. */
export function maskAhead({ clock, guard, onFlush }: Kernel, mask: StoredMasker): WhenMasked {
  const waiting: { step: Step; done(): void }[] = []
  let isScheduled = false
  let isFlushing = false

  function* prepareAll(items: StoredChange[]): Task {
    for (const { key, value = null } of items) yield mask.prepare(key, value)
    return null
  }

  function schedule(): void {
    if (isScheduled || waiting.length === 0) return
    isScheduled = true
    clock.after(0, () => {
      isScheduled = false
      guard(work)()
      schedule()
    })
  }

  function work(): void {
    const until = clock.now() + SLICE_MS
    while (waiting.length > 0 && clock.now() < until) if (waiting[0]?.step()) waiting.shift()?.done()
  }

  // Stop deferring during a flush: later listeners may still add items, and a closing page runs no more timers.
  onFlush(() => {
    isFlushing = true
    clock.soon(() => {
      isFlushing = false
    })
    for (const { done } of waiting.splice(0)) done()
  })

  return (items, done) => {
    const large = items.filter(({ bytes }) => bytes > LARGE_BYTES)
    if (large.length === 0 || isFlushing) return done()
    if (waiting.push({ step: inSteps(prepareAll(large)), done }) > MAX_WAITING) waiting.shift()?.done()
    schedule()
  }
}
