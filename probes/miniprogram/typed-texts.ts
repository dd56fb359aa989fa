/** The probe cannot tell which field is a password, so all typed text is kept out of page data and of methods' values. */

import type { Masker } from '../core/mask.ts'
import { PIECE } from '../core/screen/shown-secrets.ts'
import type { Json } from '../core/wire.ts'
import type { Untyped } from './vendors.ts'

/** How long an app may take to copy a field into its data. */
const ECHO_MS = 2000
const SHORTEST_REMEMBERED = 4
const MAX_REMEMBERED = 200

const remembered = new Set<string>()
let latest = { text: '', at: 0 }
let keyPressedAt = 0

/** Apps trim what is typed, and group its digits. */
const squeezed = (text: string): string => text.replace(/[\s-]/g, '')

export function noteTypedText(value: string): void {
  latest = { text: squeezed(value), at: Date.now() }
  if (latest.text.length >= SHORTEST_REMEMBERED) remembered.add(latest.text)
  if (remembered.size > MAX_REMEMBERED) remembered.delete(remembered.values().next().value as string)
}

/** Blanks, in place, each whole text that was typed. */
export function withoutTyped(value: Json): Json {
  if (typeof value === 'string') return remembered.has(squeezed(value)) ? PIECE : value
  if (typeof value === 'object' && value) {
    const fields = value as Record<string, Json>
    for (const key of Object.keys(fields)) fields[key] = withoutTyped(fields[key] as Json)
  }
  return value
}

/** Notes the press of a key that may be part of a PIN, whether or not its digit is known. */
export function noteSecretKey(): void {
  keyPressedAt = Date.now()
}

/**
 * Blanks typed text, and possible fragments of a code being entered, in a copy of a page's data. `before` is
 * the previous value at `path`. `blanked` remembers each blanked value, so that it stays blank until it changes.
 */
export function blankTyped(
  masker: Masker,
  blanked: Map<string, unknown>,
  path: string,
  copy: unknown,
  before: unknown,
): unknown {
  const echo = Date.now() - latest.at < ECHO_MS ? latest.text : ''
  const isEntering = masker.isEntering() || Date.now() - keyPressedAt < ECHO_MS
  if (!echo && !isEntering && remembered.size + blanked.size === 0) return copy

  function mayBePiece(text: string): boolean {
    return text === echo || (text.length === 1 && echo.includes(text)) || (isEntering && /^\d+$/.test(text))
  }

  function visit(at: string, value: Untyped, old: Untyped): unknown {
    if (typeof value === 'object' && value) {
      for (const key of Object.keys(value))
        value[key] = visit(at ? `${at}.${key}` : key, value[key], old?.[key])
      return value
    }
    const text = typeof value === 'string' || typeof value === 'number' ? squeezed(String(value)) : ''
    if (text && (blanked.get(at) === value || remembered.has(text) || (value !== old && mayBePiece(text)))) {
      blanked.set(at, value)
      return PIECE
    }
    blanked.delete(at)
    return value
  }
  return visit(path, copy, before)
}
