/** How long to wait for an expected step. A library does not always report that it has given up. */
const QUIET_MS = 2000

export type Release = () => void

/** Decides when a trace is over. Its function may return while a stream or a call is still going. */
export interface Lifetime {
  /** Keeps the trace open until the hold is released. Reopens a trace that has ended. */
  hold(): Release
  /** Until this is released, more steps are likely, so a short pause between steps does not end the trace. */
  expectMore(): Release
  countHolds(): number
  isEnded(): boolean
  /** Ends the trace, even if it is held. */
  end(): void
}

export function startLifetime({ onEnd, onResume }: Record<'onEnd' | 'onResume', () => void>): Lifetime {
  const holds = new Set<object>()
  const expected = new Set<object>()
  let isEnded = false
  let quiet: NodeJS.Timeout | undefined

  function end(): void {
    clearTimeout(quiet)
    holds.clear()
    expected.clear()
    if (isEnded) return
    isEnded = true
    onEnd()
  }

  function settle(): void {
    if (holds.size > 0) return
    clearTimeout(quiet)
    if (expected.size === 0) end()
    else quiet = setTimeout(end, QUIET_MS).unref()
  }

  function enter(set: Set<object>): Release {
    const token = {}
    set.add(token)
    return () => void (set.delete(token) && settle())
  }

  return {
    hold() {
      clearTimeout(quiet)
      if (isEnded) {
        isEnded = false
        // Nothing awaits the work that reopened the trace, so end the trace only after a quiet period.
        enter(expected)
        onResume()
      }
      return enter(holds)
    },
    expectMore: () => enter(expected),
    countHolds: () => holds.size,
    isEnded: () => isEnded,
    end,
  }
}
