import * as z from 'zod'
import { TaplineError, UsageError } from '../errors.ts'
import { isEvidenceOf, requireAttempt } from '../model/attempt.ts'
import type { StoredLine } from '../model/base/envelope.ts'
import { callsThatLedTo } from '../model/calls/led-to.ts'
import { joinBatches } from '../model/calls/trace.ts'
import { rowOf } from '../model/calls/tree.ts'
import { asStored, isErrorLine, type Line } from '../model/line.ts'
import { checkLine, parseLine } from '../model/parse-line.ts'
import { paragraph } from '../plain.ts'
import { requireSession } from '../store/project.ts'
import {
  newestSeq,
  offsetAfter,
  readChunks,
  readChunksBackwards,
  readLine,
  textLines,
} from '../store/reader.ts'
import { filesFolder, type Recording } from '../store/recordings.ts'
import { loadState } from '../store/snapshot.ts'
import { readBatchesAround } from '../store/traces.ts'
import type { DescribedRow } from '../text/calls.ts'
import { renderDetail } from '../text/detail.ts'
import { clockTime, formatRow, summariseLine } from '../text/event.ts'
import { argument, flag } from './fields.ts'
import { names, parseDuration, text, whole } from './inputs.ts'
import { callerOperation } from './operation.ts'

/** The CLI's default with `--json`, which a program reads. */
export const JSON_LIMIT = 1000

const MAX_CALLERS = 8
/** These lines only point to files, which `screen` and `calls` read. They are listed only if asked for by kind or name. */
const BULK_KINDS = ['film', 'trace', 'replay']

const logsInput = z.object({
  attempt: flag('<id>', 'only this attempt’s events', text(20).optional()),
  kind: flag('<kind>', 'probe, console, error, network, touch, …', names.optional()),
  name: flag('<name>', 'a probe’s name, a console level, …', names.optional()),
  grep: flag(
    '<pattern>',
    'text or a regular expression, in any letter case',
    z.string().min(1).max(1000).optional(),
  ),
  since: flag('<seq>', 'after this event, or within a time such as 5m', z.coerce.string().optional()),
  limit: flag('<n>', 'how many', whole.default(50), {
    note: `default: 50, or ${JSON_LIMIT} with --json; 0 for all`,
  }),
})
export type LogsInput = z.output<typeof logsInput>

export interface Query {
  afterSeq: number
  /** Rules out a chunk or a line before it is parsed. */
  mayMatch(text: string): boolean
  matches(line: Line): boolean
}

/** A pattern matches as literal text, and also as a regular expression if it is a valid one. */
function patternOf(grep: string): RegExp {
  const literal = JSON.stringify(grep)
    .slice(1, -1)
    .replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')
  try {
    return new RegExp(literal === grep ? grep : `${new RegExp(grep).source}|${literal}`, 'im')
  } catch {
    return new RegExp(literal, 'i')
  }
}

export function queryOf(recording: Recording, { attempt: id, kind, name, grep, since }: LogsInput): Query {
  const attempt = id === undefined ? undefined : requireAttempt(loadState(recording), id)
  const sinceSeq = /^#?(\d+)$/.exec(since ?? '0')?.[1]
  const ago = sinceSeq === undefined ? parseDuration(since ?? '') : 0
  if (ago === undefined)
    throw new UsageError(
      'bad_input',
      `Wrong since: ${JSON.stringify(since)}.`,
      'Give a seq such as 120, or a time such as 5m.',
    )
  const sinceTime = sinceSeq === undefined ? Date.now() - ago : -Infinity
  const kinds = kind?.map((typed) => typed.toLowerCase())
  const pattern = grep === undefined ? undefined : patternOf(grep)
  const needles = (name ?? kinds)?.map((value) => JSON.stringify(value))
  return {
    afterSeq: Math.max(
      Number(sinceSeq ?? 0),
      attempt ? (attempt.lookback?.fromSeq ?? attempt.openedSeq) - 1 : 0,
    ),
    mayMatch: (text) =>
      (needles?.some((needle) => text.includes(needle)) ?? true) && (pattern?.test(text) ?? true),
    matches: (line) =>
      !(line.at < sinceTime) &&
      (kinds?.includes(asStored(line).kind) ?? (!!name || !BULK_KINDS.includes(line.kind))) &&
      (name?.includes(line.name) ?? true) &&
      (!attempt || line.attempt === attempt.id || isEvidenceOf(attempt, line)),
  }
}

function matching(bytes: Buffer, query: Query): Line[] {
  if (!query.mayMatch(bytes.toString())) return []
  return textLines(bytes).flatMap((text) => {
    const line = query.mayMatch(text) ? parseLine(text) : undefined
    return line && line.seq > query.afterSeq && query.matches(line) ? line : []
  })
}

/** Yields every match in order, one chunk of the log at a time. */
export function* allMatches({ logFile }: Recording, query: Query): Generator<Line[]> {
  for (const { bytes } of readChunks(logFile, offsetAfter(logFile, query.afterSeq)))
    yield matching(bytes, query)
}

function* lastMatches({ logFile }: Recording, query: Query): Generator<Line[]> {
  for (const bytes of readChunksBackwards(logFile)) {
    yield matching(bytes, query).reverse()
    if (Number(/^\{"seq":(\d+)/.exec(bytes.toString('latin1', 0, 30))?.[1]) <= query.afterSeq) return
  }
}

export function logRow(line: Line): string {
  return formatRow(line, clockTime(line.at), summariseLine(line))
}

export const logs = callerOperation({
  name: 'logs',
  input: logsInput,
  run(input, caller): { events: Line[]; more?: 'earlier' | 'later' } {
    const recording = requireSession(caller)
    // With `--since <seq>`, read forwards so that the output can be paged. Otherwise show the latest lines.
    const isForward = /^#?\d+$/.test(input.since ?? '')
    const limit = input.limit || Infinity
    const found: Line[] = []
    for (const lines of (isForward ? allMatches : lastMatches)(recording, queryOf(recording, input))) {
      if (found.push(...lines) > limit) break
    }
    const events = found.slice(0, limit)
    const leftOut = isForward ? 'later' : 'earlier'
    return {
      events: isForward ? events : events.reverse(),
      more: found.length > limit ? leftOut : undefined,
    }
  },
  render: ({ events, more }) =>
    paragraph(...events.map(logRow), leftOutText(events, more)) || 'No events match.',
})

export function leftOutText(events: Line[], more: 'earlier' | 'later' | undefined): string | undefined {
  if (more === 'later') return `There are more: add --since ${events.at(-1)?.seq}, or --limit 0 for all.`
  return (
    more &&
    `These are the last ${events.length}. For earlier ones, raise --limit (0 for all) or page with --since 0.`
  )
}

function ledTo(recording: Recording, line: Line): DescribedRow[] | undefined {
  if (!line.device || !(line.kind === 'call' || isErrorLine(line))) return undefined
  const calls = joinBatches(readBatchesAround(recording.logFile, loadState(recording), line))
  const chain = callsThatLedTo(line, calls).slice(0, MAX_CALLERS)
  return chain.length > 0 ? chain.map((call) => rowOf([call], false)) : undefined
}

export const show = callerOperation({
  name: 'show',
  input: z.object({ seq: argument('an event’s number', whole) }),
  run({ seq }, caller): StoredLine & { image?: string; calls?: DescribedRow[] } {
    const recording = requireSession(caller)
    const line = readLine(recording.logFile, seq)
    if (line) {
      const file = line.kind === 'look' ? line.data.file : undefined
      return {
        ...asStored(line),
        image: file && `${filesFolder(recording)}/${file}`,
        calls: ledTo(recording, line),
      }
    }
    throw new TaplineError(
      'unknown_event',
      `This session has no event #${seq}.`,
      `Its last is #${newestSeq(recording.logFile)}. \`tapline logs\` lists them.`,
    )
  },
  render: ({ image, calls, ...stored }) => renderDetail(checkLine(stored), image, calls),
})
