/** What one run of the app did, in the same form for the phone and for a replay. */
import { storedBatch } from '../base/trace-data.ts'
import { type Call, joinBatches } from '../calls/trace.ts'
import { isDeep } from '../deep.ts'
import type { Line } from '../line.ts'
import { type BodyOf, type ScreenText, screenTextsIn } from '../screen.ts'
import { isPageLoad } from './base/source.ts'

export interface Observed {
  /** When each step began. */
  stepTimes: number[]
  /** `since` and `until` bound the part that is compared. Earlier steps only brought the app to the attempt's start. */
  since: number
  until: number
  /** The run's lines, without the deep record. */
  lines: Line[]
  /** Each state of the visible text, starting with the state at `since`. Empty if the screen was not recorded. */
  screens: ScreenText[]
  /** Empty if no call was traced. */
  calls: Call[]
  /** The origin at which the run reached the app. */
  origin?: string | undefined
}

const MAX_DESCRIBED_CALLS = 20_000

export function observe(
  all: Line[],
  bodyOf: BodyOf,
  span: Pick<Observed, 'stepTimes' | 'since' | 'until'>,
): Observed {
  const { since, until } = span
  const lines = all.filter(({ at }) => at <= until).sort((a, b) => a.at - b.at || a.seq - b.seq)
  const screens = screenTextsIn(lines, bodyOf).filter((screen) => screen.since <= until)
  const standing = screens.findLastIndex((screen) => screen.since <= since)
  return {
    ...span,
    lines: lines.filter((line) => line.at >= since && !isDeep(line)),
    screens: screens.slice(Math.max(0, standing)),
    calls: callsIn(lines, since, bodyOf),
    origin: originIn(lines),
  }
}

function originIn(lines: Line[]): string | undefined {
  const url = lines.find(isPageLoad)?.data.url ?? ''
  return /^https?:/.test(url) && URL.canParse(url) ? new URL(url).origin : undefined
}

function callsIn(lines: Line[], since: number, bodyOf: BodyOf): Call[] {
  let described = 0
  const batches = lines.flatMap((line) => {
    if (line.kind !== 'trace' || line.at + (line.ms ?? 0) < since || described > MAX_DESCRIBED_CALLS)
      return []
    described += line.data.described
    const body: unknown = bodyOf(line)
    return storedBatch(body) ? { line, body } : []
  })
  return joinBatches(batches).filter(({ at }) => at >= since)
}
