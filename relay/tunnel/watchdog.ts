import { type ChildProcessWithoutNullStreams, execFile, spawn } from 'node:child_process'
import { readFile, rm } from 'node:fs/promises'
import { promisify } from 'node:util'

/**
 * cloudflared outlives its parent and keeps serving, so it runs under this script, which kills it when stdin closes.
 * The system closes that pipe however the relay dies. The script is cloudflared's real parent, so it cannot signal the
 * wrong process. It signals the whole process group, in case the child is only a launcher. It is a string because the
 * bundle has no separate file to run.
 */
const WATCHDOG = `
const [pidFile, killMs, program, ...args] = process.argv.slice(1)
const fs = require('node:fs')
const grouped = process.platform !== 'win32'
const attempt = (action) => { try { action() } catch {} }
const send = (signal) => attempt(() => (grouped ? process.kill(-child.pid, signal) : child.kill(signal)))
const stop = () => { send('SIGTERM'); setTimeout(send, Number(killMs), 'SIGKILL') }
for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, stop)
const child = require('node:child_process')
  .spawn(program, args, { stdio: ['ignore', 1, 2], detached: grouped, windowsHide: true })
const finish = (code, note) => {
  if (note) attempt(() => fs.writeSync(2, note + '\\n'))
  attempt(() => fs.readFileSync(pidFile, 'utf8') === String(child.pid) && fs.unlinkSync(pidFile))
  process.exit(code)
}
child.on('error', (error) => finish(127, error.message))
child.on('exit', (code, signal) => { send('SIGKILL'); finish(code ?? 1, signal && 'Ended by ' + signal) })
attempt(() => fs.writeFileSync(pidFile, String(child.pid), { mode: 0o600 }))
process.stdin.on('end', stop).on('error', stop).resume()
`

interface Guarded {
  program: string
  args: string[]
  env: NodeJS.ProcessEnv
  pidFile: string
  killMs: number
}

/** Runs a program that cannot outlive this process. Destroy the result's stdin to stop it. */
export function spawnGuarded({
  program,
  args,
  env,
  pidFile,
  killMs,
}: Guarded): ChildProcessWithoutNullStreams {
  return spawn(process.execPath, ['-e', WATCHDOG, '--', pidFile, String(killMs), program, ...args], {
    // Loaders and --inspect are meant for the user's own programs.
    env: { ...env, NODE_OPTIONS: undefined },
    // Detach, because Ctrl-C would otherwise reach cloudflared and look like a crash. On Windows, stay attached, so
    // that the system ends both processes with the relay.
    detached: process.platform !== 'win32',
    windowsHide: true,
  })
}

/**
 * Kills a program whose watchdog was itself killed. Pids are reused, so the process is signalled only if its command
 * line holds `marker`, which must be unique to this tunnel.
 */
export async function reapOrphan(pidFile: string, marker: string): Promise<void> {
  const pid = Number(await readFile(pidFile, 'utf8').catch(() => ''))
  try {
    if (Number.isInteger(pid) && pid > 1 && (await commandLine(pid)).includes(marker)) {
      process.kill(-pid, 'SIGKILL')
    }
  } catch {
    // The process has already exited.
  }
  await rm(pidFile, { force: true }).catch(() => {})
}

async function commandLine(pid: number): Promise<string> {
  if (process.platform === 'win32') return ''
  if (process.platform === 'linux')
    return (await readFile(`/proc/${pid}/cmdline`, 'utf8')).replaceAll('\0', ' ')
  return (await promisify(execFile)('ps', ['-ww', '-o', 'command=', '-p', String(pid)])).stdout
}
