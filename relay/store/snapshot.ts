import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { shortHash } from '../../probes/core/text.ts'
import { parseLine } from '../model/parse-line.ts'
import { emptyState, foldDamage, foldLine, STATE_VERSION, type State } from '../model/state.ts'
import { writeAtomically } from './files.ts'
import { readChunks, readChunksBackwards, textLines } from './reader.ts'
import type { Recording } from './recordings.ts'

/** The state computed from the log's bytes up to `offset`. It is cached on disk as the index. */
export interface Snapshot {
  state: State
  offset: number
}

/** Folding fewer lines than this is quicker than saving the result. */
export const INDEX_EVERY_LINES = 1000

/** A checksum of the index's text and of the last line that the index covers, so that damage to either is noticed. */
function seal(recording: Recording, offset: number, json: string): string {
  const [tail] = readChunksBackwards(recording.logFile, offset)
  return shortHash(`${STATE_VERSION} ${offset} ${json} ${tail?.subarray(-1024).toString('latin1')}`)
}

function readIndex(recording: Recording): Snapshot | undefined {
  try {
    const [head = '', json = ''] = readFileSync(join(recording.folder, 'index'), 'utf8').split('\n')
    const offset = Number.parseInt(head, 10)
    const saved = head.split(' ')[1]
    return saved === seal(recording, offset, json) ? { offset, state: JSON.parse(json) } : undefined
  } catch {
    return undefined
  }
}

export function saveIndex(recording: Recording, { state, offset }: Snapshot): void {
  try {
    const json = JSON.stringify(state)
    writeAtomically(join(recording.folder, 'index'), `${offset} ${seal(recording, offset, json)}\n${json}`)
  } catch {
    // A reader may not have permission to write, and the index is only a cache.
  }
}

/** Updates the snapshot with the lines that have been written since its offset. */
export function catchUp(recording: Recording, snapshot: Snapshot): void {
  for (const { bytes, end } of readChunks(recording.logFile, snapshot.offset)) {
    for (const text of textLines(bytes)) {
      const line = parseLine(text)
      if (line) foldLine(snapshot.state, line)
      else if (text.trim()) foldDamage(snapshot.state)
    }
    snapshot.offset = end
  }
}

export function loadSnapshot(recording: Recording): Snapshot {
  const snapshot = readIndex(recording) ?? { state: emptyState(), offset: 0 }
  const indexed = snapshot.state.seq
  catchUp(recording, snapshot)
  if (snapshot.state.seq - indexed >= INDEX_EVERY_LINES) saveIndex(recording, snapshot)
  return snapshot
}

export function loadState(recording: Recording): State {
  return loadSnapshot(recording).state
}
