import type { Json } from '../../probes/core/wire.ts'
import { errorMessage, Refusal } from '../errors.ts'
import { type Limits, limitVariable } from '../limits.ts'

export type JsonObject = Record<string, Json>

const QUOTE = 34
const BACKSLASH = 92
const MAY_LOSE_DIGITS = /\d{16}|[eE]\+?\d{3}/
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g

function malformed(message: string): Refusal {
  const hint = 'Send one JSON object, such as {"probe":"checkout.submit"}, or one on each line.'
  return new Refusal(400, { code: 'bad_json', message, hint })
}

function tooManyEvents(limit: number): Refusal {
  return new Refusal(413, {
    code: 'too_many_events',
    message: `The body holds more than ${limit} events.`,
    hint: `Send fewer at a time, or start Tapline with a higher ${limitVariable('requestEvents')}.`,
  })
}

export function checkNesting(text: string, limit: number): void {
  if (text.length > limit) countContainers(text, limit)
}

/** Counts the objects and arrays in a JSON text without parsing it. Throws if they are nested deeper than `limit`. */
export function countContainers(text: string, limit: number): number {
  let count = 0
  let depth = 0
  for (let i = 0; i < text.length; i++) {
    const code = text.charCodeAt(i)
    if (code === QUOTE) {
      for (i++; i < text.length && text.charCodeAt(i) !== QUOTE; i++)
        if (text.charCodeAt(i) === BACKSLASH) i++
    } else if (code === 93 || code === 125) depth--
    else if (code === 91 || code === 123) {
      count++
      if (++depth <= limit) continue
      throw new Refusal(400, {
        code: 'too_deep',
        message: `The JSON is nested more than ${limit} deep.`,
        hint: 'Send a flatter value, or start Tapline with a higher TAPLINE_MAX_NESTING.',
      })
    }
  }
  return count
}

/** A 64-bit id would be rounded and 1e999 would become null, so such numbers are kept as the text that was sent. */
export function parseExactly(text: string): Json {
  const value = JSON.parse(text)
  if (!MAY_LOSE_DIGITS.test(text)) return value
  return JSON.parse(
    text.replace(STRING_OR_NUMBER, (token) => {
      if (token[0] === '"') return token
      const isKept = /^-?\d+$/.test(token)
        ? Number.isSafeInteger(Number(token))
        : Number.isFinite(Number(token))
      return isKept ? token : `"${token}"`
    }),
  )
}

function typeName(value: Json): string {
  if (value === null) return 'null'
  return Array.isArray(value) ? 'an array' : `a ${typeof value}`
}

function asObject(value: Json, what: string): JsonObject {
  if (typeof value === 'object' && value !== null && !Array.isArray(value)) return value
  throw malformed(`${what} is ${typeName(value)}, not a JSON object.`)
}

/** Parses one JSON object, or one per line. A bad line fails the whole request, so that a retry stores nothing twice. */
export function parseObjects(
  text: string,
  { nesting, requestEvents }: Pick<Limits, 'nesting' | 'requestEvents'>,
): JsonObject[] {
  checkNesting(text, nesting)
  if (!text.trim()) return [{}]
  try {
    return [asObject(parseExactly(text), 'The body')]
  } catch (error) {
    if (error instanceof Refusal) throw error
    const lines = text.split(/\r\n?|\n/)
    const objects: JsonObject[] = []
    for (const [index, line] of lines.entries()) {
      if (!line.trim()) continue
      if (objects.length === requestEvents) throw tooManyEvents(requestEvents)
      try {
        objects.push(asObject(parseExactly(line.replace(/^\uFEFF/, '')), `Line ${index + 1}`))
      } catch (lineError) {
        if (objects.length === 0) throw malformed(`The body is not valid JSON: ${errorMessage(error)}`)
        if (lineError instanceof Refusal) throw lineError
        throw malformed(`Line ${index + 1} is not valid JSON: ${errorMessage(lineError)}`)
      }
    }
    return objects
  }
}
