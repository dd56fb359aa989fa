/** Chooses which of the phone's recorded exchanges answers a request. */
import type { Asked, Exchange } from '../../../../probes/core/replay/traffic.ts'
import type { Pace } from '../base/pace.ts'
import { isSafe, type Likeness, type Matcher } from './match.ts'

export interface Choice {
  exchange: Exchange
  likeness: Likeness
  /** This response has been served before, so it no longer waits for its turn. */
  isRepeat: boolean
}

export interface Chooser {
  choose(asked: Asked): Choice | undefined
  /**
   * Finds an unused exchange that differs only by added or removed parameters.
   * Its timing is used, but not its response.
   */
  chooseForTiming(asked: Asked): Choice | undefined
  isUsed(exchange: Exchange): boolean
}

/** Two requests that are closer together than this are not treated as polling. */
const SHORTEST_POLL_MS = 500

/** Returns `asked` without the query parameters that `other` lacks. */
function withKeysOf<Request extends Asked>(other: Asked, asked: Request): Request {
  const queryOf = ({ path }: Asked) => new URLSearchParams(path.replace(/^[^?]*/, ''))
  const others = queryOf(other)
  const shared = new URLSearchParams([...queryOf(asked)].filter(([key]) => others.has(key)))
  return { ...asked, path: `${asked.path.replace(/\?.*/s, '')}?${shared}` }
}

export function createChooser(exchanges: Exchange[], matcher: Matcher, pace: Pace): Chooser {
  const uses = new Map<Exchange, { elapsed: number; skipped: number }>()
  let skipped = 0
  let latestAt = -Infinity
  pace.onSkip(async (ms) => {
    skipped += ms
  })

  function use(choice: Choice): Choice {
    uses.set(choice.exchange, { elapsed: pace.elapsed(), skipped })
    return choice
  }

  /** A page that polls more or less often than the phone did gets what the server would have said by then. */
  function nextPoll(last: Choice, unused: Choice[]): Choice {
    const then = uses.get(last.exchange) ?? { elapsed: 0, skipped }
    const gapTo = ({ exchange }: Choice): number => exchange.at - last.exchange.at
    const [next] = unused
    if (!next) return last
    const isEarly = gapTo(next) > SHORTEST_POLL_MS && pace.elapsed() - then.elapsed < gapTo(next) / 2
    if (isEarly && latestAt <= last.exchange.at) return last
    const passed = unused.filter((one) => gapTo(one) <= skipped - then.skipped).map(use)
    return passed.at(-1) ?? use(next)
  }

  function chooseAmong(asked: Asked, alike: Choice[]): Choice | undefined {
    const unused = alike.filter(({ isRepeat }) => !isRepeat)
    const last = alike.findLast(({ isRepeat, exchange }) => isRepeat && exchange.reply.is !== 'abandoned')
    const closest = unused.toSorted((a, b) => a.likeness.distance - b.likeness.distance)[0]
    if (last && isSafe(asked) && closest === unused[0]) return nextPoll(last, unused)
    return closest && use(closest)
  }

  return {
    isUsed: (exchange) => uses.has(exchange),
    chooseForTiming(asked) {
      for (const exchange of exchanges) {
        if (uses.has(exchange) || !['whole', 'live'].includes(exchange.reply.is)) continue
        const [recorded, live] = [withKeysOf(asked, exchange), withKeysOf(exchange, asked)]
        const likeness = matcher.compare(recorded, live)
        if (likeness) return use({ exchange, likeness, isRepeat: false })
      }
      return undefined
    },
    choose(asked) {
      const alike = exchanges.flatMap((exchange): Choice | [] => {
        const likeness = matcher.compare(exchange, asked)
        return likeness ? { exchange, likeness, isRepeat: uses.has(exchange) } : []
      })
      const sameShape = alike.filter(({ likeness }) => !likeness.isReshaped)
      const unused = alike.filter(({ isRepeat }) => !isRepeat)
      const choice = chooseAmong(asked, sameShape.length > 0 ? sameShape : unused)
      if (choice) matcher.adopt(choice.likeness)
      if (choice && !isSafe(asked)) latestAt = Math.max(latestAt, choice.exchange.at)
      return choice
    },
  }
}
