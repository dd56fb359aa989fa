import * as z from 'zod'
import { clip, duration, paragraph, plural, quote, words } from '../plain.ts'
import { copiesOf, deleteRecording, renameRecording } from '../store/manage.ts'
import { findSession, requireSession } from '../store/project.ts'
import { listRecordings } from '../store/recordings.ts'
import { type Summary, summariseRecording } from '../store/summary.ts'
import { argument, flag } from './fields.ts'
import { text, whole } from './inputs.ts'
import { type Caller, callerOperation } from './operation.ts'

export interface Listing {
  sessions: Summary[]
  total: number
  /** The caller's session. */
  current?: string | undefined
}

function listRow(
  { id, name, type, status, events, durationMs, createdAt, readOnly, tokens }: Summary,
  width: number,
): string {
  const time = new Date(createdAt)
  const began = `${time.toLocaleDateString('sv')} ${time.toTimeString().slice(0, 5)}`
  const facts = [
    type,
    plural(events, 'event'),
    duration(durationMs),
    tokens && plural(tokens.total, 'token'),
    readOnly && 'imported',
  ]
  return words(
    id.padEnd(width),
    status.padEnd(11),
    began,
    quote(name, 60),
    clip(facts.filter(Boolean).join(', '), 100),
  )
}

function currentId(caller: Caller): string | undefined {
  try {
    return findSession(caller)?.id
  } catch {
    // Do not fail, because this list is how a person finds a recording that cannot be opened.
    return undefined
  }
}

export const listSessions = callerOperation({
  name: 'sessions list',
  input: z.object({ limit: flag('<n>', 'how many', whole.default(20), { note: 'default: 20; 0 for all' }) }),
  run({ limit }, caller): Listing {
    const all = listRecordings()
    const sessions = all
      .slice(0, limit || undefined)
      .map((recording) => summariseRecording(recording, caller.stateOf))
    return { sessions, total: all.length, current: currentId(caller) }
  },
  render({ sessions, total, current }) {
    if (total === 0)
      return 'There are no recordings yet. Next: tapline start <port>, with --no-tunnel unless a phone must reach the app'
    const width = Math.max(...sessions.map(({ id }) => id.length))
    return paragraph(
      ...sessions.map((session) => `${session.id === current ? '*' : ' '} ${listRow(session, width)}`),
      total > sessions.length &&
        `These are the newest ${sessions.length} of ${total}. Add --limit 0 for all.`,
      'Next: tapline view <id>, or tapline logs --session <id>',
    )
  },
})

export const renameSession = callerOperation({
  name: 'sessions rename',
  input: z.object({ id: argument('a recording', text(140)), name: argument('its new name', text(200)) }),
  run({ id, name }, caller) {
    const recording = requireSession({ ...caller, session: id })
    renameRecording(recording, name)
    return { id: recording.id, name }
  },
  render: ({ id, name }) => `${id} is now named ${quote(name)}.`,
})

export const deleteSession = callerOperation({
  name: 'sessions delete',
  input: z.object({ id: argument('a recording', text(140)) }),
  run({ id: typed }, caller) {
    // Try the full id first, which works even for a recording of a newer format.
    const { id } = copiesOf(typed)[0] ?? requireSession({ ...caller, session: typed })
    deleteRecording(id)
    return { id, deleted: true }
  },
  render: ({ id }) => `Deleted ${id}.`,
})
