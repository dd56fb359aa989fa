import { parse } from 'acorn'
import { POINT_LOGGER } from '../../probes/core/calls-wire.ts'
import type { LogPoint } from '../model/kinds/logpoint.ts'
import { respell } from './expressions.ts'
import { followLine } from './follow-line.ts'
import type { Insertion } from './insertions.ts'
import type { Original } from './original.ts'
import { findPlace } from './point-place.ts'
import { createSpeller } from './spelling.ts'
import type { Program } from './syntax.ts'

export type Placing = { name: string; line: number } | { name: string; why: string }

export const LOST_LINE = 'its line has been removed or rewritten'

/** Returns the code to insert for each of a file's log points, and whether each point could be placed. */
export function planLogPoints(
  code: string,
  { sourceType }: Program,
  original: Original,
  points: LogPoint[],
): { insertions: Insertion[]; placings: Placing[] } {
  // Parse again, since scope analysis needs a tree with ranges and without parenthesis nodes.
  const program = parse(code, { ecmaVersion: 'latest', sourceType, ranges: true })
  const spell = createSpeller(code, program, original)
  const insertions: Insertion[] = []

  function place({ name, hypothesis, expressions, when, lineHashes, line: was }: LogPoint): Placing {
    const line = followLine(lineHashes, was, original.text)
    if (!line) return { name, why: LOST_LINE }
    const found = findPlace(program, code, original, line)
    if (!found) return { name, why: `the build has no code that starts on line ${line}` }
    const reader = (expression: string): string =>
      `()=>(${respell(expression, (word) => spell(word, found.ancestors))})`
    const args = [
      JSON.stringify([name, hypothesis ?? '', ...expressions]),
      when ? reader(when) : '0',
      ...expressions.map(reader),
    ]
    insertions.push(
      found.insertion(inAscii(`typeof ${POINT_LOGGER}=="function"&&${POINT_LOGGER}(${args.join()})`)),
    )
    return { name, line }
  }

  return { placings: points.map(place), insertions }
}

/**
 * Escapes non-ASCII characters and `</script`, since the script may be in any ASCII-compatible encoding,
 * and may be inline in a page.
 */
function inAscii(text: string): string {
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`
  return text.replace(/[^ -~]|(?<=<\/)s(?=cript)/gi, escaped)
}
