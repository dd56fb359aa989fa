// What the scripts share: the project's folder, and ways to run its tools.
import { spawnSync } from 'node:child_process'
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'

export const ROOT = fileURLToPath(new URL('..', import.meta.url))

/** @param {string} path */
export const readJson = (path) => JSON.parse(readFileSync(path, 'utf8'))

/**
 * Runs a command in the project's folder, and says whether it succeeded.
 * @param {string[]} command
 * @param {import('node:child_process').SpawnSyncOptions} [options]
 */
export function attempt([program = '', ...args], options) {
  const { status, error } = spawnSync(program, args, { cwd: ROOT, stdio: 'inherit', ...options })
  if (error) console.error(`Could not run ${program}: ${error.message}`)
  return status === 0
}

/** @type {(...args: Parameters<typeof attempt>) => void} */
export function run(command, options) {
  if (!attempt(command, options)) process.exit(1)
}

/**
 * The command line of an installed package's program. It needs no shell, so it is the same on Windows.
 * @param {string} name
 * @param {string} program
 */
export function tool(name, program) {
  const folder = join(ROOT, 'node_modules', name)
  return [process.execPath, join(folder, readJson(join(folder, 'package.json')).bin[program])]
}

/** @type {(args: string[], cwd?: string) => void} */
export function npm(args, cwd = ROOT) {
  const script = process.env.npm_execpath
  if (script?.endsWith('npm-cli.js')) run([process.execPath, script, ...args], { cwd })
  else run(['npm', ...args], { cwd, shell: process.platform === 'win32' })
}

/** Installs a folder's packages, unless each is there already at its locked version. */
export function installPackages(folder = ROOT, { isLockWhole = true } = {}) {
  const lockfile = join(folder, 'package-lock.json')
  const isLocked = existsSync(lockfile)
  if (isLocked && isInstalled(folder, readJson(lockfile).packages)) return
  // A global install of Tapline passes its npm settings down to this install, so override them.
  const here = ['--global=false', '--location=project', '--prefix=.', '--dry-run=false']
  const fromLock = isLockWhole ? ['ci'] : ['install', '--no-save']
  npm(
    [
      ...(isLocked ? fromLock : ['install']),
      ...here,
      '--include=dev',
      '--ignore-scripts',
      '--no-audit',
      '--no-fund',
    ],
    folder,
  )
}

/** @type {(folder: string, packages: Record<string, {version?: string, optional?: boolean}>) => boolean} */
function isInstalled(folder, packages) {
  return Object.entries(packages).every(([path, { version, optional }]) => {
    if (!path.startsWith('node_modules/')) return true
    const manifest = join(folder, path, 'package.json')
    return existsSync(manifest) ? !version || readJson(manifest).version === version : optional
  })
}

export function build() {
  run([process.execPath, join(ROOT, 'scripts', 'build.js')])
}
