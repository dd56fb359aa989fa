import { realpathSync, statSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, isAbsolute } from 'node:path'
import { UsageError } from '../../../relay/errors.ts'

function isFolder(path: unknown): path is string {
  return (
    typeof path === 'string' && isAbsolute(path) && !!statSync(path, { throwIfNoEntry: false })?.isDirectory()
  )
}

/**
 * The project's folder, if the host reveals it. Cursor starts a user's servers in the home folder, which is no project.
 */
export function hostProject(): string | undefined {
  // A host that does not expand `${workspaceFolder}` passes it on as written.
  const named = process.env.TAPLINE_PROJECT?.replace(/^~(?=[/\\])/, homedir)
  if (isFolder(named)) return named
  const cwd = realpathSync.native(process.cwd())
  const isHome = isFolder(homedir()) && cwd === realpathSync.native(homedir())
  return isHome || dirname(cwd) === cwd ? undefined : cwd
}

export function chooseProject(given: unknown, known: string | undefined): string {
  const folder = given || known
  if (isFolder(folder)) return folder
  throw new UsageError(
    'no_project',
    given ? 'project is not the absolute path of a folder.' : 'This server does not know the project.',
    'Pass the project’s absolute path as "project".',
  )
}
