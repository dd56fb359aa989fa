/** Text to put before the character at an offset. It never holds a line break, so every line keeps its number. */
export interface Insertion {
  offset: number
  text: string
  /** Goes before the other insertions at the same offset. */
  isFirst?: boolean
}

/** Sorts by offset. Insertions at the same offset keep their order, except for those with `isFirst`. */
export function inOrder(insertions: Insertion[]): Insertion[] {
  return insertions.toSorted((a, b) => a.offset - b.offset || Number(!!b.isFirst) - Number(!!a.isFirst))
}

/** `insertions` must be in order. */
export function applyInsertions(code: string, insertions: Insertion[]): string {
  let changed = ''
  let copied = 0
  for (const { offset, text } of insertions) {
    changed += code.slice(copied, offset) + text
    copied = offset
  }
  return changed + code.slice(copied)
}
