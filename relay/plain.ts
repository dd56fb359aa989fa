import { headBytes } from '../probes/core/text.ts'

/** Control characters, line separators and the marks that reorder text. */
const UNSAFE = /[\p{Cc}\u2028\u2029\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]/gu
const SHORT_ESCAPES: Record<string, string> = { '\n': '\\n', '\r': '\\r', '\t': '\\t' }

/**
 * Escapes text from a device, so that it cannot move the cursor or start a new line.
 * JSON stays valid, with the same value.
 */
export function plain(text: string): string {
  return text.replace(
    UNSAFE,
    (character) => SHORT_ESCAPES[character] ?? `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  )
}

/** Escapes text as `plain` does, and truncates it to about `bytes`. */
export function clip(text: string, bytes: number): string {
  const safe = plain(text.slice(0, bytes + 1))
  const head = headBytes(safe, bytes)
  return head.length < safe.length ? `${head}…` : safe
}

export function quote(text: string, bytes = 200): string {
  return `"${clip(text.replaceAll('"', '\\"'), bytes)}"`
}

/** JSON with unquoted keys, as a person would write it. The output stops soon after it exceeds `room`. */
export function compact(value: unknown, room = 400): string {
  if (typeof value === 'string') return JSON.stringify(value.slice(0, room + 1))
  if (typeof value !== 'object' || value === null) return String(value)
  const isList = Array.isArray(value)
  let text = ''
  for (const [key, item] of Object.entries(value)) {
    if (text.length > room) break
    if (item === undefined) continue
    const label = isList ? '' : `${/^[\w$@-]+$/.test(key) ? key : JSON.stringify(key)}:`
    text += `${text && ','}${label}${compact(item, room - text.length - label.length)}`
  }
  return isList ? `[${text}]` : `{${text}}`
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`
}

export function duration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)}ms`
  if (ms < 90_000) return `${(ms / 1000).toFixed(ms < 10_000 ? 1 : 0)}s`
  return ms < 90 * 60_000 ? `${Math.round(ms / 60_000)}min` : `${Math.round(ms / 3_600_000)}h`
}

/** Joins the parts with spaces, skipping any that is undefined, null, false or empty. */
export function words(...parts: unknown[]): string {
  return parts
    .filter((part) => part !== undefined && part !== null && part !== false && part !== '')
    .map((part) => (typeof part === 'object' ? compact(part) : part))
    .join(' ')
}

/** Joins the lines with newlines, skipping falsy ones. */
export function paragraph(...lines: (string | false | 0 | undefined | null)[]): string {
  return lines.filter(Boolean).join('\n')
}

/** Joins the first `most` items with commas, and says how many more there are. */
export function listed(items: string[], most = 6): string {
  const shown = items.slice(0, most).join(', ')
  return items.length > most ? `${shown} and ${items.length - most} more` : shown
}
