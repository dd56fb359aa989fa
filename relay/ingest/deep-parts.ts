import type { DeepPart } from '../../probes/core/deep-wire.ts'
import { checkNesting } from './json.ts'

const MAX_UNFINISHED = 8

export interface Joined {
  /** How many characters of the event have arrived. After a relay restart this is 0, and the sender begins again. */
  held: number
  /** The whole event, once its last part has arrived. */
  event?: unknown
}

/** Returns a function that reassembles a large event from its parts. Each stream sends one such event at a time. */
export function createPartJoiner(
  maxCharacters: number,
  nesting: number,
): (stream: string, part: DeepPart) => Joined {
  const unfinished = new Map<string, { n: number; text: string }>()
  return (stream, { n, offset, text, isLast }) => {
    const earlier = unfinished.get(stream)
    const held = earlier?.n === n ? earlier.text : ''
    if (offset !== held.length) return { held: held.length }
    unfinished.delete(stream)
    const joined = held + text
    if (joined.length > maxCharacters) return { held: 0, event: { n } }
    if (isLast) return { held: 0, event: parse(joined, nesting) ?? { n } }
    unfinished.set(stream, { n, text: joined })
    if (unfinished.size > MAX_UNFINISHED) unfinished.delete(unfinished.keys().next().value as string)
    return { held: joined.length }
  }
}

function parse(text: string, nesting: number): unknown {
  try {
    checkNesting(text, nesting)
    return JSON.parse(text)
  } catch {
    return undefined
  }
}
