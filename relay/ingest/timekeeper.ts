import { type ClockCorrector, createClockCorrector } from './clocks.ts'
import { createOrderKeeper, type OrderKeeper } from './stream-order.ts'

/** Converts a device's times to the relay's clock, in the same way for its ordinary events and its deep record. */
export interface Timekeeper extends OrderKeeper {
  correctClock: ClockCorrector
  /** The offset that `correctClock` last returned for a sender. */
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
