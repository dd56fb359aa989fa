import { headBytes } from '../../probes/core/text.ts'
import type { Line } from '../model/line.ts'
import { clip, paragraph, plain, words } from '../plain.ts'
import { conversationOf, conversationText, remainingData } from './agent.ts'
import { type DescribedRow, ledToText } from './calls.ts'
import { clockTime, formatRow, summariseLine } from './event.ts'

const MAX_DATA_BYTES = 12_000
const MAX_STACK_LINES = 20

/** Everything about one line. Text from a device is indented, so that it cannot pass for Tapline's own output. */
export function renderDetail(line: Line, image?: string, calls?: DescribedRow[]): string {
  const { attempt, device, stream, n, loc, code } = line
  const about = [
    attempt && `attempt ${attempt}`,
    device && `device ${device}`,
    stream && words(`stream ${stream}`, n !== undefined && `#${n}`),
  ].filter(Boolean)
  const conversation = conversationOf(line)
  const data = JSON.stringify(remainingData(line), null, 2) ?? 'null'
  const shown = headBytes(data, MAX_DATA_BYTES)
  return paragraph(
    formatRow(line, clockTime(line.at), summariseLine(line)),
    about.length > 0 && plain(about.join(', ')),
    image && `Image: ${plain(image)}`,
    ...(code && loc ? codeFrame(code, loc) : []),
    ...stackRows(line),
    calls && ledToText(calls),
    conversation.length > 0 &&
      paragraph('Conversation (--json has it whole):', ...conversationText(conversation)),
    data !== 'null' && paragraph('Data:', ...shown.split('\n').map((row) => `  ${plain(row)}`)),
    shown.length < data.length && `Cut at ${MAX_DATA_BYTES} bytes. Add --json for all of it.`,
  )
}

function stackRows({ loc, frames = loc ? [loc] : [], stack, unmapped, byName }: Line): string[] {
  const why = unmapped ? [`No source line: ${clip(unmapped, 400)}`] : []
  if (byName) why.push('The stack could not be mapped. This is the only place in the code that fits by name:')
  const rows = frames.map(
    ({ file, line, column, fn }) => `  at ${clip(words(fn, file), 300)}:${line}:${column}`,
  )
  if (rows.length > 0 || stack === undefined) return [...why, ...rows]
  const raw = stack.split('\n').slice(0, MAX_STACK_LINES)
  return [...why, 'Stack (not mapped to the source):', ...raw.map((frame) => `  ${clip(frame.trim(), 300)}`)]
}

function codeFrame({ firstLine, lines }: NonNullable<Line['code']>, loc: NonNullable<Line['loc']>): string[] {
  const width = String(firstLine + lines.length).length
  return lines.flatMap((text, index) => {
    const isHit = firstLine + index === loc.line
    const row = `${isHit ? '>' : ' '} ${String(firstLine + index).padStart(width)} | ${plain(text.replaceAll('\t', ' '))}`
    return isHit && loc.column <= text.length + 1
      ? [row, `  ${' '.repeat(width)} | ${' '.repeat(Math.max(0, loc.column - 1))}^`]
      : row
  })
}
