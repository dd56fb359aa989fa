import * as z from 'zod'
import type { Json } from '../../probes/core/wire.ts'
import { noteReport } from '../ingest/server-reports.ts'
import { requireAttempt } from '../model/attempt.ts'
import type { Answer, AttemptSpec, Reason } from '../model/base/attempt-data.ts'
import type { Draft } from '../model/line.ts'
import { closedLine } from '../model/transitions.ts'
import { openAttempt } from '../store/attempts.ts'
import { writerCall } from './call.ts'
import { noteCode, noteWritten } from './note-code.ts'

/** The three calls with which `observe`, `browse` and `replay` record an attempt. Only Tapline's commands send them. */

export const beginAttempt = writerCall({
  name: 'begin-attempt',
  input: z.custom<AttemptSpec>(),
  async write(spec, context) {
    const { id } = openAttempt(context.journal, spec)
    // Record the code before the run, which may write files of its own.
    await noteCode(context, id)
    return { attempt: id, bytesLeft: context.journal.bytesLeft() }
  },
})

/** A call with no lines is a heartbeat, which says that the command is still running. */
export const recordLines = writerCall({
  name: 'record-lines',
  input: z.object({
    attempt: z.string(),
    drafts: z.custom<Draft[]>(Array.isArray),
    /** The large parts of the drafts, keyed by the name in each draft's `body`. */
    bodies: z.custom<Record<string, Json>>().default({}),
    /** The command has sent everything that it recorded up to this time. */
    sentUpTo: z.number().optional(),
  }),
  write({ attempt, drafts, bodies, sentUpTo }, { journal, live, isFull, saveBody }) {
    function saved(name: string | undefined): string | undefined {
      const body = name === undefined ? undefined : bodies[name]
      return body === undefined || isFull() ? undefined : saveBody(body)
    }
    journal.append(drafts.map((draft) => ({ ...draft, attempt, body: saved(draft.body) })))
    if (sentUpTo !== undefined) noteReport(journal, attempt, sentUpTo)
    live?.heardFrom(attempt)
    const isCancelled = requireAttempt(journal.state, attempt).state === 'cancelled'
    return { isCancelled, bytesLeft: journal.bytesLeft() }
  },
})

export const finishAttempt = writerCall({
  name: 'finish-attempt',
  input: z.object({
    attempt: z.string(),
    answer: z.custom<Omit<Answer, 'via'>>(),
    reasons: z.custom<Reason[]>(Array.isArray),
  }),
  async write({ attempt: id, answer, reasons }, context) {
    const { journal } = context
    const attempt = requireAttempt(journal.state, id)
    await noteWritten(context, attempt)
    if (attempt.state !== 'pending') return {}
    const data: Answer = { ...answer, via: 'command' }
    // Write both lines at once, so that a crash cannot leave the attempt answered but not closed.
    journal.append([
      { kind: 'attempt', name: 'answered', attempt: id, data },
      closedLine({ ...attempt, answer: { ...data, at: 0 } }, reasons),
    ])
    return {}
  },
})
