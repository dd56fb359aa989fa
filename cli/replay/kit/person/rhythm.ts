/** Reproduces the person's pauses, but skips the time in which nothing happened. */
import type { Span } from '../../../../probes/core/replay/steps.ts'
import type { Pace } from '../base/pace.ts'
import type { Eyes } from './eyes.ts'

export interface Rhythm {
  /** Aligns the present moment with time `at` on the phone. The next pause counts from here. */
  mark(at: number): void
  waitUntil(at: number): Promise<void>
}

const WORTH_SKIPPING_MS = 50
/** The longest wait for a busy page before idle time is skipped. */
const BUSY_MS = 3000

export function createRhythm(pace: Pace, eyes: Eyes, idle: Span[]): Rhythm {
  let lag = pace.elapsed()
  const left = (at: number): number => at + lag - pace.elapsed()

  return {
    mark(at) {
      lag = pace.elapsed() - at
    },
    async waitUntil(at) {
      for (const [from, to] of idle) {
        if (from >= at) break
        const end = Math.min(to, at)
        if (left(end) <= WORTH_SKIPPING_MS) continue
        await pace.wait(left(from))
        await eyes.until(async () => left(end) <= 0 || !(await eyes.isBusy()), BUSY_MS)
        if (left(end) > 0) await pace.skip(Math.round(left(end)))
      }
      await pace.wait(left(at))
    },
  }
}
