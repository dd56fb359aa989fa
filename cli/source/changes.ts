import * as fs from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { errorCode, errorMessage, TaplineError } from '../../relay/errors.ts'
import { COPY_FOLDER } from '../../relay/project/regions/regions.ts'
import { withStamp } from '../../relay/project/stamp.ts'
import { makePrivateFolder, PRIVATE_FILE, writeAtomically } from '../../relay/store/files.ts'
import { stateFolder } from './state.ts'

/** A file's bytes before and after an edit. Undefined means that the file does not exist. */
export interface FileEdit {
  path: string
  before: Buffer | undefined
  after: Buffer | undefined
}

const BACKUPS_KEPT = 20

/** Makes all of the changes or none. Returns the backup folder, which has the original files. */
export function applyChanges(root: string, changes: FileEdit[]): string | undefined {
  const backup = backUp(root, changes)
  const done: FileEdit[] = []
  for (const change of changes) {
    try {
      replace(join(root, change.path), change.before, change.after)
      done.push(change)
    } catch (error) {
      for (const { path, before, after } of done.reverse()) replace(join(root, path), after, before)
      throw new TaplineError(
        'write_failed',
        `${change.path} could not be written (${errorCode(error) ?? errorMessage(error)}), so nothing was changed.`,
        'Make its folder writable and let other programs finish with it, then run the command again.',
      )
    }
  }
  return backup
}

function backUp(root: string, changes: FileEdit[]): string | undefined {
  if (!changes.some(({ before }) => before)) return undefined
  const backups = makePrivateFolder(join(stateFolder(root), 'backups'))
  for (const old of fs
    .readdirSync(backups)
    .sort()
    .reverse()
    .slice(BACKUPS_KEPT - 1))
    fs.rmSync(join(backups, old), { recursive: true, force: true })
  const folder = fs.mkdtempSync(join(backups, `${new Date().toISOString().replace(/[:.]/g, '-')}-`))
  for (const { path, before } of changes) {
    if (!before) continue
    makePrivateFolder(dirname(join(folder, path)))
    fs.writeFileSync(join(folder, path), before, { mode: PRIVATE_FILE })
  }
  return folder
}

/** Ignores the stamp, because the relay renews it as soon as one of the mini program's other files is written. */
function isSameButForStamp(a: Buffer, b: Buffer): boolean {
  return a.equals(b) || withStamp(a.toString('latin1'), 0) === withStamp(b.toString('latin1'), 0)
}

function replace(file: string, expected: Buffer | undefined, contents: Buffer | undefined): void {
  const stats = fs.lstatSync(file, { throwIfNoEntry: false })
  const isAsRead = stats ? expected && isSameButForStamp(expected, fs.readFileSync(file)) : !expected
  if (!isAsRead) throw new Error('it changed meanwhile')
  const folder = dirname(file)
  if (!contents) {
    fs.rmSync(file)
    if (basename(folder) === COPY_FOLDER && fs.readdirSync(folder).length === 0) fs.rmdirSync(folder)
    return
  }
  fs.mkdirSync(folder, { recursive: true })
  writeAtomically(file, contents, stats?.mode ?? 0o666)
  if (!stats) return
  // The new file belongs to this process's user, and the umask has changed its mode, so restore both.
  if (process.getuid?.() === 0) fs.chownSync(file, stats.uid, stats.gid)
  fs.chmodSync(file, stats.mode)
}
