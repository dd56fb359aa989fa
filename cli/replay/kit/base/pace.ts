import { setImmediate as nextTurn } from 'node:timers/promises'

/** A place in the order in which things reached the phone's page: a step, a response or a message. */
export interface Turn {
  /** Resolves once every earlier turn that has been taken is done, or after `mostMs` at the latest. */
  ready(mostMs: number): Promise<void>
  done(): void
}

/** Keeps a replay's steps and responses in the phone's order, and keeps the replay's clock, which skips idle time. */
export interface Pace {
  /** Milliseconds since the replay began, including skipped time. */
  elapsed(): number
  /** Skipped time counts towards the wait. */
  wait(ms: number): Promise<void>
  /** Advances the clock by `ms` at once, in the pages too. */
  skip(ms: number): Promise<void>
  onSkip(listener: (ms: number) => Promise<unknown>): void
  /** `at` is when the step, response or message happened on the phone. */
  takeTurn(at: number): Turn
  /** Announces a turn before it is taken. Later turns wait briefly for it, as the app may be slower than on the phone. */
  expectTurn(at: number, isTaken: () => boolean): void
}

/** After a late turn, the app still gets as long to react as it had on the phone, up to this limit. */
const REACTION_MS = 300
/** After a fix, a turn that is expected may never be taken. */
const EXPECTED_MS = 1000
const POLL_MS = 10

export function createPace(): Pace {
  const startedAt = performance.now()
  const skipListeners: ((ms: number) => Promise<unknown>)[] = []
  const turns = new Set<{ at: number }>()
  const expected = new Set<{ at: number; isTaken(): boolean }>()
  const sleepers = new Set<() => void>()
  let skipped = 0
  /** The most recent turn: `at` is its time on the phone, and `wentAt` its time in this replay. */
  let latest = { at: -Infinity, wentAt: -Infinity }

  const elapsed = (): number => performance.now() - startedAt + skipped

  function wakeAll(): void {
    for (const wake of sleepers) wake()
  }

  /** Sleeps for `ms`, or until a turn ends or time is skipped. */
  function sleep(ms: number): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(wake, ms).unref()
      function wake(): void {
        clearTimeout(timer)
        sleepers.delete(wake)
        resolve()
      }
      sleepers.add(wake)
    })
  }

  async function wait(ms: number): Promise<void> {
    for (const end = elapsed() + ms; elapsed() < end; ) await sleep(end - elapsed())
  }

  async function letExpectedCome(before: number): Promise<void> {
    const due = [...expected].filter(({ at }) => at < before)
    const end = elapsed() + EXPECTED_MS
    while (!due.every(({ isTaken }) => isTaken()) && elapsed() < end) await wait(POLL_MS)
    for (const one of due) expected.delete(one)
  }

  return {
    expectTurn: (at, isTaken) => void expected.add({ at, isTaken }),
    elapsed,
    onSkip: (listener) => void skipListeners.push(listener),
    wait,
    async skip(ms) {
      await Promise.allSettled(skipListeners.map((listener) => listener(ms)))
      skipped += ms
      wakeAll()
    },
    takeTurn(at) {
      const turn = { at }
      turns.add(turn)
      return {
        async ready(mostMs) {
          await letExpectedCome(at)
          const end = elapsed() + mostMs
          while ([...turns].some((other) => other.at < at) && elapsed() < end) {
            await sleep(end - elapsed())
            // Yield, so that the step after the one that has just ended can take its turn.
            await nextTurn()
          }
          await wait(latest.wentAt + Math.min(REACTION_MS, at - latest.at) - elapsed())
          if (at >= latest.at) latest = { at, wentAt: elapsed() }
        },
        done() {
          turns.delete(turn)
          wakeAll()
        },
      }
    },
  }
}
