import { callSite } from '../../core/call-site.ts'
import { POINT_LOGGER } from '../../core/calls-wire.ts'
import { isError, read } from '../../core/capture.ts'
import type { RecordingKernel } from '../kernel.ts'

type Reader = () => unknown

/** Beyond this many hits in a second, a log point's hits are only counted. */
const HITS_PER_WINDOW = 20
const WINDOW_MS = 1000

/** Defines the global function that log points call. Returns a function that reports the hits that were only counted. */
export function startPointLogger(kernel: RecordingKernel, global: object): () => void {
  const windows = new Map<string, { hits: number; details: object }>()

  function closeWindows(): void {
    windows.forEach(({ hits, details }, name) => {
      if (hits > HITS_PER_WINDOW)
        kernel.record('probe', name, { '(more hits, not logged)': hits - HITS_PER_WINDOW }, details)
    })
    windows.clear()
  }

  function logPoint(
    [name, hypothesis, ...labels]: [string, string, ...string[]],
    when: Reader | 0,
    ...readers: Reader[]
  ): void {
    const data: Record<string, unknown> = Object.create(null)
    if (kernel.isPaused()) return
    try {
      if (when && !when()) return
    } catch (error) {
      data['(when)'] = failure(error)
    }
    if (windows.size === 0) kernel.clock.after(WINDOW_MS, closeWindows)
    const open = windows.get(name) || { hits: 0, details: {} }
    windows.set(name, open)
    if (++open.hits > HITS_PER_WINDOW) return
    labels.forEach((label, index) => {
      try {
        data[label] = (readers[index] as Reader)()
      } catch (error) {
        data[label] = failure(error)
      }
    })
    open.details = { hypothesis: hypothesis || undefined, stack: callSite(guarded) }
    kernel.record('probe', name, data, open.details)
  }

  const guarded = kernel.guard(logPoint)
  Object.defineProperty(global, POINT_LOGGER, { value: guarded, configurable: true })
  return closeWindows
}

function failure(error: unknown): string {
  return isError(error) ? `[threw ${read(error, 'name')}: ${read(error, 'message')}]` : '[threw]'
}
