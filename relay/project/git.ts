import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { dirname } from 'node:path'
import { buffer, text } from 'node:stream/consumers'
import { errorCode, errorMessage } from '../errors.ts'
import { warn } from '../warn.ts'

/** How git says that there is no repository, no commit yet, or no such file in a commit or the index. */
const ABSENCE =
  /not a git repository(?: \(or any|\. Use)|(?:not a valid|invalid) object name '?HEAD\b|path '.*' (?:does not exist|exists on disk, but not|is in the index, but not)/i

function environment(settingsOff: string[]): NodeJS.ProcessEnv {
  const env: NodeJS.ProcessEnv = {
    ...process.env,
    // Git's error messages are matched below, so they must be in English.
    LC_ALL: 'C',
    GIT_OPTIONAL_LOCKS: '0',
    GIT_ALLOW_PROTOCOL: 'none',
    GIT_CONFIG_COUNT: `${settingsOff.length}`,
  }
  for (const [index, key] of settingsOff.entries()) {
    env[`GIT_CONFIG_KEY_${index}`] = key
    env[`GIT_CONFIG_VALUE_${index}`] = ''
  }
  return env
}

async function run(
  root: string,
  args: string[],
  settingsOff: string[] = [],
  input = '',
): Promise<Buffer | undefined> {
  const failure = `git failed in ${root}, so Tapline goes on without it`
  try {
    const child = spawn('git', ['-C', root, ...args], {
      // Windows looks for a program in the working folder first, where a project could keep a git.exe.
      cwd: dirname(process.execPath),
      env: environment(settingsOff),
      stdio: 'pipe',
      windowsHide: true,
    })
    // Ignore a broken pipe. If git exits without reading its input, its exit code says why.
    child.stdin.on('error', () => {}).end(input)
    const [output, complaint, [code, signal]] = await Promise.all([
      buffer(child.stdout),
      text(child.stderr),
      once(child, 'close'),
    ])
    if (code === 0) return output
    // Exit code 1 is how `config` and `rev-parse -q` say that they found nothing.
    const isAbsent = (code === 1 && !complaint) || ABSENCE.test(complaint)
    if (!isAbsent) warn(failure, complaint.trim().replace(/\s+/g, ' ') || `it ended with ${signal ?? code}`)
  } catch (error) {
    if (errorCode(error) !== 'ENOENT') warn(failure, errorMessage(error))
  }
  return undefined
}

/**
 * Runs git in the project. Returns undefined if git, the repository or the requested object is missing. Any other
 * failure also prints a warning. The relay runs outside an agent's sandbox, so settings with which a repository can
 * make git run a command are switched off.
 */
export async function git(root: string, command: string, ...args: string[]): Promise<Buffer | undefined> {
  if (command !== 'status') return run(root, [command, ...args], ['core.fsmonitor'])
  const listed = await run(root, ['config', '-z', '--name-only', '--get-regexp', '^filter\\.'])
  const filters = listed?.toString().split('\0').filter(Boolean) ?? []
  return run(root, [command, '--ignore-submodules=all', ...args], ['core.fsmonitor', ...filters])
}

/** Reads files from a commit, in one run of git. A file that is not in the commit gives undefined. */
export async function readCommitted(
  root: string,
  commit: string,
  paths: string[],
): Promise<(Buffer | undefined)[]> {
  const names = paths.map((path) => (path.includes('\n') ? 'missing' : `${commit}:${path}`))
  const output = await run(root, ['cat-file', '--batch'], ['core.fsmonitor'], `${names.join('\n')}\n`)
  let offset = 0
  return names.map(() => {
    if (!output) return undefined
    const start = output.indexOf('\n', offset) + 1
    const [, type, size] = /^[\da-f]+ (\w+) (\d+)\n$/.exec(output.toString('latin1', offset, start)) ?? []
    offset = size ? start + Number(size) + 1 : start
    return type === 'blob' ? output.subarray(start, offset - 1) : undefined
  })
}
