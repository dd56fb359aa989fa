import { closeSync, fstatSync, openSync, readSync, statSync, truncateSync, writeSync } from 'node:fs'
import type { State } from '../model/state.ts'
import { PRIVATE_FILE, writeFailure } from './files.ts'
import { type Recording, saveMeta } from './recordings.ts'
import { catchUp, INDEX_EVERY_LINES, loadSnapshot, saveIndex } from './snapshot.ts'

/** Where a journal's lines go. */
export interface LogFile {
  /** The state computed from the lines so far. The journal updates it with each line that it writes. */
  state: State
  size(): number
  /** Reads any lines that others have appended, and restores the file if it was deleted. */
  refresh(): void
  /** Writes all of the text, or throws and leaves none of it. */
  write(text: string): void
  close(): void
}

const INDEX_DELAY_MS = 1000
const COPY_BYTES = 1024 * 1024

/** The caller holds the recording's lock. */
export function openLogFile(recording: Recording): LogFile {
  const snapshot = loadSnapshot(recording)
  const open = (): number => openSync(recording.logFile, 'a+', PRIVATE_FILE)
  let fd = open()
  let indexedSeq = snapshot.state.seq
  let indexTimer: NodeJS.Timeout | undefined

  /** The open descriptor can still read a deleted file, so the whole log can be copied back. */
  function restore(): void {
    saveMeta(recording)
    const restored = open()
    truncateSync(recording.logFile)
    const buffer = Buffer.allocUnsafe(COPY_BYTES)
    for (let at = 0, read = 1; read > 0; at += read) {
      read = readSync(fd, buffer, 0, COPY_BYTES, at)
      writeAll(restored, buffer.subarray(0, read))
    }
    closeSync(fd)
    fd = restored
  }

  function refresh(): void {
    const { nlink, size } = fstatSync(fd)
    if (nlink === 0) restore()
    if (size <= snapshot.offset) return
    catchUp(recording, snapshot)
    if (size <= snapshot.offset) return
    // A crash left the last line incomplete. A newline keeps it readable, and separate from the next line.
    writeAll(fd, Buffer.from('\n'))
    catchUp(recording, snapshot)
  }

  function index(): void {
    indexTimer = undefined
    indexedSeq = snapshot.state.seq
    saveIndex(recording, snapshot)
  }

  return {
    state: snapshot.state,
    size: () => snapshot.offset,
    refresh() {
      try {
        refresh()
      } catch (error) {
        throw writeFailure(error)
      }
    },
    write(text) {
      const bytes = Buffer.from(text)
      try {
        writeAll(fd, bytes)
      } catch (error) {
        takeBack(recording.logFile, snapshot.offset)
        throw writeFailure(error)
      }
      snapshot.offset += bytes.length
      if (!indexTimer) {
        const indexIfDue = (): void => {
          indexTimer = undefined
          if (snapshot.state.seq - indexedSeq >= INDEX_EVERY_LINES / 4) index()
        }
        indexTimer = setTimeout(indexIfDue, INDEX_DELAY_MS).unref()
      }
    },
    close() {
      clearTimeout(indexTimer)
      if (snapshot.state.seq > indexedSeq) index()
      closeSync(fd)
    },
  }
}

function writeAll(fd: number, bytes: Buffer): void {
  for (let written = 0; written < bytes.length; ) written += writeSync(fd, bytes, written)
}

/** Truncates by path, because Windows cannot truncate a file through a handle that was opened for appending. */
function takeBack(file: string, size: number): void {
  try {
    if (statSync(file).size > size) truncateSync(file, size)
  } catch {
    // The next refresh finds the partial write, and treats it like one left by a crash.
  }
}
