import { gunzipSync } from 'node:zlib'
import * as z from 'zod'
import type { DeepWireEvent } from '../../probes/core/deep-wire.ts'
import { DEEP_KINDS } from '../../probes/core/wire.ts'
import { errorMessage, Refusal } from '../errors.ts'
import { fieldsOf } from '../model/base/json.ts'
import { decodeUtf8 } from './body.ts'
import { checkNesting } from './json.ts'
import { count, streamId, time, withPrintableFields } from './messages.ts'

const MAX_UNPACKED_BYTES = 2 * 1024 * 1024
/** Anything larger belongs in the event's body. */
const MAX_DATA_CHARACTERS = 256 * 1024

const deepRequest = z.object({
  key: z.string().min(8).max(200),
  stream: streamId,
  startedAt: time,
  sentAt: time,
  // Events are validated separately, so that a bad event does not lose the others.
  events: z.array(z.unknown()).max(20_000).default([]),
  part: z.object({ n: count, offset: count, text: z.string(), isLast: z.boolean() }).optional(),
  end: z.object({ name: z.enum(['left', 'sent']), n: count, t: time }).optional(),
})
export type DeepMessage = z.infer<typeof deepRequest>

const deepEvent = z.object({
  n: count,
  t: time,
  ms: time.optional(),
  kind: z.enum(DEEP_KINDS),
  name: z.string().max(1000),
  data: z.unknown().refine((data) => JSON.stringify(data ?? null).length <= MAX_DATA_CHARACTERS),
  body: z.unknown().optional(),
  stack: z.string().max(100_000).optional(),
})

/**
 * Gzip is detected from the body's first bytes,
 * since a Content-Encoding header would cost a pasted probe a CORS preflight.
 */
export function parseDeepMessage(body: Buffer, nesting: number): DeepMessage {
  try {
    const isGzipped = body[0] === 0x1f && body[1] === 0x8b
    const text = decodeUtf8(isGzipped ? gunzipSync(body, { maxOutputLength: MAX_UNPACKED_BYTES }) : body)
    checkNesting(text, nesting)
    return deepRequest.parse(JSON.parse(text))
  } catch (error) {
    const cause =
      error instanceof z.ZodError ? `check ${error.issues[0]?.path.join('.')}` : errorMessage(error)
    throw new Refusal(400, {
      code: 'bad_deep_record',
      message: `This is not a part of a deep record (${cause}).`,
      hint: 'Use the probe of this Tapline, or post plain events to /log.',
    })
  }
}

/** An event that cannot be read keeps only its number, and is counted as lost. */
export function parseDeepEvent(value: unknown): DeepWireEvent | { n: number } {
  const event = deepEvent.safeParse(value).data as DeepWireEvent | undefined
  if (!event) return { n: count.catch(0).parse(fieldsOf(value).n) }
  withPrintableFields(fieldsOf(event.data))
  return event
}
