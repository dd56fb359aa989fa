import { clip } from './plain.ts'

const MAX_WARNINGS = 100
const WARNING_BYTES = 500
const given = new Set<string>()

/**
 * Reports a failure that does not stop the work. It goes to standard error, which for a relay is its log.
 * Each warning is printed once and their number is bounded, since a device can trigger some at will.
 */
export function warn(what: string, cause: string): void {
  const text = clip(`${what}: ${cause}`, WARNING_BYTES)
  if (given.has(text) || given.size >= MAX_WARNINGS) return
  given.add(text)
  console.error(`Warning: ${text}`)
}
