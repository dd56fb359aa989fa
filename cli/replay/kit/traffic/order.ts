/** Decides when each response is delivered. */
import type { Exchange, Traffic } from '../../../../probes/core/replay/traffic.ts'
import type { Pace } from '../base/pace.ts'
import type { Choice, Chooser } from './choice.ts'

/** Call this when a request arrives. It calls `give` in the response's turn, and not before `isReady` resolves. */
export type InTurn = (
  choice: Choice,
  give: () => Promise<unknown>,
  isReady?: Promise<unknown>,
) => Promise<void>

/** Shorter than a step's time-out, because after a fix the step may need the response that is waiting for that step. */
export const TURN_MS = 3000
/** How long to wait for a request that overtook another on the phone. After a fix, the app may never send it. */
const LATE_MS = 500
const LONGEST_WAIT_MS = 10_000
/** Time for the app to act on one response before the next arrives. */
const ACT_MS = 25
const POLL_MS = 5

export async function waitUntil(pace: Pace, isMet: () => boolean, mostMs: number): Promise<void> {
  for (const end = pace.elapsed() + mostMs; !isMet() && pace.elapsed() < end; ) await pace.wait(POLL_MS)
}

/** The first request to each path. Only those are waited for, since the app may poll less often than on the phone. */
function firstsOf(exchanges: Exchange[]): Iterable<Exchange> {
  return new Map(exchanges.toReversed().map((one) => [one.path.split('?')[0], one])).values()
}

function inOrderAsked(exchanges: Exchange[], pace: Pace, { isUsed }: Chooser): InTurn {
  for (const first of firstsOf(exchanges)) pace.expectTurn(first.at, () => isUsed(first))
  let last: Promise<unknown> = Promise.resolve()
  return async ({ isRepeat }, give, isReady) => {
    // Make every step wait for this response, or a quick step could still overtake it.
    const turn = isRepeat ? undefined : pace.takeTurn(-Infinity)
    const given = Promise.all([last, isReady]).then(give)
    last = Promise.race([given.catch(() => {}), pace.wait(TURN_MS)])
    await given.then(() => pace.wait(ACT_MS)).finally(turn?.done)
  }
}

function inRecordedOrder(exchanges: Exchange[], pace: Pace, { isUsed }: Chooser): InTurn {
  const answered = exchanges
    .filter(({ reply }) => reply.is !== 'hung' && reply.is !== 'abandoned')
    .sort((a, b) => a.endAt - b.endAt)
  const underWay = new Set<Exchange>()
  const givenUp = new Set<Exchange>()
  for (const first of firstsOf(answered)) pace.expectTurn(first.endAt, () => isUsed(first))

  /** Waits for the requests that overtook this one on the phone. `pace` knows only of requests that were already made. */
  async function letOvertake({ at, endAt }: Exchange): Promise<void> {
    const rivals = answered.filter((other) => other.endAt < endAt && other.endAt >= at)
    const missing = () => rivals.filter((other) => !isUsed(other) && !givenUp.has(other))
    await waitUntil(pace, () => missing().length === 0, LATE_MS + Math.min(endAt - at, TURN_MS / 2))
    for (const other of missing()) givenUp.add(other)
    await waitUntil(pace, () => ![...underWay].some((other) => other.endAt < endAt), LONGEST_WAIT_MS)
  }

  return async ({ exchange, isRepeat }, give, isReady) => {
    const { at, endAt } = exchange
    if (isRepeat) return void (await Promise.all([pace.wait(endAt - at), isReady]).then(give))
    const turn = pace.takeTurn(endAt)
    underWay.add(exchange)
    try {
      await Promise.all([pace.wait(endAt - at), isReady])
      await turn.ready(TURN_MS)
      await letOvertake(exchange)
      await give()
      const next = answered.find((other) => other.endAt > endAt)
      await pace.wait(Math.min(ACT_MS, (next?.endAt ?? Infinity) - endAt))
    } finally {
      underWay.delete(exchange)
      turn.done()
    }
  }
}

export function createOrder({ isTimed, exchanges }: Traffic, pace: Pace, chooser: Chooser): InTurn {
  return isTimed ? inRecordedOrder(exchanges, pace, chooser) : inOrderAsked(exchanges, pace, chooser)
}
