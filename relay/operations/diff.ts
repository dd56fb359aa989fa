import { setImmediate as giveWay } from 'node:timers/promises'
import * as z from 'zod'
import type { ScreenItem } from '../../probes/core/screen-wire.ts'
import { UsageError } from '../errors.ts'
import { compareRuns } from '../model/agent-runs/run-diff.ts'
import { createRunOutliner } from '../model/agent-runs/run-outline.ts'
import { type Attempt, beginningOf, isEvidenceOf, requireAttempt } from '../model/attempt.ts'
import { type CallsDifference, compareCalls, type TracedSide } from '../model/calls/compare.ts'
import { joinBatches } from '../model/calls/trace.ts'
import { deepStatusOf, isDeep } from '../model/deep.ts'
import {
  compareOutlines,
  contrastValues,
  type Difference,
  type Outline,
  outlineOf,
  type StepDifference,
} from '../model/diff.ts'
import { isEvidence, type Line } from '../model/line.ts'
import { compareScreens, momentOfAnswer, screenTextAt } from '../model/screen.ts'
import { startAfterLoad } from '../model/start.ts'
import type { State } from '../model/state.ts'
import { evidenceOf } from '../model/tally.ts'
import { stepInCase } from '../model/verdict/next-step.ts'
import { clip, duration, paragraph, plural } from '../plain.ts'
import { readReport } from '../store/attempts.ts'
import { readBodyOf, readDeepLines } from '../store/deep.ts'
import { requireSession, type SessionQuery } from '../store/project.ts'
import { readLine, readLines } from '../store/reader.ts'
import type { Recording } from '../store/recordings.ts'
import { loadState } from '../store/snapshot.ts'
import { summariseRecording } from '../store/summary.ts'
import { firstBatchLines, isTraceWhole, readBatches } from '../store/traces.ts'
import { callsDifferenceText } from '../text/calls.ts'
import { placeOf, summariseLine } from '../text/event.ts'
import { nextLine } from '../text/next-line.ts'
import { argument } from './fields.ts'
import { text } from './inputs.ts'
import { callerOperation } from './operation.ts'

const MAX_CHANGES = 15
const MAX_SCREEN_TEXTS = 5
const GIVE_WAY_EVERY_LINES = 2000

interface Side {
  attempt: string
  result: string
  events: number
  /** Nothing was lost. */
  complete: boolean
}

export interface Comparison extends Difference {
  a: Side
  b: Side
  origin?: string | undefined
  /** Set if both attempts have a call trace. */
  calls?: CallsDifference | undefined
  /** The lines of text that only one side's screen showed at its answer. Set if both screens were recorded. */
  screen?: { onlyA: string[]; onlyB: string[] } | undefined
}

export interface Reading {
  side: Side
  logFile: string
  outline: Outline[]
  /** This side is an agent's run, and not an attempt. */
  isRun?: boolean
  origin?: string | undefined
  /** Set once the attempt's deep record has arrived. */
  deep?: { outline: Outline[]; screen: ScreenItem[] | undefined } | undefined
  trace?: (TracedSide & { findings: Outline[]; startAt: number | undefined; hasLoad: boolean }) | undefined
}

interface Stretch {
  first?: number
  last?: number | undefined
  includes?(line: Line): boolean
}

/**
 * Outlines a range of the log, keeping only the last line of each request. Yields to the event loop often,
 * because this may be running inside a relay.
 */
async function readOutline(
  logFile: string,
  { first = 1, last = Infinity, includes = () => true }: Stretch,
  outlineLine = outlineOf,
): Promise<Outline[]> {
  const outline: Outline[] = []
  for (const line of readLines(logFile, first - 1)) {
    if (line.seq > last) break
    if (includes(line)) outline.push(outlineLine(line))
    if (line.seq % GIVE_WAY_EVERY_LINES === 0) await giveWay()
  }
  const lastOfRequest = new Map<string, Outline>()
  for (const one of outline) if (one.request) lastOfRequest.set(one.request, one)
  return outline.filter((one) => !one.request || lastOfRequest.get(one.request) === one)
}

function readTrace(logFile: string, state: State, attempt: Attempt): Reading['trace'] {
  const lines = readDeepLines({ logFile }, state, attempt).filter(
    ({ kind, at, ms = 0 }) => kind === 'trace' && at + ms >= beginningOf(attempt),
  )
  const first = firstBatchLines(lines)
  const batches = readBatches(logFile, first)
  if (batches.length === 0) return undefined
  const { timeline } = readReport(attempt, state, logFile)
  return {
    calls: joinBatches(batches).filter(({ at }) => at >= beginningOf(attempt)),
    isWhole: isTraceWhole(attempt, state, lines, batches),
    isCut: first.length < lines.length,
    findings: timeline.filter(({ kind }) => kind === 'call').map(outlineOf),
    startAt: attempt.lookback ? undefined : attempt.start?.at,
    hasLoad: !!startAfterLoad(attempt),
  }
}

function readDeep(recording: Recording, state: State, attempt: Attempt): Reading['deep'] {
  if (deepStatusOf(attempt, state).state !== 'sent') return undefined
  const lines = readDeepLines(recording, state, attempt)
  const steps = lines.filter(
    (line) => line.kind !== 'call' && line.at >= beginningOf(attempt) && isEvidence(line),
  )
  const screen = screenTextAt(lines, momentOfAnswer(attempt), (line) => readBodyOf(recording, line))
  return { outline: steps.map(outlineOf), screen: screen?.items }
}

export async function readAttempt(recording: Recording, id: string): Promise<Reading> {
  const { logFile } = recording
  const state = loadState(recording)
  const attempt = requireAttempt(state, id)
  const start = startAfterLoad(attempt)
  const outline = await readOutline(logFile, {
    first: attempt.lookback?.fromSeq ?? attempt.openedSeq,
    last: attempt.closedSeq ?? state.seq,
    includes: (line) => line.seq === start?.seq || (!isDeep(line) && isEvidenceOf(attempt, line)),
  })
  outline.sort((a, b) => a.at - b.at || a.seq - b.seq)
  const { events, complete } = attempt.evidence ?? evidenceOf(attempt)
  const result = (attempt.state === 'answered' && attempt.answer?.result) || attempt.state
  const side = { attempt: attempt.id, result, events, complete }
  const [deep, trace] = [readDeep(recording, state, attempt), readTrace(logFile, state, attempt)]
  return { logFile, outline, origin: state.origin, side, deep, trace }
}

export async function readAgentRun(recording: Recording): Promise<Reading> {
  const { logFile } = recording
  const { id, type, status, events, counts } = summariseRecording(recording)
  if (type === 'debug') {
    const hint = `Compare two of its attempts: tapline diff a1 a2 --session ${id}`
    throw new UsageError('not_a_run', `${id} is a debugging session, not an agent’s run.`, hint)
  }
  const outline = await readOutline(logFile, { last: events }, createRunOutliner())
  return {
    logFile,
    outline,
    isRun: true,
    side: { attempt: id, result: status, events, complete: !counts.gap },
  }
}

/** The traces are compared from Start, unless both attempts loaded the page first. */
function compareTraces({ trace: a }: Reading, { trace: b }: Reading): CallsDifference | undefined {
  if (!a || !b) return undefined
  const comparesLoads = a.hasLoad && b.hasLoad
  const steps = ({ calls, isWhole, isCut, startAt = 0 }: typeof a): TracedSide => ({
    calls: comparesLoads ? calls : calls.filter(({ at }) => at >= startAt),
    isWhole,
    isCut,
  })
  return compareCalls(steps(a), steps(b))
}

export function compareReadings(a: Reading, b: Reading): Comparison {
  // A finding does not count as gone if the other attempt could not have recorded it.
  const outlineWith = ({ outline, deep, trace }: Reading, other: Reading): Outline[] =>
    [...outline, ...((other.deep && deep?.outline) || []), ...((other.trace && trace?.findings) || [])].sort(
      (x, y) => x.at - y.at || x.seq - y.seq,
    )
  const { parting, ...difference } =
    a.isRun && b.isRun
      ? compareRuns(a.outline, b.outline)
      : compareOutlines(outlineWith(a, b), outlineWith(b, a))
  return {
    a: a.side,
    b: b.side,
    origin: a.origin,
    ...difference,
    calls: compareTraces(a, b),
    screen: a.deep?.screen && b.deep?.screen && compareScreens(a.deep.screen, b.deep.screen),
    parting: parting && {
      matched: parting.matched,
      a: parting.a && readLine(a.logFile, parting.a.seq),
      b: parting.b && readLine(b.logFile, parting.b.seq),
    },
  }
}

/** The name is an attempt of the session, or else an agent's run. */
function readNamed(name: string, query: SessionQuery): Promise<Reading> {
  if (/^a?\d+$/i.test(name)) return readAttempt(requireSession(query), name)
  return readAgentRun(requireSession({ ...query, session: name }))
}

export const diff = callerOperation({
  name: 'diff',
  input: z.object({
    a: argument('an attempt, or an agent’s run', text(140)),
    b: argument('the one to compare it with', text(140)),
  }),
  async run({ a, b }, caller) {
    const [first, second] = [await readNamed(a, caller), await readNamed(b, caller)]
    const next = first.isRun || second.isRun ? undefined : stepInCase(loadState(requireSession(caller)))
    return { ...compareReadings(first, second), next }
  },
  render({ a, b, changes, unchanged, parting, origin, calls, screen, next }) {
    const side = ({ attempt, result, events, complete }: Side): string =>
      `${attempt} ${result} (${plural(events, 'event')}${complete ? '' : ', incomplete'})`
    return paragraph(
      `${side(a)} → ${side(b)}`,
      ...changes.slice(0, MAX_CHANGES).map(changeRow),
      changes.length > MAX_CHANGES && `…and ${changes.length - MAX_CHANGES} more, which --json has.`,
      changes.length > 0
        ? `${unchanged} other kinds of event are the same.`
        : 'No difference in counts, values, statuses or errors.',
      parting && partingText(parting, [a.attempt, b.attempt], origin),
      screen && screensText(screen, [a.attempt, b.attempt]),
      calls && callsDifferenceText(calls, [a.attempt, b.attempt]),
      nextLine(next),
    )
  },
})

function screensText({ onlyA, onlyB }: NonNullable<Comparison['screen']>, [a, b]: [string, string]): string {
  if (onlyA.length + onlyB.length === 0) return 'The screens at the two answers have the same text.'
  // Join with `|`, because a page's text has commas and quotes of its own.
  const row = (name: string, texts: string[]): string | false => {
    const shown = texts.slice(0, MAX_SCREEN_TEXTS).map((text) => clip(text, 60))
    const rest = texts.length - shown.length
    return texts.length > 0 && `  only in ${name}: ${shown.join(' | ')}${rest > 0 ? ` and ${rest} more` : ''}`
  }
  return paragraph('The screens at the two answers differ:', row(a, onlyA), row(b, onlyB))
}

function countText([before, after]: StepDifference['counts']): string {
  if (before === after) return `${before}×`
  const change = `${before}× → ${after}×`
  if (after === 0) return `${change} (gone)`
  return before === 0 ? `${change} (new)` : change
}

function changeRow({ kind, what, counts, values, ms }: StepDifference): string {
  const count = countText(counts)
  const shown =
    values &&
    contrastValues(values, 100)
      .map((text) => text || 'none')
      .join(' → ')
  const took = ms?.map((longest, side) => (counts[side] === 0 ? 'none' : duration(longest))).join(' → ')
  // Omit the count where it means nothing: for a measured duration, and for a run's settings.
  const isCounted = !(kind === 'perf' && took) && kind !== 'run'
  const facts = [isCounted && count, shown, took]
  return `  ${kind.padEnd(8)} ${clip(what, 100)}: ${facts.filter(Boolean).join('; ')}`
}

function partingText(
  { matched, a, b }: NonNullable<Difference['parting']>,
  names: [string, string],
  origin?: string,
): string {
  const row = (name: string, line: Line | undefined): string =>
    `  ${name}: ${line ? `#${line.seq} ${line.kind} ${summariseLine(line, origin)}  ${placeOf(line)}`.trimEnd() : 'nothing more'}`
  return paragraph(
    `They diverge after ${plural(matched, 'matching step')}:`,
    row(names[0], a),
    row(names[1], b),
  )
}
