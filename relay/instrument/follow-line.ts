import { diffArrays } from 'diff'
import { shortHash } from '../../probes/core/text.ts'

const HASH_CHARACTERS = 5
/** A file with more edits than this has been rewritten, and a diff of it would be slow. */
const MAX_EDITS = 2000

/**
 * Hashes each line, ignoring what a formatter may change: white space,
 * the kind of quotes, and a final semicolon or comma.
 */
function hashesOf(text: string): string[] {
  const essence = (line: string): string => line.replace(/\s|[;,]\s*$/g, '').replaceAll('"', "'")
  return text.split(/\r\n|[\r\n]/).map((line) => shortHash(essence(line)).slice(-HASH_CHARACTERS))
}

export function lineHashesOf(text: string): string {
  return hashesOf(text).join('')
}

/**
 * Finds where a line has moved to in `text`, given the old file's `lineHashes`.
 * Undefined if the line is gone or ambiguous.
 */
export function followLine(lineHashes: string, line: number, text: string): number | undefined {
  const before: string[] = lineHashes.match(new RegExp(`.{${HASH_CHARACTERS}}`, 'g')) ?? []
  const after = hashesOf(text)
  const changes = diffArrays(before, after, { maxEditLength: MAX_EDITS }) ?? []
  const wanted = before[line - 1] ?? ''
  const isUnique = (hashes: string[]): boolean =>
    hashes.includes(wanted) && hashes.indexOf(wanted) === hashes.lastIndexOf(wanted)
  if (isUnique(before) && isUnique(after)) return after.indexOf(wanted) + 1

  let oldLine = 1
  let newLine = 1
  for (const [index, { count, added, removed }] of changes.entries()) {
    if (!added && line < oldLine + count) {
      const next = changes[index + 1]
      const isEditedInPlace = next?.added && next.count === count
      return !removed || isEditedInPlace ? newLine + line - oldLine : undefined
    }
    if (!added) oldLine += count
    if (!removed) newLine += count
  }
  return undefined
}
