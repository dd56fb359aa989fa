import { readdir } from 'node:fs/promises'
import { join, posix } from 'node:path'

/** These hold nothing that the project's developers wrote. */
const NEVER_SOURCE = /^(\.(git|hg|svn|next|nuxt|venv|cache)|node_modules|__pycache__)$/

export interface WalkOptions {
  /** The folder to start in, relative to the root. */
  from?: string
  /** Whether to skip a folder of this name, in addition to those in `NEVER_SOURCE`. */
  skips(name: string): boolean
  maxFiles?: number
}

/** Paths are from the root, with forward slashes. */
export interface Walked {
  /** Nearest to the root first. */
  files: string[]
  unreadableFolders: string[]
}

/** Lists a project's files without git. Links are neither followed nor listed. */
export async function walkProject(root: string, options: WalkOptions): Promise<Walked> {
  const { from = '', skips, maxFiles = Infinity } = options
  const files: string[] = []
  const unreadableFolders: string[] = []
  const folders = [from]
  for (const folder of folders) {
    if (files.length >= maxFiles) break
    const entries = await readdir(join(root, folder), { withFileTypes: true }).catch(() => undefined)
    if (!entries) unreadableFolders.push(folder)
    for (const entry of entries ?? []) {
      if (NEVER_SOURCE.test(entry.name)) continue
      const path = posix.join(folder, entry.name)
      if (entry.isFile()) files.push(path)
      else if (entry.isDirectory() && !skips(entry.name)) folders.push(path)
    }
  }
  return { files: files.slice(0, maxFiles), unreadableFolders }
}
