import type { Lulls, Span, Step } from '../../../../probes/core/replay/steps.ts'
import type { Line } from '../../line.ts'
import type { ReplaySource } from '../base/source.ts'
import { endOf } from './record.ts'
import { pathOf } from './travel.ts'

/** Some real time is kept after each event, for an animation or a brief message, and a little before the next event. */
const AFTER_MS = 500
const BEFORE_MS = 100
const WORTH_SKIPPING_MS = 200
const LONG_POLL_MS = 10_000
const OF_NOTE = new Set(['probe', 'error', 'network', 'navigation', 'screen', 'perf'])

/**
 * Finds the idle periods that a replay can skip. `steps` use absolute times, but the result counts from the first load.
 */
export function lullsIn({ lines, startedAt, endedAt }: ReplaySource, steps: Step[]): Lulls {
  const busy: Span[] = [
    ...steps.map((step): Span => [step.at, endOf(step)]),
    ...lines.flatMap(busySpans),
    [endedAt, endedAt],
  ]
  const idle: Span[] = []
  let quietFrom = startedAt + AFTER_MS
  for (const [from, to] of busy.sort(([a], [b]) => a - b)) {
    const quietTo = Math.min(from, endedAt) - BEFORE_MS
    if (quietTo - quietFrom >= WORTH_SKIPPING_MS)
      idle.push([Math.round(quietFrom - startedAt), Math.round(quietTo - startedAt)])
    quietFrom = Math.max(quietFrom, to + AFTER_MS)
  }
  const unending = lines.flatMap((line) => {
    if (line.kind !== 'network') return []
    const { unfinished, streaming, url } = line.data
    const lasts =
      unfinished || streaming || (line.ms ?? 0) > LONG_POLL_MS || line.at + (line.ms ?? 0) > endedAt
    return lasts ? pathOf(url).replace(/[?#].*/, '') : []
  })
  return { idle, unending: [...new Set(unending)] }
}

function busySpans({ kind, name, at, ms = 0 }: Line): Span[] {
  if (!OF_NOTE.has(kind) || (kind === 'screen' && name !== 'changed')) return []
  if (kind !== 'network') return [[at, at + ms]]
  // The wait for a slow response is idle too.
  return [at, at + ms].map((time) => [time, time])
}
