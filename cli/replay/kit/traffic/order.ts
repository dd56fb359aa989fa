/** When each answer is given. */
import type { Exchange, Traffic } from '../../../../probes/core/replay/traffic.ts'
import type { Pace } from '../base/pace.ts'
import type { Choice, Chooser } from './choice.ts'

/** Call it as a request arrives. `give` is called in its turn, which does not begin before `isReady`. */
export type InTurn = (
  choice: Choice,
  give: () => Promise<unknown>,
  isReady?: Promise<unknown>,
) => Promise<void>

/** Less than a step's patience, since after a fix the step may need the very answer that waits for it. */
export const TURN_MS = 3000
/** How late a request may be that overtook another on the phone. After a fix it may never come. */
const LATE_MS = 500
const LONGEST_WAIT_MS = 10_000
/** Time for the app to act on one answer before the next. */
const ACT_MS = 25
const POLL_MS = 5

export async function waitUntil(pace: Pace, isMet: () => boolean, mostMs: number): Promise<void> {
  for (const end = pace.elapsed() + mostMs; !isMet() && pace.elapsed() < end; ) await pace.wait(POLL_MS)
}

function inOrderAsked(pace: Pace): InTurn {
  let last: Promise<unknown> = Promise.resolve()
  return async (_choice, give, isReady) => {
    const given = Promise.all([last, isReady]).then(give)
    last = Promise.race([given.catch(() => {}), pace.wait(TURN_MS)])
    await given
  }
}

function inRecordedOrder(exchanges: Exchange[], pace: Pace, { isUsed }: Chooser): InTurn {
  const answered = exchanges
    .filter(({ reply }) => reply.is !== 'hung' && reply.is !== 'abandoned')
    .sort((a, b) => a.endAt - b.endAt)
  const underWay = new Set<Exchange>()
  const givenUp = new Set<Exchange>()
  // Only the first answer of each address, as a poll may come round less often here.
  const firsts = new Map(answered.toReversed().map((one) => [one.path.split('?')[0], one]))
  for (const first of firsts.values()) pace.expectTurn(first.endAt, () => isUsed(first))

  /** The pace knows only of the requests that have been made. */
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
  return isTimed ? inRecordedOrder(exchanges, pace, chooser) : inOrderAsked(pace)
}
