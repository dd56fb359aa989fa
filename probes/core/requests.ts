import type { Kernel } from './kernel.ts'
import type { Recorder } from './recorder.ts'
import { doNothing } from './text.ts'
import type { Json } from './wire.ts'

interface RequestKernel extends Pick<Kernel, 'clock' | 'onFlush'>, Recorder {
  /** Returns a function that tells whether recording has been paused at any time since this call. */
  watchForPause(): () => boolean
}

/** After this long an open request is recorded as unfinished, so that a hang shows in the evidence while it lasts. */
const SLOW_MS = 3000

/**
 * Records one event for each request, timed at its start. A request that is slow, or still open when the page
 * leaves or the person answers, is recorded as `unfinished`. If it finishes later, it is recorded again with
 * the same `id`. A request whose body fails after it was recorded is also recorded again.
 * A request that begins during a pause is not recorded.
 * If a pause interrupts a request, only the part before the pause is recorded.
 */
export function trackRequests(kernel: RequestKernel): Kernel['beginRequest'] {
  const unrecorded = new Set<() => void>()
  let nextId = 1
  kernel.onFlush(() => {
    for (const recordOpen of unrecorded) recordOpen()
  })

  return (type, fields, { kind, stack } = {}) => {
    const wasPaused = kernel.watchForPause()
    if (wasPaused()) return { update: doNothing, finish: doNothing }
    const t = kernel.clock.now()
    const data: Record<string, Json> = { id: nextId++ }
    let respondedAt = 0
    let isFinished = false

    function update(more: Record<string, unknown> = {}): void {
      if (wasPaused()) {
        data.paused = true
        return
      }
      if (more.status) respondedAt ||= kernel.clock.now()
      for (const key of Object.keys(more)) {
        const value = more[key]
        // Numbers skip masking: a status of 200 is no secret, even if the person typed 200 as a CVC.
        if (value !== undefined)
          data[key] = typeof value === 'number' && Number.isFinite(value) ? value : kernel.capture(value)
      }
    }

    function emit(extra?: Record<string, Json>): void {
      unrecorded.delete(recordOpen)
      cancelTimer()
      const now = kernel.clock.now()
      kernel.emit(kind || 'network', type, Object.assign({}, data, { ms: (respondedAt || now) - t }, extra), {
        t,
        ms: now - t,
        stack,
      })
    }

    const recordOpen = (): void => emit({ unfinished: true })
    const cancelTimer = kernel.clock.after(SLOW_MS, kernel.guard(recordOpen))
    unrecorded.add(recordOpen)
    update(fields)

    return {
      update,
      recordedId: () => (wasPaused() ? undefined : (data.id as number)),
      finish(more) {
        const isLateFailure = more?.error !== undefined && data.error === undefined && !wasPaused()
        if (isFinished && !isLateFailure) return
        isFinished = true
        update(more)
        emit()
      },
    }
  }
}
