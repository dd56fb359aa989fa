import { lstatSync, rmSync, type Stats, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import envPaths from 'env-paths'
import { errorCode, TaplineError } from '../errors.ts'
import { makePrivateFolder } from './files.ts'

function preferredHome(): string {
  if (process.env.TAPLINE_HOME) return resolve(process.env.TAPLINE_HOME)
  const paths = envPaths('tapline', { suffix: '' })
  // On Linux, `log` is the XDG state folder. Elsewhere the system may empty `log`, so use `data`.
  return process.platform === 'linux' ? paths.log : paths.data
}

function temporaryPath(parent = tmpdir()): string {
  return join(parent, `tapline-${process.getuid?.() ?? 'user'}`)
}

/** Returns undefined for a folder that is missing, inaccessible or owned by another user. */
function ownFolder(folder: string): Stats | undefined {
  try {
    const stats = lstatSync(folder, { throwIfNoEntry: false })
    return stats?.isDirectory() && (!process.getuid || stats.uid === process.getuid()) ? stats : undefined
  } catch {
    return undefined
  }
}

/**
 * Anyone can create a folder in the temporary folder, so trust one only if this user owns it and others have no access.
 */
export function isPrivate(folder: string): boolean {
  const stats = ownFolder(folder)
  return !!stats && (!process.getuid || (stats.mode & 0o077) === 0)
}

/** Claude Code's sandbox gives commands a separate `TMPDIR`, and denies them access to the usual one. */
function sandboxTemporaryFolders(): string[] {
  if (!process.getuid) return []
  const chosen = process.env.CLAUDE_CODE_TMPDIR || process.env.CLAUDE_TMPDIR
  return [chosen || '/tmp/claude', join(chosen || '/tmp', `claude-${process.getuid()}`)].filter(ownFolder)
}

/** The temporary homes that exist: the one for this process, and any that sandboxed commands use. */
export function temporaryHomes(): string[] {
  const parents = [tmpdir(), ...sandboxTemporaryFolders()]
  return [...new Set(parents.map((parent) => temporaryPath(parent)))].filter(isPrivate)
}

/** A folder that can be written even in a sandbox. */
export function temporaryHome(): string {
  const folder = makePrivateFolder(temporaryPath())
  if (isPrivate(folder)) return folder
  throw new TaplineError(
    'unsafe_folder',
    `${folder} belongs to another user, or is open to others.`,
    'Remove it, or set TAPLINE_HOME to a folder of your own.',
  )
}

/** Where recordings may be, the preferred place first. */
export function homes(): string[] {
  return process.env.TAPLINE_HOME ? [preferredHome()] : [preferredHome(), ...temporaryHomes()]
}

/** Tries a write, since a sandbox can deny what the permissions allow. Returns the error code if the write fails. */
export function writeRefusal(folder: string): string | undefined {
  try {
    const trial = join(makePrivateFolder(folder), `.${process.pid}.tmp`)
    writeFileSync(trial, '')
    rmSync(trial)
    return undefined
  } catch (error) {
    return errorCode(error) ?? 'EIO'
  }
}

export function writableHome(): string {
  const home = preferredHome()
  const refusal = writeRefusal(home)
  if (!refusal) return home
  if (!process.env.TAPLINE_HOME) return temporaryHome()
  throw new TaplineError(
    'home_unwritable',
    `TAPLINE_HOME is ${home}, which cannot be written (${refusal}).`,
    'Point it at a folder that you can write, or unset it.',
  )
}
