import { randomUUID } from 'node:crypto'
import { join } from 'node:path'
import type { FileState } from '../model/base/attempt-data.ts'
import { readJson, writeAtomically } from '../store/files.ts'

export interface KnownFile {
  /** The file's hash when the session first read the code. Undefined if the file did not exist then. */
  first?: string
  /** A script's text at that time, which is used to find the functions that an edit changed. */
  firstText?: string
  /** The most recently computed hash. `stamp` is the size and times that the file had then. */
  latest?: { stamp: string; hash?: string; savedAt: number }
  /** The functions that differ from `firstText`, as of `latest`. */
  edited?: Pick<FileState, 'functions' | 'rest'>
}

export interface KnownPlace {
  /** The commit that was checked out at first. A file that is not in `files` was the same as in this commit. */
  head?: string
  files: Record<string, KnownFile>
}

/**
 * The code as a session first found it. Each attempt records only what differs from the baseline, so its cost depends
 * on the size of the change.
 * The baseline is stored beside the log and is not exported, as a verdict needs only the differences.
 */
export interface Baseline {
  id: string
  places: Record<string, KnownPlace>
}

export function newBaseline(): Baseline {
  return { id: randomUUID().slice(0, 8), places: {} }
}

export function readBaseline(folder: string): Baseline {
  const saved = readJson<Baseline>(join(folder, 'baseline.json'))
  return saved?.id && saved.places ? saved : newBaseline()
}

export function saveBaseline(folder: string, baseline: Baseline): void {
  writeAtomically(join(folder, 'baseline.json'), JSON.stringify(baseline))
}
