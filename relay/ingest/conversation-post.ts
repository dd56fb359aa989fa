import { parseJson } from '../../probes/core/text.ts'
import type { Limits } from '../limits.ts'
import { isConversationEvent, type SentEvent } from './conversation-lines.ts'
import { parseObjects } from './json.ts'
import { partsOf } from './json-parts.ts'

export interface ConversationPost {
  events: SentEvent[]
  /** The body's other objects, each as one line of JSON. */
  probes: string[]
}

/**
 * Splits a body that was posted to `/log` into conversation events and probes. The body may be one object,
 * one object per line, or an array.
 * Returns undefined if it has no conversation event, and throws if any part of it is invalid.
 */
export function readConversationPost(
  body: string,
  limits: Pick<Limits, 'nesting' | 'requestEvents'>,
): ConversationPost | undefined {
  if (!body.includes('conversationId')) return undefined
  const whole = parseJson(body.trim())
  if (isConversationEvent(whole)) return { events: [{ event: whole, text: body.trim() }], probes: [] }
  if (whole !== undefined && !(Array.isArray(whole) && whole.some(isConversationEvent))) return undefined

  const texts = whole === undefined ? body.split(/\r\n?|\n/) : partsOf(body)
  // Validated in the same way as probes, so that the same mistake gets the same error.
  parseObjects(texts.map(onOneLine).join('\n'), limits)
  const post: ConversationPost = { events: [], probes: [] }
  for (const text of texts.map((text) => text.trim()).filter(Boolean)) {
    const event = parseJson(text)
    if (isConversationEvent(event)) post.events.push({ event, text })
    else post.probes.push(onOneLine(text))
  }
  return post.events.length > 0 ? post : undefined
}

/** JSON has no line break inside a string, so this changes no value. */
function onOneLine(json: string): string {
  return json.replace(/[\r\n]/g, ' ')
}
