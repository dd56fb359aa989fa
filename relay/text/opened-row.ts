import type { Panel } from '../model/base/kind.ts'
import { asStored, kindOf, type Line } from '../model/line.ts'
import { plain } from '../plain.ts'
import { conversationOf, remainingData } from './agent.ts'
import { clockTime } from './event.ts'
import { layOutJson } from './json-layout.ts'

/** What the viewer shows of a line once its row is opened. The viewer's search looks in the same text. */

export function panelsOf(line: Line): Panel[] {
  const title = conversationOf(line).length > 0 ? 'Details' : 'Payload'
  return kindOf(line).panels?.(line) ?? [{ title, value: remainingData(line) }]
}

export function mappedStackOf({ loc, frames = loc ? [loc] : [] }: Line): string {
  return frames
    .map(({ fn, file, line, column }) => `${fn ? `${fn}  ` : ''}${file}:${line}:${column}`)
    .join('\n')
}

/** Ignores white space, because copied text includes indentation, and a search field strips line breaks. */
function comparable(text: string): string {
  return plain(text.replace(/\s+/g, '')).toLowerCase()
}

function spellingsOf(value: unknown): (string | undefined)[] {
  return typeof value === 'string' ? [value, layOutJson(value)] : [JSON.stringify(value)]
}

function textsOf(line: Line): Set<string | undefined> {
  const values = [
    asStored(line).data,
    ...panelsOf(line).map(({ value }) => value),
    ...conversationOf(line).flatMap(({ text, calls }) => [text, ...calls.map(({ args }) => args)]),
  ]
  const { at, hypothesis, stack, code } = line
  const about = [clockTime(at), hypothesis, stack, mappedStackOf(line), code?.lines.join('\n')]
  return new Set([...values.flatMap(spellingsOf), ...about])
}

/** The search ignores letter case and white space. */
export function createSearch(text: string): (line: Line) => boolean {
  const needles = [text, JSON.stringify(text).slice(1, -1)].map(comparable)
  const holdsIt = (shown: string): boolean => needles.some((needle) => shown.includes(needle))
  return (line) => [...textsOf(line)].some((shown) => shown && holdsIt(comparable(shown)))
}
