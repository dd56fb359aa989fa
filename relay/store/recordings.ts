import { cpSync, existsSync, readdirSync, realpathSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { TaplineError, UsageError } from '../errors.ts'
import { isReservedName, makePrivateFolder, PRIVATE_FILE, readJson, writeAtomically } from './files.ts'
import { homes, writableHome, writeRefusal } from './home.ts'
import { lockHolder } from './lock.ts'

export const FORMAT = 1

export interface Meta {
  format: number
  id: string
  name: string
  type: 'debug' | 'agent' | 'conversation'
  createdAt: string
  /** The root folder of the project that the recording belongs to. */
  root?: string
  /** The recording was imported, and takes no new lines. */
  readOnly?: boolean
  /** The id that a conversation's client knows it by. */
  conversationId?: string
}

export type NewMeta = Omit<Meta, 'format' | 'createdAt'> & { createdAt?: string }

export interface Recording {
  id: string
  home: string
  folder: string
  logFile: string
  meta: Meta
}

export function isRecordingId(id: string): boolean {
  return /^[\w.-]{1,128}$/.test(id) && !isReservedName(id)
}

export function checkRecordingId(id: string): string {
  if (isRecordingId(id)) return id
  throw new UsageError(
    'bad_session',
    `${JSON.stringify(id.slice(0, 140))} is not a session name.`,
    'Use up to 128 letters, digits, dots, dashes and underscores, such as checkout-bug, and no name that Windows reserves.',
  )
}

/** A readable id that no other recording has. */
export function newRecordingId(name: string): string {
  const slug = name
    .toLowerCase()
    .replace(/[^a-z\d]+/g, '-')
    .slice(0, 24)
    .replace(/^-|-$/g, '')
  return `${slug || 'session'}-${crypto.randomUUID().slice(0, 8)}`
}

export function checkFormat(format: unknown, what: string): void {
  if (typeof format !== 'number' || format <= FORMAT) return
  throw new TaplineError(
    'newer_format',
    `${what} has format ${format}, and this Tapline reads up to format ${FORMAT}.`,
    'Update Tapline to open it.',
  )
}

export function recordingAt(home: string, meta: Meta): Recording {
  const folder = join(home, 'recordings', meta.id)
  return { id: meta.id, home, folder, logFile: join(folder, 'events.ndjson'), meta }
}

/** Opens a recording whatever its format, and even if `meta.json` is damaged, since the lines are what matters. */
export function recordingIn(home: string, id: string): Recording | undefined {
  const folder = join(home, 'recordings', id)
  const log = statSync(join(folder, 'events.ndjson'), { throwIfNoEntry: false })
  if (!log) return undefined
  const fallback: Meta = { format: FORMAT, id, name: id, type: 'debug', createdAt: log.mtime.toISOString() }
  const meta = { ...fallback, ...readJson<Meta>(join(folder, 'meta.json')) }
  return recordingAt(home, { ...meta, id: meta.id === id ? id : spelledOnDisk(folder, id) })
}

/** macOS and Windows find a folder in any letter case. Probe markers hold the session's id, so it needs one spelling. */
function spelledOnDisk(folder: string, id: string): string {
  const name = basename(realpathSync.native(folder))
  return name.toLowerCase() === id.toLowerCase() ? name : id
}

export function logSize(recording: Recording): number {
  return statSync(recording.logFile, { throwIfNoEntry: false })?.size ?? 0
}

/** A sandboxed command may have continued a recording in its temporary home. The longer copy is the newer one. */
function longestCopy(id: string): Recording | undefined {
  const copies = homes().flatMap((home) => recordingIn(home, id) ?? [])
  return copies.sort((a, b) => logSize(b) - logSize(a))[0]
}

export function findRecording(id: string): Recording | undefined {
  const recording = longestCopy(checkRecordingId(id))
  checkFormat(recording?.meta.format, `The recording ${id}`)
  return recording
}

/** Newest first. */
export function listRecordings(): Recording[] {
  const folders = homes().map((home) => join(home, 'recordings'))
  const ids = new Set(folders.flatMap((folder) => (existsSync(folder) ? readdirSync(folder) : [])))
  return [...ids]
    .filter(isRecordingId)
    .flatMap((id) => longestCopy(id) ?? [])
    .sort((a, b) => String(b.meta.createdAt).localeCompare(a.meta.createdAt))
}

export function createRecording(about: NewMeta, home = writableHome()): Recording {
  const recording = recordingAt(home, { format: FORMAT, createdAt: new Date().toISOString(), ...about })
  saveMeta(recording)
  writeFileSync(recording.logFile, '', { flag: 'a', mode: PRIVATE_FILE })
  return recording
}

export function saveMeta({ folder, meta }: Recording): void {
  writeAtomically(join(makePrivateFolder(folder), 'meta.json'), `${JSON.stringify(meta, null, 2)}\n`)
}

export function lockFile(recording: Recording): string {
  return join(recording.folder, 'lock')
}

export function filesFolder(recording: Pick<Recording, 'folder'>): string {
  return join(recording.folder, 'files')
}

/** Returns the recording if this process can write to it. Otherwise copies it to a writable home, and returns the copy. */
export function writableCopy(recording: Recording): Recording {
  if (recording.meta.readOnly) {
    throw new TaplineError(
      'read_only',
      `${recording.id} was imported, so it is read-only.`,
      'Leave out --session to work in this project’s own session.',
    )
  }
  if (!writeRefusal(recording.folder)) return recording
  return copyTo(writableHome(), recording)
}

/** Moves a recording that a sandboxed command left in the temporary folder back to the permanent home. */
export function movedHome(recording: Recording): Recording {
  const [preferred] = homes()
  if (recording.home === preferred || writableHome() !== preferred || lockHolder(lockFile(recording)))
    return recording
  const moved = copyTo(preferred, recording)
  rmSync(recording.folder, { recursive: true })
  return moved
}

function copyTo(home: string, recording: Recording): Recording {
  const copy = recordingAt(home, recording.meta)
  if (copy.folder === recording.folder) return recording
  const filter = (source: string): boolean => basename(source) !== 'lock'
  cpSync(recording.folder, makePrivateFolder(copy.folder), { recursive: true, filter })
  return copy
}
