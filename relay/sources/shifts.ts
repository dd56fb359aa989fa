/** Where text was added to a piece of code: for each line, pairs of the original column (from 1) and the length. */
export type Shifts = Record<number, number[]>

/** The shifts of one copy of a script, under the key `''`, and of each of its `eval` modules, under the module's name. */
export type CopyShifts = Record<string, Shifts>

/**
 * The column that a position had before text was inserted.
 * A position inside inserted text maps to the point of insertion.
 */
export function columnBefore(shifts: Shifts | undefined, line: number, column: number): number {
  const pairs = shifts?.[line] ?? []
  let original = column
  for (let i = 0; i < pairs.length; i += 2) {
    const at = pairs[i] as number
    if (original <= at) break
    original = Math.max(at, original - (pairs[i + 1] as number))
  }
  return original
}
