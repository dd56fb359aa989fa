/**
 * The stamp is a time in the copy of `start.js` that `inject` gives a mini program. It is renewed after each edit, so a
 * build that carries it holds every edit up to that time.
 */
import { closeSync, openSync, readFileSync, writeSync } from 'node:fs'
import { join } from 'node:path'
import { makePrivateFolder, readJson, writeAtomically } from '../store/files.ts'
import { runFolder } from '../store/run-file.ts'
import { copiedBy } from './regions/regions.ts'

type Session = Parameters<typeof runFolder>[0]

/** Paths are from the project's root. */
export interface StampedProgram {
  /** The copied file that holds the stamp. */
  file: string
  /** The source folder. An edit there renews the stamp. */
  source: string
  /** A framework builds the mini program, and may include files from outside `source`. */
  isBuilt: boolean
}

export const STAMPED_NOTE = 'miniprogram.json'
const STAMP = /tapline-stamp-(\d{13})/g

/** The stamp is a string, so that no minifier rewrites it. Its length is fixed, so that renewing it shifts no code. */
export function stampText(time: number): string {
  return `tapline-stamp-${String(time).padStart(13, '0')}`
}

export function withStamp(text: string, time: number): string {
  return text.replace(STAMP, stampText(time))
}

export function readStamp(root: string, file: string): number | undefined {
  try {
    const [found] = readFileSync(join(root, file), 'utf8').matchAll(STAMP)
    return found && Number(found[1])
  } catch {
    return undefined
  }
}

/** Writes in place, so that a build never reads half a file, and a file that `clean` has deleted is not recreated. */
export function renewStamp(root: string, file: string): void {
  const descriptor = openSync(join(root, file), 'r+')
  try {
    const text = readFileSync(descriptor, 'utf8')
    if (copiedBy(text)) writeSync(descriptor, withStamp(text, Date.now()), 0)
  } finally {
    closeSync(descriptor)
  }
}

/** Tells the session's relay which stamp to keep up to date. */
export function noteStamped(session: Session, program: StampedProgram): void {
  writeAtomically(join(makePrivateFolder(runFolder(session)), STAMPED_NOTE), JSON.stringify(program))
}

export function stampedProgramOf(session: Session): StampedProgram | undefined {
  const program = readJson<StampedProgram>(join(runFolder(session), STAMPED_NOTE))
  return typeof program?.file === 'string' && typeof program.source === 'string' ? program : undefined
}
