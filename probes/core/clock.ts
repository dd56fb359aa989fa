export interface Clock {
  now(): number
  /** Runs `callback` after `ms`. Returns a function that cancels the timer. */
  after(ms: number, callback: () => void): () => void
  /** Runs `callback` as soon as the current script has finished, without a timer. */
  soon(callback: () => void): void
}
