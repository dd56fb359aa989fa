import { createHash } from 'node:crypto'
import { existsSync, readdirSync, statSync } from 'node:fs'
import { join } from 'node:path'
import type { Masker } from '../../probes/core/mask.ts'
import type { Json, Settings } from '../../probes/core/wire.ts'
import { TaplineError } from '../errors.ts'
import { type Limits, readLimits, settingsOf } from '../limits.ts'
import { parseLine } from '../model/parse-line.ts'
import { foldLine } from '../model/state.ts'
import { capacityOf } from './capacity.ts'
import { makePrivateFolder, writeAtomically, writeFailure } from './files.ts'
import { createJournal, type Journal, withoutSecrets } from './journal.ts'
import { acquireLock, type Lock, type Role, tryLock } from './lock.ts'
import { openLogFile } from './log-file.ts'
import { type Masking, maskingOf } from './masking.ts'
import { createRecording, filesFolder, lockFile, type NewMeta, type Recording } from './recordings.ts'
import { readRun } from './run-file.ts'

/** The only way to add to a recording. It holds the recording's lock until it is closed. */
export interface Writer {
  recording: Recording
  journal: Journal
  limits: Limits
  /** The settings that are sent to this recording's probes. */
  settings: Settings
  /** Masks evidence that no probe has masked. */
  masker: Masker
  /**
   * Whether the log and files have reached the size limit.
   * The journal then drops evidence, but writes Tapline's own lines.
   */
  isFull(): boolean
  /** Throws if the recording is full, so that a caller can stop before it builds its lines. */
  checkRoom(): void
  /** Saves an image in `files/`, or throws if the recording is full. */
  saveFile(name: string, bytes: Uint8Array): void
  /** Saves the large part of a line in `files/`, and returns the file's name. Equal bodies share a file. */
  saveBody(body: Json): string
  /** Adds imported lines, which already have their numbers and times. Each is one line of JSON. */
  copyLines(texts: string[]): void
  /** Reads any lines that others have appended, and restores the log if it was deleted. */
  refresh(): void
  close(): void
}

export interface WriterOptions {
  role: Role
  /** Called if another process took this one for dead, and has taken over the recording. */
  onLost?(): void
  /** The masking that an agent chose. Every other writer gets its masking from `maskingOf`. */
  masking?: Masking
}

interface Rules {
  limits: Limits
  masking?: Masking
}

/** Long enough to see that a dead holder's heartbeat has stopped. A relay may also wait for the previous relay to exit. */
const LOCK_WAIT_MS: Record<Role, number> = { command: 5000, agent: 5000, relay: 10_000 }

/** Waits for the lock. Fails with the code `locked` if its holder is alive and keeps it. */
export async function openWriter(recording: Recording, options: WriterOptions): Promise<Writer> {
  const { role, onLost } = options
  const limits = readLimits()
  const lock = await acquireLock(lockFile(recording), { role, onLost, waitMs: LOCK_WAIT_MS[role] }).catch(
    (error) => {
      throw error instanceof TaplineError ? error : writeFailure(error)
    },
  )
  return writerHolding(lock, recording, { ...options, limits })
}

/** Makes a recording under an id that no other process knows yet, so there is no lock to wait for. */
export function openNewWriter(about: NewMeta, options: WriterOptions & { home?: string }): Writer {
  const limits = readLimits()
  const recording = createRecording(about, options.home)
  const lock = tryLock(lockFile(recording), options)
  if (!lock) throw new Error(`The new recording ${recording.id} already has a writer.`)
  return writerHolding(lock, recording, { ...options, limits })
}

/** Opens a writer synchronously, for an agent that records more after its run was closed and cannot wait for a lock. */
export function reopenWriter(recording: Recording, options: WriterOptions): Writer {
  const lock = existsSync(recording.logFile) && tryLock(lockFile(recording), options)
  if (!lock) throw new Error(`The recording ${recording.id} is in use, or was deleted.`)
  return writerHolding(lock, recording, { ...options, limits: readLimits() })
}

/** Holds the lock only while `work` runs, as a command does. */
export async function withWriter<T>(recording: Recording, work: (writer: Writer) => T): Promise<Awaited<T>> {
  const writer = await openWriter(recording, { role: 'command' })
  try {
    return await work(writer)
  } finally {
    writer.close()
  }
}

function writerHolding(lock: Lock, recording: Recording, rules: Rules): Writer {
  try {
    return assemble(lock, recording, rules)
  } catch (error) {
    lock.release()
    throw error
  }
}

function assemble(lock: Lock, recording: Recording, rules: Rules): Writer {
  const { limits, masking = maskingOf(recording) } = rules
  const folder = filesFolder(recording)
  let fileBytes = sizeOfFiles(folder)
  const log = openLogFile(recording)
  const { recordingBytes } = limits
  const capacity = capacityOf(recording.meta, recordingBytes, () => recordingBytes - log.size() - fileBytes)
  const isFull = (): boolean => capacity.bytesLeft() <= 0
  function checkRoom(): void {
    if (isFull()) throw capacity.refusal()
  }

  function saveFile(name: string, bytes: Uint8Array): void {
    // An import is exempt, because the original recording was already subject to a limit.
    if (!recording.meta.readOnly) checkRoom()
    try {
      writeAtomically(join(makePrivateFolder(folder), name), bytes)
    } catch (error) {
      throw writeFailure(error)
    }
    fileBytes += bytes.length
  }

  return {
    recording,
    journal: createJournal(log, masking.secrets, capacity),
    limits,
    settings: settingsOf(readRun(recording)?.config.light ? { ...limits, deepBytes: 0 } : limits, masking),
    masker: masking.masker,
    isFull,
    checkRoom,
    saveFile,
    saveBody(body) {
      const bytes = Buffer.from(withoutSecrets(JSON.stringify(body), masking.secrets))
      const name = `${createHash('sha256').update(bytes).digest('hex').slice(0, 24)}.json`
      if (!existsSync(join(folder, name))) saveFile(name, bytes)
      return name
    },
    copyLines(texts) {
      log.write(texts.map((text) => `${text}\n`).join(''))
      for (const line of texts.map(parseLine)) if (line) foldLine(log.state, line)
    },
    refresh: log.refresh,
    close() {
      try {
        log.close()
      } finally {
        lock.release()
      }
    },
  }
}

function sizeOfFiles(folder: string): number {
  const names = existsSync(folder) ? readdirSync(folder) : []
  return names.reduce((sum, name) => sum + statSync(join(folder, name)).size, 0)
}
