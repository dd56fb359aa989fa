import * as z from 'zod'
import { COMMAND_VERBS, MAX_ATTACHMENTS, type WireEvent } from '../../probes/core/wire.ts'
import { checkpointDuring, findAttempt, openCheckpoint } from '../model/attempt.ts'
import type { Answer, AttemptSpec } from '../model/base/attempt-data.ts'
import { fieldsOf } from '../model/base/json.ts'
import type { Draft } from '../model/line.ts'
import type { State } from '../model/state.ts'
import { nextAttemptId, resultsOf } from '../model/transitions.ts'

const REPORT_COVERS_MS = 60_000
/** If the card has been open for longer than this, assume that the person left it open and was not writing. */
const LONGEST_WRITING_MS = 30 * 60_000

const finalAction = z.object({
  result: z.string().optional(),
  note: z.string().nullish(),
  marks: z.record(z.string().max(64), z.int()).optional(),
})

const writingTime = z.number().min(0).catch(0)
/** By the time an action is read here, each of its screenshots has either been saved (`file`) or failed (`error`). */
const savedImages = z
  .array(z.object({ file: z.string().optional(), error: z.string().max(500).optional() }))
  .max(MAX_ATTACHMENTS)
  .catch([])

type Fields = Record<string, unknown>

export interface CardContext {
  state: State
  /**
   * Where the action came from. The last line written for the action carries these fields, which marks the
   * action's event number as stored.
   */
  from: Pick<Draft, 'device' | 'stream' | 'n'> & { at: number }
  automated: boolean
  lookBack(since: number): AttemptSpec['lookback']
  hasFile(name: string): boolean
}

/** Decides what to record when the person acts on the card. A device only requests an action, and the relay may ignore it. */
export function cardLines({ name, data }: WireEvent, context: CardContext): Draft[] {
  const { state, from } = context
  const fields = fieldsOf(data)
  const ignored = (why: string): Draft[] => [
    { ...from, kind: 'attempt', name: 'ignored', data: { action: name, why, sent: data } },
  ]

  if (Object.hasOwn(COMMAND_VERBS, name)) {
    if (fields.file !== undefined && !context.hasFile(String(fields.file))) return ignored('unknown file')
    const drawn = name === 'screenshot' && fields.file ? { drawn: fields.id !== null } : {}
    const attempt = checkpointDuring(state, from.at, from.at)
    return [{ ...from, kind: 'look', name, attempt, data: { ...fields, ...drawn } }]
  }

  if (name === 'attach') {
    const answered = state.attempts.findLast(({ answer }) => answer && answer.device === from.device)
    const lines = answered ? imageLines(fields, answered.id, context) : []
    const last = lines.pop()
    return last ? [...lines, { ...last, ...from }] : ignored('no answer to attach to')
  }

  const { result: given, note, marks } = finalAction.safeParse(data).data ?? {}
  const answer = {
    via: 'device',
    note: note?.trim() || undefined,
    automated: context.automated,
    marks,
  } as const
  if (name === 'report') return reportLines({ ...answer, result: 'reproduced' }, fields, context)

  const open = openCheckpoint(state)
  if (!open || open.id !== fields.attempt) {
    // Someone else answered first, but this person's screenshots are still worth keeping.
    const late = findAttempt(state, String(fields.attempt))
    return [...(late ? imageLines(fields, late.id, context) : []), ...ignored('that checkpoint is not open')]
  }
  if (name === 'seen' || name === 'started')
    return [{ ...from, kind: 'attempt', name, attempt: open.id, data: null }]
  const result = resultsOf(open).find((allowed) => allowed === given)
  if (name !== 'answer' || !result) return ignored('not an answer')
  if (result === 'inconclusive' && !answer.note) return ignored('inconclusive needs a note')
  return [
    ...imageLines(fields, open.id, context),
    { ...from, kind: 'attempt', name: 'answered', attempt: open.id, data: { result, ...answer } },
  ]
}

/** Returns a line for each screenshot that was sent with an action. */
function imageLines(
  { images }: Fields,
  attempt: string,
  { from: { at, device }, hasFile }: CardContext,
): Draft[] {
  return savedImages
    .parse(images)
    .filter(({ file, error }) => (file === undefined ? error : hasFile(file)))
    .map((image) => ({
      at,
      device,
      kind: 'look',
      name: 'screenshot',
      attempt,
      data: { id: null, ...image, drawn: false },
    }))
}

/** "It just happened" turns the minute before the card was opened, and the time since, into an attempt that is already answered. */
function reportLines(answer: Answer, fields: Fields, context: CardContext): Draft[] {
  const { state, from, lookBack } = context
  const openedAt = from.at - Math.min(Math.round(writingTime.parse(fields.openMs)), LONGEST_WRITING_MS)
  const attempt = nextAttemptId(state)
  const spec: AttemptSpec = {
    trigger: { type: 'report' },
    phase: 'pre-fix',
    title: 'It just happened',
    steps: [],
    expect: [],
    expectAbsent: [],
    lookback: lookBack(openedAt - REPORT_COVERS_MS),
  }
  return [
    { at: from.at, kind: 'attempt', name: 'opened', attempt, data: spec },
    ...imageLines(fields, attempt, context),
    { ...from, kind: 'attempt', name: 'answered', attempt, data: answer },
  ]
}
