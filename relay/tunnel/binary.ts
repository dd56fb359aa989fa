import { execFile } from 'node:child_process'
import { constants } from 'node:fs'
import { access, open, stat } from 'node:fs/promises'
import { delimiter, isAbsolute, join, resolve } from 'node:path'
import { promisify } from 'node:util'
import envPaths from 'env-paths'
import { errorCode, errorMessage, TaplineError } from '../errors.ts'
import { installHint, OR_FETCH, OR_LAN } from './remedies.ts'

const ELF_MACHINES: Record<string, number> = { ia32: 3, arm: 40, x64: 62, arm64: 183 }
const PROGRAM_NAME = process.platform === 'win32' ? 'cloudflared.exe' : 'cloudflared'
const MACOS_BAD_CPU_ERRNO = -86

export interface Cloudflared {
  path: string
  version: string
}

interface Search {
  /** From `--cloudflared`. When given, PATH is not tried. */
  path?: string
  env: NodeJS.ProcessEnv
  timeoutMs: number
  signal?: AbortSignal
}

/** Finds cloudflared and proves that it runs here, or throws a `TaplineError` that says why not. */
export async function findCloudflared(search: Search): Promise<Cloudflared> {
  const path = await locate(search)
  return { path, version: await readVersion(path, search) }
}

/** Where a downloaded cloudflared is kept. */
export function cachedPath(env: NodeJS.ProcessEnv): string {
  return resolve(env.TAPLINE_HOME || envPaths('tapline', { suffix: '' }).cache, 'bin', PROGRAM_NAME)
}

/** The environment without the variables that would reconfigure cloudflared, or that it would print. */
export function cleanEnv(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const unwanted = /TUNNEL_|^(NO_AUTOUPDATE|NO_TLS_VERIFY|STDIN_CONTROL|DIAL_EDGE_TIMEOUT)$/i
  return Object.fromEntries(Object.entries(env).filter(([name]) => !unwanted.test(name)))
}

async function locate({ path, env }: Search): Promise<string> {
  const files: string[] = []
  for (const candidate of path ? [resolve(path)] : [...candidatesOnPath(env), cachedPath(env)]) {
    if (!(await stat(candidate).catch(() => undefined))?.isFile()) continue
    if (await isExecutable(candidate)) return candidate
    files.push(candidate)
  }
  if (files[0]) throw notExecutable(files[0])
  throw new TaplineError(
    'cloudflared_missing',
    path
      ? `There is no cloudflared program at ${resolve(path)}.`
      : 'cloudflared is not installed, or not on PATH.',
    path
      ? `Correct the path after --cloudflared. ${installHint()} ${OR_LAN}`
      : `${installHint()} ${OR_FETCH} ${OR_LAN}`,
  )
}

function candidatesOnPath(env: NodeJS.ProcessEnv): string[] {
  return (
    (env.PATH ?? env.Path ?? '')
      .split(delimiter)
      .map((folder) => folder.replace(/^"(.*)"$/, '$1'))
      // A relative entry would run whatever the project's folder happens to hold.
      .filter((folder) => isAbsolute(folder))
      .map((folder) => join(folder, PROGRAM_NAME))
  )
}

function isExecutable(path: string): Promise<boolean> {
  return access(path, constants.X_OK).then(
    () => true,
    () => false,
  )
}

async function readVersion(path: string, { env, timeoutMs, signal }: Search): Promise<string> {
  let stdout: string
  try {
    const options = { env: cleanEnv(env), timeout: timeoutMs, signal, windowsHide: true }
    const running = promisify(execFile)(path, ['--version'], { ...options, killSignal: 'SIGKILL' })
    running.child.stdin?.end()
    stdout = (await running).stdout
  } catch (error) {
    signal?.throwIfAborted()
    throw await explainFailedRun(path, error)
  }
  const version = /^cloudflared version (\S+)/m.exec(stdout)?.[1]
  if (version) return version
  throw unusable(path, stdout.trim() ? `it printed "${firstLine(stdout)}"` : 'it printed nothing')
}

async function explainFailedRun(path: string, error: unknown): Promise<TaplineError> {
  const { errno, killed, stderr } = error as { errno?: number; killed?: boolean; stderr?: string }
  if (errorCode(error) === 'EACCES') return notExecutable(path)
  if (errno === MACOS_BAD_CPU_ERRNO || (await isForAnotherMachine(path, error))) {
    return new TaplineError(
      'cloudflared_wrong_cpu',
      `${path} was built for another CPU or system than this one (${process.platform} ${process.arch}).`,
      `Remove it. ${installHint()} ${OR_LAN}`,
    )
  }
  return unusable(path, killed ? 'it did not answer in time' : firstLine(stderr || errorMessage(error)))
}

/**
 * Reads the file's header, because Linux passes a program that it cannot run to the shell, whose error hides the cause.
 */
async function isForAnotherMachine(path: string, error: unknown): Promise<boolean> {
  const header = await readHeader(path).catch(() => Buffer.alloc(20))
  const magic = header.toString('latin1', 0, 4)
  if (magic === '\x7fELF') {
    const machine = ELF_MACHINES[process.arch]
    return process.platform !== 'linux' || (machine !== undefined && header.readUInt16LE(18) !== machine)
  }
  if (magic === '\xcf\xfa\xed\xfe') return process.platform !== 'darwin'
  if (magic.startsWith('MZ')) return process.platform !== 'win32' || errorCode(error) === 'UNKNOWN'
  return false
}

async function readHeader(path: string): Promise<Buffer> {
  const file = await open(path)
  const { buffer } = await file.read(Buffer.alloc(20), 0, 20, 0).finally(() => file.close())
  return buffer
}

function notExecutable(path: string): TaplineError {
  return new TaplineError(
    'cloudflared_not_executable',
    `This user is not allowed to run ${path}.`,
    `Make that file executable (\`chmod +x\`), then run \`tapline restart\`. ${OR_LAN}`,
  )
}

function unusable(path: string, detail: string): TaplineError {
  return new TaplineError(
    'cloudflared_unusable',
    `${path} did not give a cloudflared version: ${detail}.`,
    `Remove it. ${installHint()} ${OR_LAN}`,
  )
}

function firstLine(text: string): string {
  return text.trim().split(/\r?\n/, 1).join().slice(0, 200)
}
