import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { projectRoot } from '../../relay/store/project.ts'
import { listProject, pathInProject } from '../source/files.ts'
import { checkAllowList } from '../source/miniprogram/allow-list.ts'
import { findMiniPrograms } from '../source/miniprogram/project.ts'
import type { Finding, Situation } from './check.ts'

/** Returns undefined for a project that has no mini program. */
export async function checkMiniProgram({ cwd, exposure }: Situation): Promise<Finding | undefined> {
  const root = projectRoot(cwd)
  // Outside a repository the folder may be the whole home folder, which is too large to search.
  const paths = existsSync(join(root, '.git')) ? await listProject(root) : []
  const [program] = findMiniPrograms(root, pathInProject(root, cwd) ?? '', paths)
  if (!program) return undefined
  const { urlCheck, advice } = checkAllowList(root, program, exposure.mode)
  return {
    state: advice.length > 0 && urlCheck !== 'off' ? 'warn' : 'ok',
    message: `A ${program.kind} project, whose check of domains (urlCheck) is ${urlCheck}.`,
    hint: advice.join(' ') || undefined,
  }
}
