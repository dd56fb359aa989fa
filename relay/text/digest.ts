import type { Rank } from '../model/base/kind.ts'
import { asStored, errorSignature, kindOf, type Line, rankOf } from '../model/line.ts'
import { withoutSuperseded } from '../model/timeline.ts'
import { clip } from '../plain.ts'
import { formatRow, summariseLine } from './event.ts'
import { gestureRows } from './gesture-rows.ts'

export interface DigestOptions {
  bytes: number
  origin?: string | undefined
  expected: string[]
  /** Errors that the page had before the attempt, by `seq`. */
  preexisting: number[]
  /** If set, each row names its device. Otherwise one tap on each of two phones would read as a double tap. */
  senders?: Record<string, string> | undefined
  /** Keep only the rows that hold this text. */
  focus?: string | undefined
}

export interface Digest {
  rows: string[]
  /** How many lines of each kind the rows stand for. */
  shown: Map<string, number>
}

interface Row {
  line: Line
  /** Computed on demand, since most rows of a long attempt are left out. */
  summary(): string
  /** Equal for true repeats, which differ in nothing but their time. */
  identity: string
  count: number
  /** Every line that the row stands for. */
  parts: Line[]
  isOld: boolean
}

const LAST_ROWS = 5
const MOST_PASSED = 200
/** After this many rows of one probe or error, other events are more informative than further repeats. */
const FLOOD_ROWS = 10
/** Priorities for when not all rows fit. The lowest is kept first. */
const TIERS = { firstFinding: 0, repeatedFinding: 1, context: 2, ordinary: 3, chatter: 4 }

/** Fits an attempt's lines into `bytes`, keeping what an engineer would look at first. */
export function digest(timeline: Line[], options: DigestOptions): Digest {
  const start = timeline[0]?.at ?? 0
  const text = (row: Row): string => {
    const notes = `${row.count > 1 ? ` ×${row.count}` : ''}${row.isOld ? ' (also before this attempt)' : ''}`
    return formatRow(row.line, `+${((row.line.at - start) / 1000).toFixed(3)}`, row.summary() + notes)
  }
  const size = (row: Row): number => Buffer.byteLength(text(row)) + 1

  let rows = fold(toRows(timeline, options), (row) => row.isOld || row.line.kind === 'call')
  if (fitting(rows, size, options.bytes).size < rows.length) {
    rows = fold(rows, (row) => row.line.kind !== 'touch')
    const places = placesOf(rows, options.expected)
    const queue = rows.toSorted((a, b) => (places.get(a) as number) - (places.get(b) as number))
    const kept = fitting(queue, size, options.bytes)
    rows = rows.filter((row) => kept.has(row))
  }
  const shown = new Map<string, number>()
  for (const line of rows.flatMap(({ parts }) => parts)) {
    const { kind } = asStored(line)
    shown.set(kind, (shown.get(kind) ?? 0) + 1)
  }
  return { rows: rows.map(text), shown }
}

/** The rows that fit, in order of priority. A short row may be taken after a few longer ones were skipped. */
function fitting(queue: Row[], size: (row: Row) => number, bytes: number): Set<Row> {
  const kept = new Set<Row>()
  let room = bytes
  let passed = 0
  for (const row of queue) {
    const needed = size(row)
    if (needed <= room) {
      kept.add(row)
      room -= needed
    } else if (++passed > MOST_PASSED) break
  }
  return kept
}

function toRows(timeline: Line[], { origin, preexisting, senders, focus }: DigestOptions): Row[] {
  const old = new Set(preexisting)
  const terms = focus
    ?.toLowerCase()
    .split(',')
    .map((term) => term.trim())
  const lines = withoutSuperseded(timeline)
  const gestures = gestureRows(lines)
  const named = ({ device }: Line, summary: string): string => {
    const sender = device && senders?.[device]
    return sender ? `[${clip(sender, 40)}] ${summary}` : summary
  }
  const isInFocus = ({ kind, loc }: Line, summary: string): boolean =>
    !terms || terms.some((term) => `${kind} ${summary} ${loc?.file ?? ''}`.toLowerCase().includes(term))

  return lines.flatMap((line, index): Row | [] => {
    const summary = (): string => named(line, summariseLine(line, origin))
    const gesture = gestures.get(line)
    // If the focus matches one of a gesture's events, show its events separately.
    const isWhole = !terms || !gesture?.parts.some((part) => isInFocus(part, summariseLine(part, origin)))
    if (gesture && isWhole) {
      if (line.seq !== gesture.line.seq) return []
      const whole = named(line, gesture.summary)
      if (!isInFocus(gesture.line, whole)) return []
      const identity = JSON.stringify([line.device, whole, gesture.line.loc])
      return {
        line: gesture.line,
        parts: [...gesture.parts],
        summary: () => whole,
        identity,
        count: 1,
        isOld: false,
      }
    }
    const isWanted = terms
      ? isInFocus(line, summary())
      : !kindOf(line).isRoutine?.(line, lines[index + 1], lines[index - 1])
    if (!isWanted) return []
    const { kind, name, data, device, loc, hypothesis } = line
    const isOld = old.has(line.seq)
    const facts = isOld
      ? errorSignature(line)
      : [kind, name, device, loc, hypothesis, kindOf(line).identity?.(line) ?? data]
    return { line, parts: [line], summary, identity: JSON.stringify(facts), count: 1, isOld }
  })
}

/** Merges consecutive repeats. Rows for which `anywhere` is true are merged even if they are not consecutive. */
function fold(rows: Row[], anywhere: (row: Row) => boolean): Row[] {
  const firsts = new Map<string, Row>()
  const folded: Row[] = []
  for (const row of rows) {
    const into = anywhere(row) ? firsts.get(row.identity) : folded.at(-1)
    if (into?.identity === row.identity) {
      into.count += row.count
      into.parts.push(...row.parts)
    } else {
      folded.push(row)
      firsts.set(row.identity, row)
    }
  }
  return folded
}

function tierOf(occurrence: number): number {
  if (occurrence === 0) return TIERS.firstFinding
  return occurrence < FLOOD_ROWS ? TIERS.repeatedFinding : TIERS.ordinary
}

/** Each row's position in the priority queue. Within a tier, the groups of findings take turns. */
function placesOf(rows: Row[], expected: string[]): Map<Row, number> {
  const tierSize = rows.length * 2
  const places = new Map<Row, number>()
  const turns = new Map<string, number>()
  const takeTurn = (queue: string): number => {
    const turn = turns.get(queue) ?? 0
    turns.set(queue, turn + 1)
    return turn
  }
  const raise = (row: Row, to: number): unknown => places.set(row, Math.min(places.get(row) ?? to, to))

  let lastTap: Row | undefined
  rows.forEach((row, index) => {
    const { kind, name } = row.line
    const rank: Rank = row.isOld ? 'context' : rankOf(row.line)
    if (typeof rank === 'object') {
      const occurrence = takeTurn(`${rank.group} ${rank.subject}`)
      const isFirst = occurrence === 0
      const isAskedFor = isFirst && kind === 'probe' && expected.includes(name)
      const place = isAskedFor ? 0 : tierOf(occurrence) * tierSize + takeTurn(`${isFirst} ${rank.group}`)
      raise(row, place)
      if (lastTap) raise(lastTap, place)
    } else {
      // A row that is closer to the answer is more likely to matter.
      raise(row, TIERS[rank] * tierSize + rows.length - index)
    }
    if (kind === 'touch') lastTap = row
    if (index >= rows.length - LAST_ROWS) raise(row, rows.length - index - 1)
  })
  return places
}
