import { rmSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { parseJson } from '../../probes/core/text.ts'
import { TaplineError } from '../errors.ts'
import { readLimits } from '../limits.ts'
import { textOf } from '../model/base/agent-calls.ts'
import { fieldsOf } from '../model/base/json.ts'
import type { Draft } from '../model/line.ts'
import { readJson } from '../store/files.ts'
import { type Meta, newRecordingId, type Recording } from '../store/recordings.ts'
import { agentDbgDrafts, isAgentDbgEvent } from './agentdbg.ts'
import { createConversationReader, isConversationEvent, openingWords } from './conversation-lines.ts'
import { isConversationId, recordingIdOf } from './conversations.ts'
import { checkNesting, type JsonObject } from './json.ts'
import { partsOf } from './json-parts.ts'
import { stageRecording } from './staging.ts'

export interface Imported {
  recordings: Recording[]
  /** How many lines were not events in the file's format. */
  skipped: number
}

interface Entry {
  value: unknown
  text: string
}

/** Deeper than this, turning a value back into text could overflow the stack. */
const MAX_DOCUMENT_NESTING = 1000

function save(
  name: string,
  type: Meta['type'],
  drafts: Draft[],
  id = newRecordingId(name),
): Promise<Recording> {
  let time = drafts.find((draft) => draft.at)?.at ?? Date.now()
  const about = { id, name, type, createdAt: new Date(time).toISOString() }
  return stageRecording(about, (writer) => {
    for (const [index, { at = time, ...rest }] of drafts.entries()) {
      time = at
      writer.copyLines([JSON.stringify({ seq: index + 1, ts: new Date(at).toISOString(), at, ...rest })])
    }
  })
}

function saveConversation(id: string, entries: Entry[]): Promise<Recording> {
  const read = createConversationReader()
  const drafts: Draft[] = []
  for (const { value, text } of entries) drafts.push(...read(value as JsonObject, text, drafts.length + 1))
  return save(
    entries.map(({ value }) => openingWords(value as JsonObject)).find(Boolean) ?? id,
    'conversation',
    drafts,
    // Keep the id that the conversation's client will ask for. If that id is taken, use a new one and replace nothing.
    isConversationId(id) ? recordingIdOf(id) : undefined,
  )
}

/** Returns the original text of each event, if the document is an array or has an `events` array. */
function listedEvents({ value, text }: Entry): string[] | undefined {
  if (Array.isArray(value)) return partsOf(text)
  if (!Array.isArray(fieldsOf(value).events)) return undefined
  const field = partsOf(text).findLast((part) => Object.hasOwn(JSON.parse(`{${part}}`), 'events'))
  return partsOf(field ?? '')
}

/** Accepts either one event per line, or one JSON document that lists the events. */
function entriesOf(texts: string[]): { entries: Entry[]; run: unknown } {
  const { nesting } = readLimits()
  const entryOf = (text: string, depth = nesting): Entry => {
    try {
      checkNesting(text, depth)
      return { value: JSON.parse(text), text }
    } catch {
      return { value: undefined, text }
    }
  }
  const mayBeDocument = texts.length === 1 || parseJson(texts[0]) === undefined
  const document = mayBeDocument ? entryOf(texts.join('\n'), MAX_DOCUMENT_NESTING) : undefined
  return {
    entries: ((document && listedEvents(document)) ?? texts).map((text) => entryOf(text)),
    run: fieldsOf(document?.value).run,
  }
}

/** Reads another tool's file: AgentDbg's events or export, or NC-Pilot's conversations. */
export async function importForeign(texts: string[], path: string): Promise<Imported> {
  const { entries, run } = entriesOf(texts)
  const events = entries.map(({ value }) => value).filter(isAgentDbgEvent)
  if (events.length > 0) {
    const about = run ?? readJson(join(dirname(path), 'run.json'))
    const isSameRun = fieldsOf(about).run_id === events[0]?.run_id
    const name = textOf(
      (isSameRun && fieldsOf(about).run_name) || fieldsOf(events[0]?.payload).run_name || 'agent run',
    )
    return {
      recordings: [await save(name, 'agent', agentDbgDrafts(events))],
      skipped: entries.length - events.length,
    }
  }

  const said = entries.filter(({ value }) => isConversationEvent(value))
  if (said.length === 0) {
    throw new TaplineError(
      'unknown_file',
      `${path} holds no events that Tapline can read.`,
      'Give a whole Tapline export, an AgentDbg run folder or export, or an NC-Pilot conversation file.',
    )
  }
  const conversations = new Map<string, Entry[]>()
  for (const entry of said) {
    const id = textOf(fieldsOf(entry.value).conversationId)
    if (!conversations.get(id)?.push(entry)) conversations.set(id, [entry])
  }
  const recordings: Recording[] = []
  try {
    for (const [id, own] of conversations) recordings.push(await saveConversation(id, own))
  } catch (error) {
    // Roll back the whole import, so that a retry creates no duplicates.
    for (const { folder } of recordings) rmSync(folder, { recursive: true, force: true, maxRetries: 5 })
    throw error
  }
  return { recordings, skipped: entries.length - said.length }
}
