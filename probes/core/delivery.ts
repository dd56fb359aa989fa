import type { Clock } from './clock.ts'

const WAIT_MS = 30

export interface Deliveries {
  /** Schedules a delivery for the end of the running script or, with `canWait`, a moment later. */
  schedule(canWait: boolean): void
  isScheduled(): boolean
}

/** Coalesces several requests for a delivery into one call of `deliver`. */
export function createDeliveries(clock: Clock, deliver: () => void): Deliveries {
  let scheduled: 'soon' | 'later' | undefined

  function run(): void {
    scheduled = undefined
    deliver()
  }

  return {
    isScheduled: () => !!scheduled,
    schedule(canWait) {
      if (scheduled === 'soon' || (scheduled && canWait)) return
      scheduled = canWait ? 'later' : 'soon'
      if (canWait) clock.after(WAIT_MS, run)
      else clock.soon(run)
    },
  }
}
