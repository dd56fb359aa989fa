import { createHash } from 'node:crypto'
import { Refusal } from '../errors.ts'
import { readLimits } from '../limits.ts'
import { fieldsOf } from '../model/base/json.ts'
import { asStored, type Line, type LineOf, type SentDraft } from '../model/line.ts'
import { capacityOf, checkRoomFor } from '../store/capacity.ts'
import { deleteRecording, renameRecording } from '../store/manage.ts'
import { firstOf, readLines, readLinesBackwards } from '../store/reader.ts'
import {
  createRecording,
  findRecording,
  isRecordingId,
  listRecordings,
  logSize,
  type Recording,
  saveMeta,
} from '../store/recordings.ts'
import { loadState } from '../store/snapshot.ts'
import { withWriter } from '../store/writer.ts'
import { createConversationReader, openingWords, type SentEvent } from './conversation-lines.ts'

export interface ConversationSummary {
  id: string
  title: string
  events: number
  model: unknown
  firstUser: unknown
  lastTs: number
}

/** The conversations that clients have posted or that were imported. This gives access to no other recording. */
export interface Conversations {
  /** Refuses all of the events if any has an invalid id or would overfill its conversation. */
  append(events: SentEvent[]): Promise<void>
  list(): ConversationSummary[]
  /** Yields the JSON text of `{id, events}` in chunks. */
  read(id: string): Iterable<string>
  setTitle(id: string, title: string): void
  remove(id: string): void
}

export function isConversationId(id: unknown): id is string {
  return typeof id === 'string' && /^(?!\.+$)[\w.-]{1,128}$/.test(id)
}

function checkId(id: unknown): string {
  if (isConversationId(id)) return id
  const hint = 'Use a UUID, or up to 128 letters, digits, dots, dashes and underscores.'
  throw new Refusal(400, { code: 'bad_conversation', message: 'That is not a conversation id.', hint })
}

/** The hash separates ids that differ only in case, since macOS and Windows file systems ignore case. */
export function recordingIdOf(id: string): string {
  return `chat-${id.slice(0, 8).toLowerCase()}-${createHash('sha256').update(id).digest('hex').slice(0, 12)}`
}

/** The id that clients use for a recording. An import whose original id was taken or invalid uses the recording's id. */
function conversationIdOf({ id, meta, logFile }: Recording): string | undefined {
  if (meta.conversationId || meta.type !== 'conversation') return meta.conversationId
  const own = fieldsOf(firstOf(readLines(logFile), isSent)?.data).conversationId
  return isConversationId(own) && recordingIdOf(own) === id ? own : id
}

function find(id: string): Recording | undefined {
  // A conversation whose meta.json is damaged can still be found by its id, and must still be returned.
  const own = findRecording(recordingIdOf(checkId(id)))
  if (own || !isRecordingId(id)) return own
  const imported = findRecording(id)
  return imported && conversationIdOf(imported) === id ? imported : undefined
}

/** Posting to an imported conversation continues it, so it stops being read-only. */
function openForPosts(conversationId: string): Recording {
  const found = find(conversationId)
  const id = recordingIdOf(conversationId)
  if (!found) return createRecording({ id, name: conversationId, type: 'conversation', conversationId })
  if (!found.meta.readOnly) return found
  const carriedOn = { ...found, meta: { ...found.meta, readOnly: undefined, conversationId } }
  saveMeta(carriedOn)
  return carriedOn
}

function open(id: string): Recording {
  const recording = find(id)
  if (recording) return recording
  const hint = 'GET /conversations lists them.'
  throw new Refusal(404, { code: 'unknown_conversation', message: `There is no conversation ${id}.`, hint })
}

function isSent({ kind }: Line): boolean {
  return kind !== 'loop'
}

function isRunLine(line: Line): line is LineOf<'run'> {
  return line.kind === 'run'
}

function summarise(recording: Recording, id: string): ConversationSummary {
  const { seq, counts } = loadState(recording)
  const start = counts.run ? firstOf(readLines(recording.logFile), isRunLine) : undefined
  const { model = null, userMessage: firstUser = null } = start?.data ?? {}
  const lastTs = firstOf(readLinesBackwards(recording.logFile), isSent)?.at ?? 0
  return { id, title: recording.meta.name, events: seq - (counts.loop ?? 0), model, firstUser, lastTs }
}

function* conversationJson({ logFile }: Recording, id: string): Generator<string> {
  yield `{"id":${JSON.stringify(id)},"events":[`
  let separator = ''
  for (const line of readLines(logFile)) {
    if (!isSent(line)) continue
    yield separator + (line.sent ?? JSON.stringify(asStored(line).data))
    separator = ','
  }
  yield ']}'
}

function byConversation(events: SentEvent[]): Map<string, SentEvent[]> {
  const groups = new Map<string, SentEvent[]>()
  for (const sent of events) {
    const id = checkId(sent.event.conversationId)
    if (!groups.get(id)?.push(sent)) groups.set(id, [sent])
  }
  return groups
}

function checkRoom(id: string, events: SentEvent[]): void {
  const recording = find(id)
  const limit = readLimits().recordingBytes
  const bytesLeft = (): number => limit - (recording ? logSize(recording) : 0)
  checkRoomFor(
    events.map(({ text }) => text),
    capacityOf({ type: 'conversation' }, limit, bytesLeft),
  )
}

export function countConversations(): number {
  return listRecordings().filter(({ meta }) => meta.type === 'conversation').length
}

export function createConversations(): Conversations {
  const readers = new Map<string, ReturnType<typeof createConversationReader>>()

  function appendTo(conversationId: string, events: SentEvent[]): Promise<void> {
    const recording = openForPosts(conversationId)
    return withWriter(recording, ({ journal }) => {
      const { seq } = journal.state
      const read = (seq > 0 && readers.get(recording.id)) || createConversationReader()
      readers.set(recording.id, read)
      const drafts: SentDraft[] = []
      for (const { event, text } of events) drafts.push(...read(event, text, seq + drafts.length + 1))
      journal.appendOrRefuse(drafts)
      if (recording.meta.name !== conversationId) return
      const words = events.map(({ event }) => openingWords(event)).find(Boolean)
      if (words) renameRecording(recording, words)
    })
  }

  return {
    async append(events) {
      const groups = byConversation(events)
      if (events.length > 1) for (const [id, own] of groups) checkRoom(id, own)
      for (const [id, own] of groups) await appendTo(id, own)
    },
    list: () =>
      listRecordings()
        .flatMap((recording) => {
          const id = conversationIdOf(recording)
          return id ? summarise(recording, id) : []
        })
        .sort((a, b) => b.lastTs - a.lastTs),
    read: (id) => conversationJson(open(id), id),
    setTitle: (id, title) => renameRecording(open(id), title),
    remove(id) {
      const recording = open(id)
      deleteRecording(recording.id)
      readers.delete(recording.id)
    },
  }
}
