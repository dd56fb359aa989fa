import { existsSync, realpathSync, rmSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { shortHash } from '../../probes/core/text.ts'
import { TaplineError } from '../errors.ts'
import { makePrivateFolder, readJson, writeAtomically } from './files.ts'
import { homes, writableHome } from './home.ts'
import { acquireLock, type Lock } from './lock.ts'
import {
  createRecording,
  findRecording,
  isRecordingId,
  listRecordings,
  newRecordingId,
  type Recording,
} from './recordings.ts'

/** Which session a caller means: the named session, or else the session of the project at `cwd`. */
export interface SessionQuery {
  cwd: string
  session?: string | undefined
}

interface Pointer {
  root: string
  session: string
  savedAt: number
  /** `stop` was run, so the next `start` makes a new session. */
  ended: boolean
}

const PROJECT_LOCK_WAIT_MS = 60_000

/** The git root, else the working folder. */
export function projectRoot(cwd: string): string {
  const start = realpathSync.native(cwd)
  for (let folder = start; ; folder = dirname(folder)) {
    if (existsSync(join(folder, '.git'))) return folder
    if (dirname(folder) === folder) return start
  }
}

/** Every command calls this, so it avoids `node:crypto`, whose loading would take a tenth of a command's time. */
function projectFile(home: string, root: string, extension: string): string {
  return join(home, 'projects', shortHash(root) + shortHash([...root].reverse().join('')) + extension)
}

export function readPointer(root: string): Pointer | undefined {
  return homes()
    .flatMap((home) => readJson<Pointer>(projectFile(home, root, '.json')) ?? [])
    .filter((pointer) => pointer.root === root && isRecordingId(pointer.session ?? ''))
    .sort((a, b) => b.savedAt - a.savedAt)[0]
}

export function savePointer(root: string, session: string, ended = false): void {
  const file = projectFile(writableHome(), root, '.json')
  const savedAt = Math.max(Date.now(), (readPointer(root)?.savedAt ?? 0) + 1)
  makePrivateFolder(dirname(file))
  writeAtomically(file, JSON.stringify({ root, session, ended, savedAt }))
}

export function deletePointer(root: string): void {
  for (const home of homes()) rmSync(projectFile(home, root, '.json'), { force: true })
}

/** The lock is held while a session is chosen and its relay launched, so that concurrent commands get the same session. */
export function lockProject(root: string): Promise<Lock> {
  const file = projectFile(writableHome(), root, '.lock')
  makePrivateFolder(dirname(file))
  return acquireLock(file, { role: 'command', waitMs: PROJECT_LOCK_WAIT_MS })
}

export function findSession({ cwd, session }: SessionQuery): Recording | undefined {
  if (session !== undefined) return findRecording(session)
  const pointer = readPointer(projectRoot(cwd))
  return pointer && findRecording(pointer.session)
}

/** A session may be named by the start of its id. */
export function requireSession(query: SessionQuery): Recording {
  const found = findSession(query)
  if (found) return found
  const { session } = query
  if (session === undefined) {
    throw new TaplineError(
      'no_session',
      'This project has no session yet.',
      'Run `tapline start <port>`, with --no-tunnel unless a phone must reach the app. `tapline observe` needs no start.',
    )
  }
  const matches = listRecordings().filter(({ id }) => id.startsWith(session))
  const only = matches.length === 1 && matches[0] && findRecording(matches[0].id)
  if (only) return only
  const hint = 'Run `tapline sessions list` to see their names.'
  if (matches.length === 0) throw new TaplineError('unknown_session', `There is no session ${session}.`, hint)
  throw new TaplineError('ambiguous_session', `${matches.length} sessions start with ${session}.`, hint)
}

export function createSession(root: string, id = newRecordingId(basename(root))): Recording {
  const recording = createRecording({ id, name: basename(root) || id, type: 'debug', root })
  savePointer(root, id)
  return recording
}

export function checkOwner(recording: Recording, root: string): void {
  const { type, root: owner } = recording.meta
  if (type === 'debug' && (!owner || owner === root)) return
  throw new TaplineError(
    'session_taken',
    `The session ${recording.id} ${type === 'debug' ? `belongs to ${owner}` : 'is an agent’s run'}.`,
    'Choose another name, or leave out --session.',
  )
}

/** Finds or creates the session, for commands that can come before any `start`, such as `observe` and `note`. */
export async function ensureSession(query: SessionQuery): Promise<Recording> {
  const found = findSession(query)
  if (found) return found
  const root = projectRoot(query.cwd)
  const lock = await lockProject(root)
  try {
    return findSession(query) ?? createSession(root, query.session)
  } finally {
    lock.release()
  }
}
