import { type ClockCorrector, createClockCorrector } from './clocks.ts'
import { createOrderKeeper, type OrderKeeper } from './stream-order.ts'

/** Puts a device's times on the relay's clock, alike for its ordinary events and its deep record. */
export interface Timekeeper extends OrderKeeper {
  correctClock: ClockCorrector
  /** The latest that `correctClock` gave for a sender. */
  offsetOf(sender: string): number | undefined
}

const MAX_SENDERS = 1000

export function createTimekeeper(now: () => number): Timekeeper {
  const correct = createClockCorrector()
  const offsets = new Map<string, number>()
  return {
    ...createOrderKeeper(now),
    offsetOf: (sender) => offsets.get(sender),
    correctClock(sender, ...sample) {
      const offset = correct(sender, ...sample)
      if (offsets.size > MAX_SENDERS) offsets.clear()
      offsets.set(sender, offset)
      return offset
    },
  }
}
