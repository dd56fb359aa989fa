/** On average, reading the screen (a "look") may take at most this share of the main thread's time. */
const SHARE = 0.05
/** Unused time accumulates up to this much, so that one slow look on a busy phone does not delay the next. */
const SAVED_MS = 150
const SHORTEST_GAP_MS = 60
const LONGEST_GAP_MS = 2000
/** What follows a tap matters most, so this many looks after a tap ignore the budget. */
const LOOKS_AFTER_ACT = 6

export interface LookBudget {
  /** The earliest time for the next look. */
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
