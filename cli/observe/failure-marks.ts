import { stripVTControlCharacters } from 'node:util'
import { shortHash } from '../../probes/core/text.ts'

const TELLS_OF_FAILURE = /\bfail(ed|ure)?\b|\berror\b|\bnot ok\b|[✗✘✖×●]|^\s*\d+\) /i
const MAX_MARKS = 200
const MARK_LENGTH = 6

/** Fingerprints the lines of a check's output that report a failure, so that two failing runs can be compared. */
export function createFailureMarks(): { add(line: string): void; text(): string } {
  const marks = new Set<string>()
  return {
    add(line) {
      const text = stripVTControlCharacters(line.slice(0, 300))
      if (marks.size === MAX_MARKS || !TELLS_OF_FAILURE.test(text)) return
      // Counts, times and line numbers differ between two runs of one failure.
      marks.add(shortHash(text.replace(/\(?[\w.]*\d[\w.]*( ?m?s\b)?\)?|\s/g, '')).slice(0, MARK_LENGTH))
    },
    text: () => [...marks].join(' '),
  }
}
