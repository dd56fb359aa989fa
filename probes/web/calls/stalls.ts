import type { CallBatch, SiteId } from '../../core/calls-wire.ts'

/** One function's share of a task. Of its `inTask` calls, `timed` were timed, and took `ms` in all. */
export interface Timed {
  site: SiteId
  inTask: number
  timed: number
  ms: number
}

/** A call that takes this long is kept, whatever the budget. */
export const SLOW_MS = 50
const STALL_MS = 150
const BUSIEST = 6

/** Returns the functions to blame for a task that froze the page, or undefined if the app's code did not freeze it. */
export function blameStall(
  ran: Timed[],
  taskMs: number,
): CallBatch['stalls'][number]['functions'] | undefined {
  // A task's length is not enough, since the timer that ends it is also late in a hidden tab, and behind a slow paint.
  const isBusy = (fn: Timed): boolean => (fn.ms / fn.timed) * fn.inTask >= SLOW_MS
  if (taskMs < STALL_MS || !ran.some(isBusy)) return undefined
  const top = (by: 'ms' | 'inTask'): Timed[] => [...ran].sort((a, b) => b[by] - a[by]).slice(0, BUSIEST)
  const chosen = new Set([...top('ms'), ...top('inTask')])
  // Keep the order of entry. It tells an inner function from its caller when a coarse clock gives both the same time.
  const busiest = ran.filter((fn) => chosen.has(fn))
  return busiest.map(({ site, inTask, timed, ms }) => ({ site, count: inTask, timed, ms }))
}
