import type { Clock } from './clock.ts'

const WAIT_MS = 30

/**
 * Returns a function that schedules `deliver` for the end of the running script or, with `canWait`, a moment
 * later. Several requests for a delivery are coalesced into one call.
 */
export function scheduleDeliveries(clock: Clock, deliver: () => void): (canWait: boolean) => void {
  let scheduled: 'soon' | 'later' | undefined

  function run(): void {
    scheduled = undefined
    deliver()
  }

  return (canWait) => {
    if (scheduled === 'soon' || (scheduled && canWait)) return
    scheduled = canWait ? 'later' : 'soon'
    if (canWait) clock.after(WAIT_MS, run)
    else clock.soon(run)
  }
}
