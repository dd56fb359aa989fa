import { setImmediate as giveWay } from 'node:timers/promises'
import * as z from 'zod'
import { UsageError } from '../errors.ts'
import { isEvidenceOf, requireAttempt } from '../model/attempt.ts'
import {
  compareOutlines,
  contrastValues,
  type Difference,
  type Outline,
  outlineOf,
  type StepDifference,
} from '../model/diff.ts'
import type { Line } from '../model/line.ts'
import { startAfterLoad } from '../model/start.ts'
import { evidenceOf } from '../model/tally.ts'
import { clip, duration, paragraph, plural } from '../plain.ts'
import { requireSession, type SessionQuery } from '../store/project.ts'
import { readLine, readLines } from '../store/reader.ts'
import type { Recording } from '../store/recordings.ts'
import { loadState } from '../store/snapshot.ts'
import { summariseRecording } from '../store/summary.ts'
import { placeOf, summariseLine } from '../text/event.ts'
import { argument } from './fields.ts'
import { text } from './inputs.ts'
import { callerOperation } from './operation.ts'

const MAX_CHANGES = 15
const GIVE_WAY_EVERY_LINES = 2000

interface Side {
  attempt: string
  result: string
  events: number
  /** Nothing was lost. */
  complete: boolean
}

export type Comparison = Difference & { a: Side; b: Side; origin?: string | undefined }

export interface Reading {
  side: Side
  logFile: string
  outline: Outline[]
  origin?: string | undefined
}

interface Stretch {
  first?: number
  last?: number | undefined
  includes?(line: Line): boolean
}

/** Keeps the last line of each request. It gives way often, since a relay may be serving it. */
async function readOutline(
  logFile: string,
  { first = 1, last = Infinity, includes = () => true }: Stretch,
): Promise<Outline[]> {
  const outline: Outline[] = []
  for (const line of readLines(logFile, first - 1)) {
    if (line.seq > last) break
    if (includes(line)) outline.push(outlineOf(line))
    if (line.seq % GIVE_WAY_EVERY_LINES === 0) await giveWay()
  }
  const lastOfRequest = new Map<string, Outline>()
  for (const one of outline) if (one.request) lastOfRequest.set(one.request, one)
  return outline.filter((one) => !one.request || lastOfRequest.get(one.request) === one)
}

export async function readAttempt(recording: Recording, id: string): Promise<Reading> {
  const { logFile } = recording
  const state = loadState(recording)
  const attempt = requireAttempt(state, id)
  const start = startAfterLoad(attempt)
  const outline = await readOutline(logFile, {
    first: attempt.lookback?.fromSeq ?? attempt.openedSeq,
    last: attempt.closedSeq ?? state.seq,
    includes: (line) => line.seq === start?.seq || isEvidenceOf(attempt, line),
  })
  outline.sort((a, b) => a.at - b.at || a.seq - b.seq)
  const { events, complete } = attempt.evidence ?? evidenceOf(attempt)
  const result = (attempt.state === 'answered' && attempt.answer?.result) || attempt.state
  return { logFile, outline, origin: state.origin, side: { attempt: attempt.id, result, events, complete } }
}

export async function readAgentRun(recording: Recording): Promise<Reading> {
  const { logFile } = recording
  const { id, type, status, events, counts } = summariseRecording(recording)
  if (type === 'debug') {
    const hint = `Compare two of its attempts: tapline diff a1 a2 --session ${id}`
    throw new UsageError('not_a_run', `${id} is a debugging session, not an agent’s run.`, hint)
  }
  const outline = await readOutline(logFile, { last: events })
  return { logFile, outline, side: { attempt: id, result: status, events, complete: !counts.gap } }
}

export function compareReadings(a: Reading, b: Reading): Comparison {
  const { parting, ...difference } = compareOutlines(a.outline, b.outline)
  return {
    a: a.side,
    b: b.side,
    origin: a.origin,
    ...difference,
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
  run: async ({ a, b }, caller) => compareReadings(await readNamed(a, caller), await readNamed(b, caller)),
  render({ a, b, changes, unchanged, parting, origin }) {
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
    )
  },
})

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
  // How often a duration was measured says nothing.
  const facts = [kind === 'perf' && took ? undefined : count, shown, took]
  return `  ${kind.padEnd(8)} ${clip(what, 100)}: ${facts.filter(Boolean).join('; ')}`
}

export function partingText(
  { matched, a, b }: NonNullable<Difference['parting']>,
  names: [string, string],
  origin?: string,
): string {
  const row = (name: string, line: Line | undefined): string =>
    `  ${name}: ${line ? `#${line.seq} ${line.kind} ${summariseLine(line, origin)}  ${placeOf(line)}`.trimEnd() : 'nothing more'}`
  return paragraph(`They part after ${plural(matched, 'matching step')}:`, row(names[0], a), row(names[1], b))
}
