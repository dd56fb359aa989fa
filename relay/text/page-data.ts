import type { Json } from '../../probes/core/wire.ts'
import { clip, paragraph, plural } from '../plain.ts'

/** What `inspect` found in a mini program. */
export interface PageData {
  page: string
  /** For `page`, a list of lines. Missing if nothing is at the path. */
  value?: Json | undefined
}

const MAX_BYTES = 3500
const LINE_BYTES = 300

export const NOT_PIXELS =
  'This is the page’s data, not its pixels: the template decides what is shown, and may add text of its own.'

/** Returns as many lines as fit, indented, followed by a count of those that did not. */
export function fittingLines(lines: string[]): string[] {
  let room = MAX_BYTES
  const shown = lines
    .map((line) => `  ${clip(line, LINE_BYTES)}`)
    .filter((line) => {
      room -= Buffer.byteLength(line) + 1
      return room >= 0
    })
  const leftOut = lines.length - shown.length
  return leftOut > 0 ? [...shown, `Left out: ${plural(leftOut, 'line')}. --json has them all.`] : shown
}

export function pageDataText({ page, value }: PageData, asked: string): string {
  const where = clip(page, 200)
  if (asked === 'page' && Array.isArray(value))
    return paragraph(
      `What ${where} and its components have set:`,
      ...fittingLines(value.map(String)),
      NOT_PIXELS,
    )
  if (value === undefined)
    return `${where} has nothing at ${clip(asked, 200)}. For all of it: tapline inspect data`
  const shown = clip(JSON.stringify(value), MAX_BYTES)
  return paragraph(
    `${clip(asked, 200)} of ${where}:`,
    shown,
    shown.endsWith('…') && 'The value is truncated. Give a longer path, or add --json.',
  )
}
