import { randomUUID } from 'node:crypto'
import { join } from 'node:path'
import type { FileState } from '../model/base/attempt-data.ts'
import { readJson, writeAtomically } from '../store/files.ts'

export interface KnownFile {
  /** Its hash when the session first looked. A file that was missing has none. */
  first?: string
  /** A script's text then, by which the functions that an edit changed are found. */
  firstText?: string
  /** The latest hash that was worked out, with the size and times that the file had then. */
  latest?: { stamp: string; hash?: string; savedAt: number }
  /** The functions that differ from `firstText`, as of `latest`. */
  edited?: Pick<FileState, 'functions' | 'rest'>
}

export interface KnownPlace {
  /** The commit that it was on. A file that is not listed was as this commit has it. */
  head?: string
  files: Record<string, KnownFile>
}

/**
 * The code as a session first found it. Each attempt records only what differs from this, so its cost follows the
 * size of the change. It lies beside the log and is no part of an export, since a verdict needs only the differences.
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
