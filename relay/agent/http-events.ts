/** What a client may post to `/runs`. */
import * as z from 'zod'
import { Refusal } from '../errors.ts'
import type { JsonObject } from '../ingest/json.ts'

const name = z.string().trim().min(1)
const thrown = z.union(
  [z.string(), z.object({ name: z.string().optional(), message: z.string(), stack: z.string().optional() })],
  { error: 'use text, or {name, message, stack}' },
)
const callFields = {
  error: z.unknown(),
  durationMs: z.number().min(0),
  meta: z.unknown(),
  /** The call has begun, and its outcome will be posted later. */
  pending: z.boolean(),
  /** The number of the pending call that this event completes. */
  call: z.int(),
}

function event<Type extends string, Fields extends z.ZodRawShape>(type: Type, fields: Fields) {
  return z
    .strictObject(fields)
    .partial()
    .extend({ type: z.literal(type) })
}

const EVENTS = [
  event('llm', {
    model: name,
    prompt: z.unknown(),
    tools: z.array(z.unknown()),
    response: z.unknown(),
    reasoning: z.unknown(),
    toolCalls: z.array(z.unknown()),
    usage: z.unknown(),
    provider: z.string(),
    temperature: z.number(),
    stopReason: z.string(),
    ...callFields,
  }),
  event('tool', { name, args: z.unknown(), result: z.unknown(), ...callFields }),
  event('state', { state: z.unknown(), name, diff: z.unknown(), meta: z.unknown() }),
  event('error', { error: thrown }).required({ error: true }),
  event('end', { error: thrown }),
] as const

export type RunEvent = z.infer<(typeof EVENTS)[number]>

const start = z.looseObject({ name, parent: z.string().optional() })

/** Most languages send a field that was not set as null. */
function withoutNulls(body: JsonObject): JsonObject {
  return Object.fromEntries(Object.entries(body).filter(([key, value]) => value !== null || key === 'result'))
}

function check<T>(schema: z.ZodType<T>, body: JsonObject, hint: string): T {
  const { data, error } = schema.safeParse(withoutNulls(body))
  if (!error) return data
  const [issue] = error.issues
  const message =
    issue?.code === 'unrecognized_keys'
      ? `Tapline does not know the field ${issue.keys[0]}.`
      : `Tapline cannot use the field ${issue?.path.join('.')}: ${issue?.message}.`
  throw new Refusal(400, { code: 'bad_event', message, hint })
}

export function parseStart(body: JsonObject): z.infer<typeof start> {
  return check(
    start,
    body,
    'Send the run’s name and any settings, such as {"name":"refund","maxLlmCalls":20}.',
  )
}

export function parseEvent(body: JsonObject): RunEvent {
  const schema = EVENTS.find(({ shape }) => shape.type.value === body.type)
  if (schema) return check<RunEvent>(schema, body, `Its fields are ${Object.keys(schema.shape).join(', ')}.`)
  const hint = `Give it one of these: ${EVENTS.map(({ shape }) => shape.type.value).join(', ')}.`
  throw new Refusal(400, { code: 'bad_event', message: 'The event has no known "type".', hint })
}
