import { invocationText, outcomeText, thrownValueText } from '../model/base/call-values.ts'
import type { Loc } from '../model/base/envelope.ts'
import type { CallsDifference, FunctionCount, PlacedCall } from '../model/calls/compare.ts'
import type { CallRow } from '../model/calls/tree.ts'
import { clip, duration, listed, paragraph, words } from '../plain.ts'

export type DescribedRow = Omit<CallRow, 'depth' | 'after'>

const NOTICEABLE_MS = 10
const MAX_INDENT = 12
const FUNCTIONS_LISTED = 6
const LIMITS = {
  holes: 'A trace is not whole, so other functions may have run in only one of the attempts.',
  long: 'Only the start of a very long trace was compared.',
}
const NAMELESS = / callback$|^\(anonymous\)$/
/** Penalties that lower a row's priority, measured in levels of the tree. */
const RANK = { repeat: 3, saysLittle: 6 }

export function locText({ file, line }: Loc): string {
  return `${clip(file, 100)}:${line}`
}

/** Notes on the outcome of a call, and of the calls that are merged into its row. */
export function remarksOf(row: DescribedRow): string {
  const { count, varies, ms = 0, isPartlyTimed, isLate, waiting, caught = [], isSource } = row
  return words(
    caught.length > 0 && `caught ${thrownValueText(caught[0], 80)}`,
    waiting && words(`unsettled after ${duration(waiting.ms)}`, waiting.loc && `at line ${waiting.loc.line}`),
    count > 1 && `×${count}`,
    varies && '(first shown)',
    ms >= NOTICEABLE_MS && words(duration(ms), isPartlyTimed && 'or more'),
    isLate && '(arguments read at exit)',
    isSource && '(the value starts here)',
  )
}

/** `toCents("12,50") → NaN  src/money.ts:4`. `bytes` is about what each of its values may take. */
export function callText(row: DescribedRow, bytes = 80): string {
  const callers = row.callers && `  in ${clip(row.callers.join(' < '), 120)}`
  return `${words(invocationText(row, bytes), outcomeText(row, bytes), remarksOf(row))}  ${locText(row.loc)}${callers ?? ''}`
}

function headingOf({ after: { seq, text } }: CallRow): string {
  return `${words(seq && `#${seq}`, clip(text, 120))}:`
}

function lineOf(row: CallRow, bytes: number): string {
  return `${'  '.repeat(Math.min(row.depth + 1, MAX_INDENT))}${callText(row, bytes)}`
}

/** Ranks rows, lowest first: calls that stand out, and then each function once, from the outermost inwards. */
function ranksOf(rows: CallRow[]): number[] {
  const turns = new Map<string, number>()
  const levels: number[] = []
  return rows.map(({ fn, args, depth, standsOut, isSource }) => {
    const repeats = Math.min(turns.get(fn) ?? 0, 3)
    turns.set(fn, repeats + 1)
    const isNameless = NAMELESS.test(fn)
    levels[depth] = (levels[depth - 1] ?? 0) + (isNameless ? 0 : 1)
    if (isSource || standsOut) return repeats - (isSource ? 6 : 2)
    const saysLittle = isNameless || args === undefined
    return levels[depth] + repeats * RANK.repeat + (saysLittle ? RANK.saysLittle : 0)
  })
}

/** For each row, the index of the first row under its heading. The same heading can come several times. */
function sectionStarts(rows: CallRow[]): number[] {
  const headings = rows.map(headingOf)
  let start = 0
  return headings.map((heading, index) => {
    if (heading !== headings[start]) start = index
    return start
  })
}

/** The rows that fit, in their original order, each with its ancestors. Among rows of equal rank, the latest wins. */
export function chooseRows<Row extends CallRow>(
  rows: Row[],
  room: number,
  sizeOf: (row: Row, isNewHeading: boolean) => number,
): Row[] {
  const path: number[] = []
  const parents = rows.map(({ depth }, index) => {
    path[depth] = index
    return path[depth - 1]
  })
  const ranks = ranksOf(rows)
  const queue = [...rows.keys()].sort((a, b) => (ranks[a] as number) - (ranks[b] as number) || b - a)
  const chosen = new Set<number>()
  const starts = sectionStarts(rows)
  const headings = new Set<number>()
  let left = room
  for (const index of queue) {
    const needed: number[] = []
    for (let at: number | undefined = index; at !== undefined && !chosen.has(at); at = parents[at])
      needed.push(at)
    const heading = starts[index] as number
    const size = needed.reduce(
      (sum, at) => sum + sizeOf(rows[at] as Row, at === index && !headings.has(heading)),
      0,
    )
    if (size > left) continue
    left -= size
    headings.add(heading)
    for (const at of needed) chosen.add(at)
  }
  return rows.filter((_row, index) => chosen.has(index))
}

/** The tree under its headings, within `bytes`. Values get more room if there are few rows. */
export function treeText(rows: CallRow[], bytes: number): { text: string; shown: CallRow[] } {
  const valueBytes = rows.length <= 8 ? 180 : 70
  const sizes = new Map(rows.map((row) => [row, Buffer.byteLength(lineOf(row, valueBytes)) + 1]))
  const shown = chooseRows(
    rows,
    bytes,
    (row, isNewHeading) =>
      (sizes.get(row) as number) + (isNewHeading ? Buffer.byteLength(headingOf(row)) + 1 : 0),
  )
  const lines = shown.flatMap((row, index) => {
    const previous = shown[index - 1]
    const isNew = !previous || headingOf(previous) !== headingOf(row)
    return [isNew && headingOf(row), lineOf(row, valueBytes)]
  })
  return { text: paragraph(...lines), shown }
}

export function ledToText(rows: DescribedRow[]): string {
  return paragraph(
    'The calls that led to it, from the innermost:',
    ...rows.map((row) => `  ${callText(row, 160)}`),
  )
}

export function callsDifferenceText(
  { first, only, limit }: CallsDifference,
  names: [string, string],
): string {
  const side = (call: PlacedCall, index: number): string =>
    `  ${names[index]}: ${invocationText(call)} ${outcomeText(call, 140) ?? '→ undefined'}  ${locText(call.loc)}`
  const counted = ({ fn, loc, count }: FunctionCount): string =>
    words(clip(fn, 40), count > 1 && `×${count}`, `(${locText(loc)})`)
  return paragraph(
    first
      ? 'The first call whose result differs:'
      : 'No call with values recorded in both attempts has a different result.',
    ...(first?.map(side) ?? []),
    ...only.map(
      (functions, index) =>
        functions.length > 0 &&
        `Ran only in ${names[index]}: ${listed(functions.map(counted), FUNCTIONS_LISTED)}.`,
    ),
    limit && LIMITS[limit],
  )
}
