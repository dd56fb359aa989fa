import type { Shifts } from '../sources/shifts.ts'
import type { Insertion } from './insertions.ts'

/** Lines and columns start at 1, as in a stack trace. */
export interface Position {
  line: number
  column: number
}

/** Converts between offsets in some code and its lines, counted as a JavaScript engine counts them. */
export interface Positions {
  at(offset: number): Position
  offsetOf(position: Position): number | undefined
}

export function positionsIn(code: string): Positions {
  const starts = [0]
  for (const match of code.matchAll(/\r\n|[\n\r\u2028\u2029]/g)) starts.push(match.index + match[0].length)
  return {
    at(offset) {
      let low = 0
      let high = starts.length - 1
      while (low < high) {
        const middle = (low + high + 1) >> 1
        if ((starts[middle] as number) <= offset) low = middle
        else high = middle - 1
      }
      return { line: low + 1, column: offset - (starts[low] as number) + 1 }
    },
    offsetOf({ line, column }) {
      const start = starts[line - 1]
      return start === undefined ? undefined : start + column - 1
    },
  }
}

/** `insertions` must be in order. */
export function shiftsOf(insertions: Insertion[], positions: Positions): Shifts {
  const shifts: Shifts = {}
  for (const { offset, text } of insertions) {
    const { line, column } = positions.at(offset)
    shifts[line] ??= []
    shifts[line].push(column, text.length)
  }
  return shifts
}

/**
 * Translates insertions into some code into insertions into `literal`, the JSON string that holds that code.
 * The literal begins at offset `start`.
 */
export function intoLiteral(insertions: Insertion[], literal: string, start: number): Insertion[] {
  let quoted = 1
  let unquoted = 0
  return insertions.map(({ offset, text }) => {
    for (; unquoted < offset; unquoted++) {
      if (literal[quoted] !== '\\') quoted++
      else quoted += literal[quoted + 1] === 'u' ? 6 : 2
    }
    return { offset: start + quoted, text: JSON.stringify(text).slice(1, -1) }
  })
}
