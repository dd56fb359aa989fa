/** A sample this far above the estimate is either a delayed message or a clock that has been set. */
const STEP_MS = 1500
const MAX_CLOCKS = 1000

interface Estimate {
  offset: number
  sentAt: number
  /** The last sample, if it was far above the estimate. */
  outlier?: number | undefined
}

/** Returns what to add to a sender's times to put them on the relay's clock. */
export type ClockCorrector = (sender: string, sentAt: number, receivedAt: number, isLatest: boolean) => number

/**
 * Each sample is the true offset plus a network delay,
 * so the smallest sample is the best estimate until one of the clocks is changed.
 */
export function createClockCorrector(): ClockCorrector {
  const estimates = new Map<string, Estimate>()
  return (sender, sentAt, receivedAt, isLatest) => {
    const sample = Math.round(receivedAt - sentAt)
    const estimate = estimates.get(sender) ?? { offset: sample, sentAt }
    if (sample - estimate.offset > STEP_MS) {
      const wentBack = isLatest && sentAt < estimate.sentAt - STEP_MS
      // Delayed messages arrive in a burst with differing samples, whereas a changed clock gives samples that agree.
      const isRepeated = Math.abs(sample - (estimate.outlier ?? Infinity)) < STEP_MS / 5
      if (wentBack || isRepeated) estimate.offset = sample
      estimate.outlier = sample
    } else {
      estimate.offset = Math.min(estimate.offset, sample)
      estimate.outlier = undefined
    }
    if (isLatest) estimate.sentAt = sentAt
    estimates.delete(sender)
    estimates.set(sender, estimate)
    if (estimates.size > MAX_CLOCKS) estimates.delete(estimates.keys().next().value as string)
    return estimate.offset
  }
}
