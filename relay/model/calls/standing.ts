/** Findings come from the trace alone. This drops those that the rest of the evidence shows to be harmless. */
import type { Attempt } from '../attempt.ts'
import { messageOf } from '../base/call-values.ts'
import { pageOf } from '../base/envelope.ts'
import { blindSpotsOf } from '../blind-spots.ts'
import { isToolChatter } from '../kinds/network.ts'
import { isOrdinary } from '../kinds/perf.ts'
import { kindOf, type Line, type LineOf } from '../line.ts'
import type { State } from '../state.ts'
import type { Found } from './findings.ts'

type Finding = LineOf<'call'>
type Swallowed = Pick<Extract<Found, { name: 'swallowed' }>, 'at' | 'loc' | 'data'>

/** Lines and calls are timed separately, so their order is uncertain within this margin. */
export const CLOCK_SLACK_MS = 25
const REPORTED_WITHIN_MS = 1000
const EFFECT_WITHIN_MS = 500
const ORDINARY_REQUEST_MS = 2000
/** A page reports its unsettled calls when the person answers, and also when the page closes. */
const ANSWER_SLACK_MS = 1500
const MESSAGE_CHARACTERS = 60
const EFFECTS = new Set(['network', 'navigation', 'probe', 'console', 'error', 'storage'])

/** Whether any of a page's lines logs, rethrows or sends the error. */
export function isReported({ at, loc, data }: Swallowed, lines: Line[]): boolean {
  const message = JSON.stringify(messageOf(data.error).slice(0, MESSAGE_CHARACTERS)).slice(1, -1)
  const isFromClause = ({ kind, loc: from }: Line): boolean =>
    kind === 'console' &&
    !!loc &&
    from?.file === loc.file &&
    from.line >= loc.line &&
    from.line <= data.endLine
  const holdsMessage = (line: Line): boolean => {
    const told = line.kind === 'network' ? line.data.requestBody : line.data
    return !!message && EFFECTS.has(line.kind) && !!JSON.stringify(told)?.includes(message)
  }
  return lines.some(
    (line) => isBetween(line.at, at, at + REPORTED_WITHIN_MS) && (isFromClause(line) || holdsMessage(line)),
  )
}

function isBetween(at: number, from: number, to: number): boolean {
  return at >= from - CLOCK_SLACK_MS && at <= to + CLOCK_SLACK_MS
}

/** The findings that are worth an agent's attention, in order of time. */
export function standingFindings(
  attempt: Attempt,
  state: State,
  deepLines: Line[],
  timeline: Line[],
): Finding[] {
  const answeredAt = attempt.answer?.at ?? Infinity
  const batches = deepLines.filter((line) => line.kind === 'trace')
  const mayHideCode = blindSpotsOf(attempt, state).some(({ what }) => what === 'script')
  const toldUnsettled = new Set<string>()

  function stands(finding: Finding): boolean {
    const { at, ms = 0, deepN = 0, worker } = finding
    const isOnPage = (line: Line): boolean => line.stream === finding.stream && line.device === finding.device
    switch (finding.name) {
      case 'swallowed':
        return !isReported(finding, timeline.filter(isOnPage))
      case 'busy':
        return !worker && timeline.some((line) => isOnPage(line) && isFreezeDuring(line, at, at + ms))
      case 'none': {
        const isTraced = batches.some((line) => isOnPage(line) && line.data.loaded)
        const hadEffect = timeline.some((line) => isOnPage(line) && isEffectOfTap(line, at))
        return isTraced && !mayHideCode && !hadEffect
      }
      case 'unsettled': {
        const { id, waitedMs } = finding.data
        const key = `${pageOf(finding)} ${worker} ${id}`
        const isLater = (line: Line): boolean =>
          line.worker === worker && (line.deepN ?? 0) > deepN && line.at < answeredAt - CLOCK_SLACK_MS
        const isOutdated =
          at + waitedMs < answeredAt - ANSWER_SLACK_MS ||
          batches.some((line) => isOnPage(line) && isLater(line))
        if (isOutdated || toldUnsettled.has(key)) return false
        toldUnsettled.add(key)
        const isLoading = timeline.some(
          (line) => isOnPage(line) && isRequestUnderWay(line, at, at + waitedMs),
        )
        return !isLoading || waitedMs >= ORDINARY_REQUEST_MS
      }
      default:
        return true
    }
  }
  return deepLines.filter((line) => line.kind === 'call').filter(stands)
}

function isFreezeDuring(line: Line, from: number, to: number): boolean {
  if (line.kind !== 'perf' || line.name !== 'stall' || isOrdinary(line)) return false
  return line.at <= to && line.at + (line.ms ?? 0) >= from
}

function isEffectOfTap(line: Line, tappedAt: number): boolean {
  if (!isBetween(line.at, tappedAt, tappedAt + EFFECT_WITHIN_MS)) return false
  if (line.kind === 'input') return line.name !== 'focus' && line.name !== 'blur'
  return EFFECTS.has(line.kind) && !kindOf(line).isRoutine?.(line, undefined)
}

function isRequestUnderWay(line: Line, from: number, to: number): boolean {
  if (line.kind !== 'network' || line.data.event || isToolChatter(line.data)) return false
  return isBetween(line.at, from, to) && (!!line.data.unfinished || line.at + (line.ms ?? 0) >= to)
}
