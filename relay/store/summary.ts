import { errorCode, errorMessage } from '../errors.ts'
import type { Tokens } from '../model/base/agent-calls.ts'
import { emptyState, type State } from '../model/state.ts'
import { warn } from '../warn.ts'
import { lockHolder } from './lock.ts'
import { FORMAT, lockFile, type Meta, type Recording } from './recordings.ts'
import { loadState } from './snapshot.ts'

export interface Summary extends Pick<Meta, 'id' | 'name' | 'type' | 'createdAt'> {
  status: 'live' | 'stopped' | 'interrupted' | 'ok' | 'error' | 'unreadable'
  durationMs: number
  events: number
  counts: Record<string, number>
  attempts: number
  tokens?: Tokens | undefined
  readOnly: boolean
  folder: string
}

/** A conversation has no process of its own, so until it ends it counts as live for this long after its last event. */
const CONVERSATION_QUIET_MS = 120_000

/** Whether a relay or an agent is writing to the recording. */
export function isLive(recording: Recording): boolean {
  const holder = lockHolder(lockFile(recording))
  return holder === 'relay' || holder === 'agent'
}

function statusOf(recording: Recording, { session, run, writtenAt }: State): Summary['status'] {
  const { type, readOnly } = recording.meta
  if (isLive(recording)) return 'live'
  if (type === 'debug')
    return !readOnly && /started|interrupted/.test(session ?? '') ? 'interrupted' : 'stopped'
  if (run === 'ok' || run === 'error') return run
  if (type === 'agent') return 'interrupted'
  if (!run) return 'stopped'
  return !readOnly && Date.now() - writtenAt < CONVERSATION_QUIET_MS ? 'live' : 'interrupted'
}

/** One recording that cannot be read must not hide the others. */
function tryState(recording: Recording, stateOf: typeof loadState): State | undefined {
  if (recording.meta.format > FORMAT) return undefined
  try {
    return stateOf(recording)
  } catch (error) {
    const wasJustDeleted = errorCode(error) === 'ENOENT'
    if (!wasJustDeleted) warn(`The recording ${recording.id} cannot be read`, errorMessage(error))
    return undefined
  }
}

export function summariseRecording(recording: Recording, stateOf = loadState): Summary {
  const { id, folder, meta } = recording
  const state = tryState(recording, stateOf)
  const { seq, counts, attempts, tokens, writtenAt } = state ?? emptyState()
  return {
    id,
    name: String(meta.name),
    type: meta.type,
    createdAt: meta.createdAt,
    status: state ? statusOf(recording, state) : 'unreadable',
    durationMs: Math.max(0, writtenAt - Date.parse(meta.createdAt)) || 0,
    events: seq,
    counts,
    attempts: attempts.length,
    tokens,
    readOnly: !!meta.readOnly,
    folder,
  }
}
