import { createInterface } from 'node:readline/promises'
import { parseInput } from '../../relay/control/call.ts'
import { errorCode } from '../../relay/errors.ts'
import { start } from '../../relay/operations/start.ts'
import { configOf } from '../../relay/operations/start-config.ts'
import { findSession } from '../../relay/store/project.ts'
import { readRun } from '../../relay/store/run-file.ts'
import { findCloudflared } from '../../relay/tunnel/binary.ts'
import { type InstallOptions, installCloudflared } from '../../relay/tunnel/install.ts'
import { TIMINGS } from '../../relay/tunnel/settings.ts'
import { callerOf, type Flags } from '../terminal/command.ts'
import { printProgress } from '../terminal/output.ts'

const BAR_WIDTH = 24
const MIB = 1024 * 1024

/** Downloads cloudflared if this `start` needs it and it is missing, but only with the flag or the user's consent. */
export async function getCloudflared(flags: Flags): Promise<void> {
  const canAsk = process.stdin.isTTY && process.stderr.isTTY && !flags.json
  if (!(flags.installCloudflared || canAsk) || !(await isMissing(flags))) return
  if (!flags.installCloudflared && !(await agrees())) return
  const { path, version } = await installCloudflared({ env: process.env, onProgress: progressBar() }).finally(
    () => process.stderr.isTTY && process.stderr.write('\r\x1b[K'),
  )
  printProgress(`Saved cloudflared ${version} as ${path}, after checking its checksum.`)
}

async function isMissing(flags: Flags): Promise<boolean> {
  const caller = callerOf(flags)
  const session = flags.new ? undefined : findSession(caller)
  const { exposure } = configOf(parseInput(start, flags), caller.cwd, session && readRun(session)?.config)
  if (exposure.mode !== 'quick' || exposure.cloudflared) return false
  return findCloudflared({ env: process.env, timeoutMs: TIMINGS.versionMs }).then(
    () => false,
    (error) => errorCode(error) === 'cloudflared_missing',
  )
}

async function agrees(): Promise<boolean> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr })
  // Ctrl-C quits the command, instead of continuing without cloudflared.
  terminal.once('SIGINT', () => process.exit(130))
  printProgress('To reach a phone on any network, Tapline needs cloudflared, which is not installed.')
  const question = 'Fetch Cloudflare’s official release from GitHub? [Y/n] '
  const answer = await new Promise<string>((resolve) => {
    terminal.once('close', () => resolve('no'))
    terminal.question(question).then(resolve, () => resolve('no'))
  })
  terminal.close()
  return /^(?:y|yes)?$/i.test(answer.trim())
}

/** At a terminal, the bar is redrawn in place. Through a pipe, one line is printed instead. */
function progressBar(): InstallOptions['onProgress'] {
  let shown = ''
  return ({ version, received, total }) => {
    const share = Math.min(1, received / total)
    const bar = '█'.repeat(share * BAR_WIDTH).padEnd(BAR_WIDTH, '░')
    const what = `Fetching cloudflared ${version} (${(total / MIB).toFixed(1)} MiB)`
    const text = process.stderr.isTTY ? `\r${what} ${bar} ${Math.floor(share * 100)}%` : `${what}…\n`
    if (text !== shown) process.stderr.write(text)
    shown = text
  }
}
