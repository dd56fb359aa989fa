import { readFileSync, statSync } from 'node:fs'
import { join, posix, relative, resolve } from 'node:path'
import { shortHash } from '../../probes/core/text.ts'
import type { CommandFiles } from '../model/base/attempt-data.ts'
import { fieldsOf } from '../model/base/json.ts'
import { roleOf } from '../model/file-roles.ts'
import { readJson } from '../store/files.ts'
import { git } from './git.ts'

const RUNS_SCRIPT = /\b(?:npm|pnpm|yarn|bun)(?:\.cmd)? (?:(?:-\S+|run|run-script) )*([\w:.-]+)/g
const CHECK_NAME = /^(check|repro|reproduce|verify|smoke|bug|issue)([\d._-]|$)/i
const ASSERTS = /\bassert\b|\bexpect\(/
const CAN_FAIL = /\b(exit|exitCode|throw)\b/
const LOADS_PROJECT_FILE = /["']\.\.?[/"']/
const MAX_SCRIPT_BYTES = 256 * 1024

/** The package scripts that a command such as `npm test` runs, including the scripts that they call in turn. */
function packageScripts(folder: string, command: string[]): string[] {
  const scripts = fieldsOf(fieldsOf(readJson(join(folder, 'package.json'))).scripts)
  const found = new Set([command.join(' ')])
  for (const text of found) {
    for (const [, typed = ''] of text.matchAll(RUNS_SCRIPT)) {
      const name = typed === 't' ? 'test' : typed
      for (const script of [scripts[`pre${name}`], scripts[name], scripts[`post${name}`]])
        if (typeof script === 'string') found.add(script)
    }
  }
  return [...found].slice(1)
}

/**
 * Whether a file tests the app, like `check.js`, or is the app, like `app.js`.
 * A fix may change the app but not its test.
 */
async function isCheck(root: string, path: string, size: number): Promise<boolean> {
  if (roleOf(path) === 'test' || CHECK_NAME.test(posix.basename(path))) return true
  if (size > MAX_SCRIPT_BYTES) return false
  const text = readFileSync(join(root, path), 'utf8')
  if (ASSERTS.test(text)) return true
  // A command-line app matches these patterns too, so a file counts as a check only if it is not committed.
  const drivesTheApp = /\.(ba)?sh$/.test(path) || (CAN_FAIL.test(text) && LOADS_PROJECT_FILE.test(text))
  return drivesTheApp && !(await git(root, 'ls-tree', 'HEAD', '--', path))?.length
}

/** The files of the project that a command names. */
export async function readCommandFiles(
  root: string,
  { command, cwd }: { command: string[]; cwd: string },
): Promise<CommandFiles> {
  const folder = join(root, cwd)
  const script = packageScripts(folder, command).join('\n') || undefined
  // Skip inline code, as given to `node -e`. The files that it names are the app, not checks.
  const given = command.filter((word, index) => !/\s/.test(word) || command[index - 1] === '-c')
  const words = [...given, script ?? ''].flatMap((text) => text.split(/[\s;&|]+/))
  const files: CommandFiles = { script: script && shortHash(script), checks: [], namesFiles: false }
  for (const word of new Set(words)) {
    const typed = /^["']?([^-"'*(][^"'*(]*?\.\w+)(?::.*)?["']?$/.exec(word)?.[1]
    const path = typed && relative(root, resolve(folder, typed)).replaceAll('\\', '/')
    if (!path || path.startsWith('../') || !['source', 'test'].includes(roleOf(path))) continue
    const stats = statSync(join(root, path), { throwIfNoEntry: false })
    files.namesFiles ||= !!stats?.isFile()
    // A missing file counts as a check, because its absence is what made the command fail.
    if (!stats || (stats.isFile() && (await isCheck(root, path, stats.size)))) files.checks.push(path)
  }
  return files
}
