/** Data about a project's source that is kept outside the project. Cleaning works without any of it. */
import { createHash } from 'node:crypto'
import { join } from 'node:path'
import { makePrivateFolder, readJson, writeAtomically } from '../../relay/store/files.ts'
import { homes, temporaryHome, writeRefusal } from '../../relay/store/home.ts'

function folderIn(home: string, root: string): string {
  return join(home, 'source', createHash('sha256').update(root).digest('hex').slice(0, 24))
}

export function stateFolder(root: string): string {
  const preferred = folderIn(homes()[0] as string, root)
  return writeRefusal(preferred) ? makePrivateFolder(folderIn(temporaryHome(), root)) : preferred
}

/** The files that `inject` has touched. Git may ignore some, and `clean` must still find them. */
export function injectedPaths(root: string): string[] {
  return homes()
    .flatMap((home) => readJson<unknown[]>(join(folderIn(home, root), 'injected.json')) ?? [])
    .filter((path) => typeof path === 'string')
}

export function rememberInjected(root: string, paths: string[]): void {
  const all = new Set([...injectedPaths(root), ...paths])
  writeAtomically(join(stateFolder(root), 'injected.json'), JSON.stringify([...all]))
}
