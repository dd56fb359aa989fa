import * as z from 'zod'
import { EVIDENCE_KINDS, type WireEvent } from '../../probes/core/wire.ts'
import { errorMessage, Refusal } from '../errors.ts'
import { fieldsOf } from '../model/base/json.ts'
import { checkNesting } from './json.ts'

export const count = z
  .int()
  .min(0)
  .max(2 ** 50)
export const time = z.number().min(-1e15).max(1e15)
export const streamId = z.string().regex(/^[\w-]{1,64}$/)
const MAX_INFO_CHARACTERS = 4000
/**
 * A probe's messages stay far below these limits. The limits are not configurable, since a probe cannot split
 * a batch once it has made it.
 */
const MAX_EVENTS = 10_000
const MAX_CARD_ACTIONS = 200

// A newer probe may name a role, a kind or a command that this relay does not know.
const word = z.string().max(40)
const abilities = z.object({
  kernel: count,
  role: word,
  records: z.array(word).max(100),
  commands: z.array(word).max(100),
})

const syncRequest = z.object({
  v: z.literal(1),
  id: count,
  key: z.string().min(8).max(200),
  stream: streamId,
  startedAt: time,
  sentAt: time,
  last: count,
  rev: count,
  info: z
    .looseObject({ platform: z.string().max(40), frame: z.boolean().optional() })
    .refine((info) => JSON.stringify(info).length <= MAX_INFO_CHARACTERS, 'Too large'),
  abilities: abilities.optional(),
  wait: z.boolean().optional(),
  // Events are validated separately, so that a bad event does not lose the others.
  batches: z
    .array(z.object({ stream: streamId, startedAt: time, to: count, events: z.array(z.unknown()) }))
    .max(1000),
})

const wireEvent = z.object({
  n: count,
  t: time,
  ms: z.number().min(-1e15).max(1e15).optional(),
  kind: z.enum([...EVIDENCE_KINDS, 'blind', 'card']),
  name: z.string().max(1000),
  data: z.unknown().optional(),
  hypothesis: z.string().max(1000).optional(),
  stack: z.string().optional(),
  worker: z.string().max(200).optional(),
})

export type SyncMessage = z.infer<typeof syncRequest>

/** `earlier` is the previous message on this socket. Its `info` and `abilities` apply if this message omits them. */
export function parseSyncMessage(text: string, nesting: number, earlier?: SyncMessage): SyncMessage {
  checkNesting(text, nesting)
  let parsed: z.ZodSafeParseResult<SyncMessage>
  try {
    parsed = syncRequest.safeParse({
      info: earlier?.info,
      abilities: earlier?.abilities,
      ...JSON.parse(text),
    })
  } catch (error) {
    throw notSync(errorMessage(error))
  }
  if (!parsed.success)
    throw notSync(`${parsed.error.issues[0]?.path.join('.')}: ${parsed.error.issues[0]?.message}`)
  checkEventCount(parsed.data)
  return { ...parsed.data, info: withPrintableFields(parsed.data.info) }
}

function checkEventCount({ batches }: SyncMessage): void {
  const events = batches.flatMap((batch) => batch.events)
  const cardActions = events.filter((event) => fieldsOf(event).kind === 'card')
  if (events.length <= MAX_EVENTS && cardActions.length <= MAX_CARD_ACTIONS) return
  throw new Refusal(413, {
    code: 'too_many_events',
    message: `A sync message holds at most ${MAX_EVENTS} events, of which ${MAX_CARD_ACTIONS} may come from the card.`,
    hint: 'Send fewer at a time.',
  })
}

function notSync(cause: string): Refusal {
  return new Refusal(400, {
    code: 'bad_sync',
    message: `This is not a sync message of version 1 (${cause}).`,
    hint: 'Use the probe of this Tapline, or post plain events to /log.',
  })
}

export function parseWireEvent(value: unknown): WireEvent | undefined {
  const event = wireEvent.safeParse(value).data as WireEvent | undefined
  if (event && event.kind !== 'probe' && event.kind !== 'console') withPrintableFields(fieldsOf(event.data))
  return event
}

/**
 * Replaces each field that cannot be converted to a string with its JSON, in place. Readers interpolate
 * fields such as `url` into text, which throws if the value is an object with a key named `toString`.
 */
export function withPrintableFields<Fields extends Record<string, unknown>>(fields: Fields): Fields {
  const throws = (value: unknown): boolean =>
    Array.isArray(value) ? value.some(throws) : Object.hasOwn(fieldsOf(value), 'toString')
  for (const [key, value] of Object.entries(fields))
    if (throws(value)) Object.assign(fields, { [key]: JSON.stringify(value) })
  return fields
}
