import * as z from 'zod'
import { TaplineError } from '../errors.ts'
import { type Attempt, beginningOf, isPersons, personsAttemptAt, requireAttempt } from '../model/attempt.ts'
import { pageOf } from '../model/base/envelope.ts'
import type { Site } from '../model/base/trace-data.ts'
import { blindSpotsOf } from '../model/blind-spots.ts'
import { type Causes, causesIn } from '../model/calls/causes.ts'
import { CLOCK_SLACK_MS } from '../model/calls/standing.ts'
import { type Call, callersOf, joinBatches } from '../model/calls/trace.ts'
import { type CallRow, countOf, foldedRows, isFiltering, matcherOf } from '../model/calls/tree.ts'
import { deepStatusOf } from '../model/deep.ts'
import type { Line } from '../model/line.ts'
import type { State } from '../model/state.ts'
import { stepInCase } from '../model/verdict/next-step.ts'
import { clip, paragraph, plural, words } from '../plain.ts'
import { readDeepLines } from '../store/deep.ts'
import { requireSession } from '../store/project.ts'
import { readLine, readLines, readLinesBackwards } from '../store/reader.ts'
import type { Recording } from '../store/recordings.ts'
import { loadState } from '../store/snapshot.ts'
import { firstBatchLines, readBatches, readBatchesAround } from '../store/traces.ts'
import { chooseRows, treeText } from '../text/calls.ts'
import { deepText } from '../text/deep.ts'
import { nextLine } from '../text/next-line.ts'
import { argument, flag, toggle } from './fields.ts'
import { text, whole } from './inputs.ts'
import { callerCall, callerOperation } from './operation.ts'

const MAX_BYTES = 4000
const FOOTER_BYTES = 420
const MAX_ROWS = 1000
const MAX_ROWS_IN_VIEWER = 200
const OCCASION_KINDS = new Set(['touch', 'input', 'navigation', 'network', 'perf'])
const LATE_LINES = 1000
const LEAD_IN_MS = 30_000
const METHODS_ONLY =
  'In a mini program only registered methods, lifetimes, observers and event handlers are traced. Any other function may have run unseen. One that was not found by name is shown where it was registered, or at line 1 of its page.'

const input = z.object({
  attempt: argument('such as a1', text(20)),
  fn: flag('<name>', 'only this function', text(200).optional()),
  file: flag('<text>', 'only files with this in their path', text(500).optional()),
  grep: flag(
    '<text>',
    'only calls that got or gave this value',
    z.coerce.string().min(1).max(1000).optional(),
  ),
  after: flag('<seq>', 'only from this event on', whole.optional(), {
    note: '0 for all since the page loaded',
  }),
  slow: toggle('only slow calls, and those behind a freeze'),
})
type Input = z.output<typeof input>

interface Calls {
  attempt: string
  calls: CallRow[]
  /** How many matching calls no row stands for. */
  omitted: number
  /** How many calls the same pages made before the attempt began. With a filter, only matching calls count. */
  earlier: number
  /** Sentences that say what the trace is missing. */
  caveats: string[]
  next: string | undefined
}

/** Reads the events that may have triggered the calls in these batches, from the same pages and shortly before them. */
function readCauses({ logFile }: Recording, state: State, batches: Line[]): Causes {
  const pages = new Set(batches.map(pageOf))
  const since = batches.reduce((first, { at }) => Math.min(first, at), Infinity) - LEAD_IN_MS
  const lastSeq = batches.reduce((last, { seq }) => Math.max(last, seq), 0)
  const isWanted = (line: Line): boolean => OCCASION_KINDS.has(line.kind) && pages.has(pageOf(line))
  const lines: Line[] = []
  // A line's receipt time is never before its event time, and ordinary events are sent before the deep record.
  for (const line of readLinesBackwards(logFile, lastSeq)) {
    if (Date.parse(line.ts) < since) break
    if (isWanted(line)) lines.push(line)
  }
  for (const line of readLines(logFile, lastSeq)) {
    if (line.seq > lastSeq + LATE_LINES) break
    if (isWanted(line)) lines.push(line)
  }
  return causesIn(
    lines.sort((a, b) => a.at - b.at || a.seq - b.seq),
    state.origin,
  )
}

function noTrace(attempt: Attempt, state: State): TaplineError {
  const status = deepStatusOf(attempt, state)
  const why = isPersons(attempt)
    ? (deepText(attempt.id, status) ?? 'None of the scripts that its page ran was traced.')
    : 'Only a person’s checkpoint or report has one.'
  return new TaplineError(
    'no_calls',
    `${attempt.id} has no call trace. ${why}`,
    'Calls are traced in a page that comes through the proxy, and in a mini program’s methods, unless start had --light. Open a checkpoint, and have the person tap Start.',
  )
}

function timeOfEvent({ logFile }: Recording, seq: number): number {
  const line = seq === 0 ? { at: -Infinity } : readLine(logFile, seq)
  if (line) return line.at - CLOCK_SLACK_MS
  throw new TaplineError('unknown_event', `This session has no event #${seq}.`, '`tapline logs` lists them.')
}

function callsIn(lines: Line[]): number {
  return lines.reduce((sum, line) => sum + (line.kind === 'trace' ? line.data.calls : 0), 0)
}

function caveatsOf(attempt: Attempt, state: State, lines: Line[], read: number): string[] {
  const untraced = blindSpotsOf(attempt, state).filter(({ what }) => what === 'script')
  const isAnyUnplaced = lines.some((line) => line.kind === 'trace' && line.data.unplaced)
  return [
    lines.some((line) => line.kind === 'trace' && line.data.methodsOnly) && METHODS_ONLY,
    deepText(attempt.id, deepStatusOf(attempt, state)),
    attempt.tally.paused && 'Nothing was traced while recording was paused.',
    untraced.length > 0 && `Not traced: ${clip(untraced.map(({ text }) => text).join('; '), 250)}.`,
    isAnyUnplaced && 'Some calls could not be placed in the source, and are missing.',
    read < lines.length && `${lines.length - read} of the trace’s files are missing or damaged.`,
  ].filter((caveat) => typeof caveat === 'string')
}

function readCalls(recording: Recording, { attempt: id, after, ...filter }: Input): Calls {
  const state = loadState(recording)
  const attempt = requireAttempt(state, id)
  const lines = readDeepLines(recording, state, attempt).filter(({ kind }) => kind === 'trace')
  if (lines.length === 0) throw noTrace(attempt, state)
  const since = after === undefined ? beginningOf(attempt) : timeOfEvent(recording, after)
  const isEarlier = ({ at, ms = 0 }: Line): boolean => at + ms < since
  const own = lines.filter((line) => !isEarlier(line))
  // No tree could show all of a long attempt, so only its end is read.
  const wanted = isFiltering(filter) ? lines : firstBatchLines(own.toReversed())
  const batches = readBatches(recording.logFile, wanted)
  const all = joinBatches(batches)
  const matches = matcherOf(filter, all)
  const countMatches = (calls: Call[]): number => countOf(calls.filter(matches), filter.grep === undefined)
  const calls = all.filter(({ at }) => at >= since)
  const rows = Array.from(foldedRows(calls, readCauses(recording, state, wanted), filter), ([row]) => row)
  const kept = rows.length > MAX_ROWS ? chooseRows(rows, MAX_ROWS, () => 1) : rows
  const unread = isFiltering(filter)
    ? { own: 0, earlier: 0 }
    : { own: callsIn(own) - callsIn(wanted), earlier: callsIn(lines.filter(isEarlier)) }
  return {
    attempt: attempt.id,
    calls: kept,
    omitted: countMatches(calls) + unread.own - sumOfCounts(kept),
    earlier: after === undefined ? countMatches(all.filter(({ at }) => at < since)) + unread.earlier : 0,
    caveats: caveatsOf(attempt, state, wanted, batches.length),
    next: stepInCase(state),
  }
}

function sumOfCounts(rows: CallRow[]): number {
  return rows.reduce((sum, { count }) => sum + count, 0)
}

export const calls = callerOperation({
  name: 'calls',
  input,
  run: (given, caller) => readCalls(requireSession(caller), given),
  render({ attempt, calls: rows, omitted, earlier, caveats, next }, given) {
    const total = sumOfCounts(rows) + omitted
    const isFiltered = isFiltering(given)
    const head = paragraph(
      `${attempt}: ${plural(total, isFiltered ? 'matching call' : 'call')}${isFiltered ? '' : ' of the app’s own functions'}.`,
      ...caveats.map((caveat) => clip(caveat, 280)),
    )
    const { text, shown } = treeText(
      rows,
      MAX_BYTES - FOOTER_BYTES - Buffer.byteLength(paragraph(head, nextLine(next))),
    )
    const leftOut = total - sumOfCounts(shown)
    return paragraph(
      head,
      text,
      given.grep !== undefined &&
        total === 0 &&
        'Only the first calls of a busy function have values, and long values are cut, so that value may still have occurred.',
      leftOut > 0 &&
        `Left out: ${plural(leftOut, 'call')}. Narrow it with --fn <name>, --file <text>, --grep <value>, --after <seq> or --slow, or add --json.`,
      earlier > 0 &&
        words(
          `Before ${attempt} began, its pages made ${plural(earlier, isFiltered ? 'such call' : 'call')}:`,
          'add --after 0.',
        ),
      nextLine(next),
    )
  },
})

export interface CallsAfter {
  calls: (CallRow & Pick<Site, 'code'>)[]
  omitted: number
  attempt?: string | undefined
}

/** For the viewer: the calls that a tap, a response or a load triggered, or all the calls of one batch. */
export const callsAfter = callerCall({
  name: 'calls-after',
  input: z.object({ seq: z.number() }),
  run({ seq }, caller): CallsAfter {
    const recording = requireSession(caller)
    const state = (caller.stateOf ?? loadState)(recording)
    const line = readLine(recording.logFile, seq)
    if (!line) return { calls: [], omitted: 0 }
    const batches = readBatchesAround(recording.logFile, state, line)
    if (batches.length === 0) return { calls: [], omitted: 0 }
    const causes = readCauses(
      recording,
      state,
      batches.map((batch) => batch.line),
    )
    const cause = causes.causeAt(seq)
    const isOwn = (call: Call): boolean => {
      if (line.kind === 'trace' || line.kind === 'call') return call.line.deepN === line.deepN
      return causes.causeOf(callersOf(call).at(-1) ?? call) === cause
    }
    const own = joinBatches(batches).filter(isOwn)
    const rows = Array.from(foldedRows(own, causes), ([row, [{ site }]]) => ({ ...row, code: site.code }))
    const kept = chooseRows(rows, MAX_ROWS_IN_VIEWER, () => 1)
    return {
      calls: kept,
      omitted: countOf(own) - sumOfCounts(kept),
      attempt: personsAttemptAt(state, line.at),
    }
  },
})
