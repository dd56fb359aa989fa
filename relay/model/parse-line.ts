import { ENVELOPE, type StoredLine } from './base/envelope.ts'
import { validPart } from './base/schema.ts'
import { kindNamed, type Line, type UnreadLine } from './line.ts'

function unread(kind: UnreadLine['kind'], stored: StoredLine): UnreadLine {
  const { ts = '', at = 0, name = '', ...rest } = validPart(ENVELOPE, stored)
  return { ...rest, ts, at, name, kind, toJSON: () => stored }
}

/**
 * Checks a line against its kind. A field of the wrong type is treated as absent, since masking or an unusual
 * sender can cause that. The line is damaged only if its kind requires the field.
 */
export function checkLine(stored: StoredLine): Line {
  const { kind, name, data } = stored
  const schema = kindNamed(kind)?.schema.dataFor(name)
  if (!schema) return unread('unknown', stored)
  if (schema(data) && ENVELOPE(stored)) return stored as Line
  const mended = { ...validPart(ENVELOPE, stored), data: validPart(schema, data) }
  if (!schema(mended.data) || !ENVELOPE(mended)) return unread('damaged', stored)
  return { ...mended, toJSON: () => stored } as Line
}

/** Returns undefined for a line that is partly written, or that Tapline did not write. */
export function parseLine(text: string): Line | undefined {
  let stored: StoredLine | null
  try {
    stored = JSON.parse(text.charCodeAt(0) === 0xfeff ? text.slice(1) : text)
  } catch {
    return undefined
  }
  return stored && Number.isInteger(stored.seq) && typeof stored.kind === 'string'
    ? checkLine(stored)
    : undefined
}
