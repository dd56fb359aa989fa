/** Looking takes at most this share of the time, over a longer while. */
const SHARE = 0.05
/** It may save up this much, so that one slow look on a busy phone does not close its eyes. */
const SAVED_MS = 150
const SHORTEST_GAP_MS = 60
const LONGEST_GAP_MS = 2000
/** What follows a tap matters most, so this many looks do not wait. */
const LOOKS_AFTER_ACT = 6

export interface LookBudget {
  /** When the next look may be. */
  earliest(): number
  noteLook(endedAt: number, ms: number): void
  noteAct(): void
}

export function createLookBudget(): LookBudget {
  let saved = SAVED_MS
  let lookedAt = 0
  let freeLooks = 0
  return {
    earliest() {
      const gap = freeLooks > 0 ? 0 : -saved / SHARE
      return lookedAt + Math.max(SHORTEST_GAP_MS, gap)
    },
    noteLook(endedAt, ms) {
      const earned = Math.max(0, endedAt - ms - lookedAt) * SHARE
      saved = Math.max(-LONGEST_GAP_MS * SHARE, Math.min(SAVED_MS, saved + earned) - ms)
      lookedAt = endedAt
      freeLooks = Math.max(0, freeLooks - 1)
    },
    noteAct() {
      freeLooks = LOOKS_AFTER_ACT
    },
  }
}
