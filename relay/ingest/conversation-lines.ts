import { createLoopDetector, loopLine } from '../model/agent-runs/loops.ts'
import { fieldsOf } from '../model/base/json.ts'
import type { SentDraft } from '../model/line.ts'
import type { JsonObject } from './json.ts'

const MAX_NAME = 200
/** Read as milliseconds, a smaller timestamp would be before 1973, so it must be in seconds. */
const LEAST_MS = 1e11
const MOST_MS = 1e14

/** A conversation's event, and the JSON text that the client sent for it. */
export interface SentEvent {
  event: JsonObject
  text: string
}

export function isConversationEvent(value: unknown): value is JsonObject {
  const { conversationId, type } = fieldsOf(value)
  return conversationId !== undefined && conversationId !== null && typeof type === 'string'
}

function timeOf(ts: unknown): number | undefined {
  if (typeof ts !== 'number' || ts <= 0 || ts > MOST_MS) return undefined
  return Math.round(ts < LEAST_MS ? ts * 1000 : ts)
}

function kindAndName({ type, name }: JsonObject, model: string): [kind: SentDraft['kind'], name: string] {
  switch (type) {
    case 'run_start':
      return ['run', 'started']
    case 'run_end':
      return ['run', 'ended']
    case 'model_request':
      return ['prompt', model]
    case 'model_response':
      return ['llm', model]
    case 'tool_result':
      return ['tool', typeof name === 'string' ? name : 'tool']
    case 'error':
      return ['error', 'exception']
    case 'history_snapshot':
      return ['state', 'history']
    default:
      return ['probe', String(type)]
  }
}

/**
 * Returns a function that turns one conversation's events into lines. Each event becomes line `seq`, followed
 * by a loop warning if the event reveals a new loop.
 */
export function createConversationReader(): (event: JsonObject, text: string, seq: number) => SentDraft[] {
  let model = 'model'
  let detect = createLoopDetector()
  return (event, text, seq) => {
    if (typeof event.model === 'string') model = event.model
    // A person who asks for the same thing three times has not put the agent in a loop.
    if (event.type === 'run_start') detect = createLoopDetector()
    const [kind, name] = kindAndName(event, model)
    const sent = JSON.stringify(event) === text ? undefined : text
    const draft = { at: timeOf(event.ts), kind, name: name.slice(0, MAX_NAME), data: event, sent }
    const loop = kind === 'llm' || kind === 'tool' ? detect(draft, seq) : undefined
    return loop?.isNew ? [draft, { ...loopLine(loop), at: draft.at }] : [draft]
  }
}

/** Returns the start of the user's message, which names a conversation until it is given a title. */
export function openingWords({ userMessage }: JsonObject): string | undefined {
  return typeof userMessage === 'string' ? userMessage.trim().slice(0, 80) || undefined : undefined
}
