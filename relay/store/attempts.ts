import { type Attempt, beginningOf, findAttempt, isEnclosure, isEvidenceOf } from '../model/attempt.ts'
import type { AttemptSpec } from '../model/base/attempt-data.ts'
import { streamKey } from '../model/base/envelope.ts'
import { standingFindings } from '../model/calls/standing.ts'
import { isDeep } from '../model/deep.ts'
import { isEvidence, type Line, rankOf } from '../model/line.ts'
import { mayBeServer } from '../model/servers.ts'
import { startAfterLoad } from '../model/start.ts'
import type { State } from '../model/state.ts'
import { unshownReads } from '../model/stored.ts'
import { addToTally, emptyTally } from '../model/tally.ts'
import { nextAttemptId } from '../model/transitions.ts'
import { stepAfterAttempt } from '../model/verdict/next-step.ts'
import { type AttemptReport, reportOn } from '../model/verdict/report.ts'
import { readDeepLines } from './deep.ts'
import type { Journal } from './journal.ts'
import { readLine, readLines, readLinesBackwards } from './reader.ts'
import { createTraceLookup } from './traces.ts'

/** A long attempt is not read whole. Only this many lines at each end are read, plus its landmarks in between. */
const END_LINES = 2500
const FINDINGS_AT_LOAD = 3

/** An attempt's evidence in order of time. Includes the tap on Start, if that tap followed a page load. */
function readTimeline(logFile: string, attempt: Attempt, state: State, deepLines: Line[]): Line[] {
  const first = attempt.lookback?.fromSeq ?? attempt.openedSeq
  const last = attempt.closedSeq ?? state.seq
  const kept = new Map<number, Line>()
  function take(lines: Iterable<Line>): boolean {
    let count = 0
    for (const line of lines) {
      if (line.seq < first || line.seq > last || kept.has(line.seq)) return true
      if (isDeep(line) || !isEvidenceOf(attempt, line)) continue
      kept.set(line.seq, line)
      if (++count === END_LINES) return false
    }
    return true
  }
  if (!take(readLines(logFile, first - 1)) && !take(readLinesBackwards(logFile, last))) {
    for (const seq of new Set(Object.values(attempt.tally.landmarks).flat())) {
      const line = kept.get(seq) ?? readLine(logFile, seq)
      if (line) kept.set(seq, line)
    }
  }
  for (const line of deepRows(deepLines, attempt)) kept.set(line.seq, line)
  for (const line of attachedLater(logFile, attempt)) kept.set(line.seq, line)
  const start = startAfterLoad(attempt)
  const startLine = start && readLine(logFile, start.seq)
  if (startLine) kept.set(startLine.seq, startLine)
  return [...kept.values()].sort((a, b) => a.at - b.at || a.seq - b.seq)
}

/** The deep record's lines for the timeline. If there are very many, keeps the first findings and the last lines. */
function deepRows(deepLines: Line[], attempt: Attempt): Line[] {
  const since = beginningOf(attempt)
  const rows = deepLines.filter((line) => line.at >= since && isEvidence(line))
  const findings = rows.slice(0, -END_LINES).filter((line) => typeof rankOf(line) === 'object')
  return [...findings.slice(0, END_LINES), ...rows.slice(-END_LINES)]
}

/** The screenshots that the person added soon after their answer had closed the attempt. */
function attachedLater(logFile: string, { id, answer, closedSeq }: Attempt): Line[] {
  if (answer?.via !== 'device' || closedSeq === undefined) return []
  const attached: Line[] = []
  for (const line of readLines(logFile, closedSeq)) {
    if (line.seq > closedSeq + END_LINES * 2) break
    if (line.attempt === id && isEnclosure(line)) attached.push(line)
  }
  return attached
}

export function readReport(attempt: Attempt, state: State, logFile: string): AttemptReport {
  const deepLines = readDeepLines({ logFile }, state, attempt)
  const lines = readTimeline(logFile, attempt, state, deepLines)
  const findings = standingFindings(attempt, state, deepLines, lines)
  const standing = new Set<Line>(findings)
  const timeline = lines.filter((line) => line.kind !== 'call' || standing.has(line))
  const atLoad = findings.filter(({ at, data }) => data.atLoad && at < beginningOf(attempt))
  const report = {
    ...reportOn(attempt, { ...state, traceOf: createTraceLookup(logFile, state) }, timeline),
    stored: unshownReads(attempt, deepLines, timeline),
    traced: deepLines.some((line) => line.kind === 'trace' && !line.data.methodsOnly) || undefined,
    atLoad: atLoad.length > 0 ? atLoad.slice(0, FINDINGS_AT_LOAD) : undefined,
  }
  return attempt.state === 'answered' ? { ...report, next: stepAfterAttempt(report, state) } : report
}

/** The URL of the page where the person tapped Start, or else where they first saw the card or recording began. */
export function startingAddress(logFile: string, attempt: Attempt): string | undefined {
  let card: Line | undefined
  for (const line of readLines(logFile, attempt.openedSeq)) {
    if (line.seq > (attempt.closedSeq ?? Infinity)) break
    if (line.kind !== 'attempt' || line.attempt !== attempt.id || !line.device) continue
    card = line.name === 'started' ? line : (card ?? line)
    if (line.name === 'started') break
  }
  if (!card) return undefined
  const since = attempt.lookback?.since ?? Infinity
  let address: string | undefined
  for (const line of readLinesBackwards(logFile, card.seq)) {
    if (line.kind !== 'navigation' || line.device !== card.device) continue
    // Skip other streams, which may be iframes, unless the attempt looks back and so may have begun on an earlier page.
    if (!attempt.lookback && line.stream !== card.stream) continue
    address = line.data.url
    if (line.at <= since) break
  }
  return address
}

export function openAttempt(journal: Journal, spec: AttemptSpec): Attempt {
  const id = nextAttemptId(journal.state)
  journal.append([{ kind: 'attempt', name: 'opened', attempt: id, data: spec }])
  return findAttempt(journal.state, id) as Attempt
}

/** Counts what has happened since a time, for an attempt that starts in the past. */
export function lookBack(
  logFile: string,
  state: State,
  since: number,
  watched: Pick<AttemptSpec, 'expect' | 'expectAbsent'>,
): AttemptSpec['lookback'] {
  const tally = emptyTally()
  // Leave out the agent's own attempts, which the person did not do. Keep one that ran all along, as a server does.
  const isServer = (attempt: Attempt): boolean =>
    mayBeServer(attempt) && attempt.state === 'pending' && attempt.openedAt < since
  const except = state.attempts
    .filter((attempt) => attempt.trigger.type !== 'checkpoint' && !isServer(attempt))
    .map(({ id }) => id)
  let fromSeq = state.seq + 1
  for (const line of readLinesBackwards(logFile)) {
    // A line is never received before its event happened, so no earlier line can be in range.
    if (Date.parse(line.ts) < since) break
    if (line.at < since || !isEvidence(line) || isDeep(line)) continue
    if (isEnclosure(line) || except.includes(line.attempt ?? '')) continue
    const page = line.device ? state.streams[streamKey(line.device, line.stream ?? '')] : undefined
    // If the page was hot-updated after this line, the line came from older code.
    addToTally(tally, line, watched, page && Math.min(page.freshAt, line.at))
    fromSeq = line.seq
  }
  return { since, fromSeq, except, tally }
}
