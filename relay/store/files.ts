import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { errorCode, errorMessage, TaplineError } from '../errors.ts'

export const PRIVATE_FILE = 0o600

const BUSY_CODES = ['EPERM', 'EACCES', 'EBUSY']
const BUSY_PAUSES_MS = [2, 5, 10, 20, 50, 100, 200, 400]

/** Retries on Windows, which refuses to replace or recreate a file while a reader or a virus scanner has it open. */
export function retryIfBusy<T>(work: () => T): T {
  for (const pauseMs of process.platform === 'win32' ? BUSY_PAUSES_MS : []) {
    try {
      return work()
    } catch (error) {
      if (!BUSY_CODES.includes(errorCode(error) ?? '')) throw error
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, pauseMs)
    }
  }
  return work()
}

export function moveInPlace(from: string, to: string): void {
  retryIfBusy(() => renameSync(from, to))
}

/** Windows treats these names as devices, whatever their extension, and drops a trailing dot from any name. */
export function isReservedName(name: string): boolean {
  return /^(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)|\.$/i.test(name)
}

export function makePrivateFolder(folder: string): string {
  mkdirSync(folder, { recursive: true, mode: 0o700 })
  return folder
}

/** A reader sees the old contents or the new, never a partly written file. */
export function writeAtomically(file: string, contents: string | Uint8Array, mode = PRIVATE_FILE): void {
  const temporary = `${file}.${process.pid}.${Math.random().toString(36).slice(2, 8)}.tmp`
  try {
    writeFileSync(temporary, contents, { mode })
    moveInPlace(temporary, file)
  } catch (error) {
    rmSync(temporary, { force: true })
    throw error
  }
}

/** Returns undefined for a file that is missing or damaged. */
export function readJson<T>(file: string): T | undefined {
  try {
    return JSON.parse(readFileSync(file, 'utf8').replace(/^\uFEFF/, '')) ?? undefined
  } catch {
    return undefined
  }
}

export function writeFailure(error: unknown): TaplineError {
  const isFull = ['ENOSPC', 'EDQUOT', 'EFBIG'].includes(errorCode(error) ?? '')
  return new TaplineError(
    'write_failed',
    `The recording could not be written (${errorCode(error) ?? errorMessage(error)}).`,
    isFull
      ? 'Free some disk space and try again. What was stored before is intact.'
      : 'Make the state folder writable, or set TAPLINE_HOME to a folder that is.',
  )
}
