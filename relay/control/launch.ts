import { spawn } from 'node:child_process'
import { closeSync, openSync } from 'node:fs'
import { join } from 'node:path'
import { builtPath } from '../assets.ts'
import { TaplineError } from '../errors.ts'
import { PRIVATE_FILE } from '../store/files.ts'
import { writableHome } from '../store/home.ts'
import { acquireLock } from '../store/lock.ts'
import type { Recording } from '../store/recordings.ts'
import { RELAY_LOG, runFolder } from '../store/run-file.ts'
import { type Outcome, unwrap } from './outcome.ts'
import { runningViewerUrl, viewerFile } from './viewer-file.ts'

const VIEWER_LOCK_WAIT_MS = 20_000

/**
 * An intermediate process that starts the server, forwards its report and exits. That takes the server out of this
 * process tree, so it survives a host that kills its MCP server's whole tree, as Codex does with `taskkill /T`.
 */
const GO_BETWEEN = `
  const options = { detached: true, windowsHide: true, stdio: ['ignore', 1, 2, 'ipc'] }
  const server = require('node:child_process').spawn(process.execPath, process.argv.slice(1), options)
  server.once('message', (report) => process.send(report, () => process.exit()))`

interface Launch {
  /** Node's arguments. */
  args: string[]
  /** Must not be the project's folder, or Windows would refuse to move or delete that folder. */
  cwd: string
  env: NodeJS.ProcessEnv
  logFile?: string
  /** The launched server exits when this process does, however that happens. */
  isAttached?: boolean
  /** Thrown if the launched server exits without a report. */
  failure: TaplineError
}

/** Starts one of Tapline's servers in the background, and waits for it to call `reportToLauncher`. */
async function launch({ args, cwd, env, logFile, isAttached, failure }: Launch): Promise<unknown> {
  const log = logFile ? openSync(logFile, 'w', PRIVATE_FILE) : 'ignore'
  const child = spawn(
    process.execPath,
    isAttached ? args : ['--input-type=commonjs', '-e', GO_BETWEEN, ...args],
    {
      cwd,
      env: { ...process.env, ...env },
      detached: true,
      windowsHide: true,
      stdio: ['ignore', log, log, 'ipc'],
    },
  )
  if (log !== 'ignore') closeSync(log)
  const report = await new Promise<Outcome>((resolve, reject) => {
    const fail = (): void => reject(failure)
    child.once('message', resolve).once('error', fail).once('close', fail)
  })
  if (isAttached) child.channel?.unref()
  else if (child.connected) child.disconnect()
  child.unref()
  return unwrap(report)
}

/** Sends a launched server's only message: an empty outcome once it is listening, or the reason why it failed. */
export function reportToLauncher(report: Outcome): Promise<unknown> {
  return new Promise((resolve) => (process.connected ? process.send?.(report, resolve) : resolve(undefined)))
}

/** Starts the relay that the run file describes. */
export function launchRelay(recording: Recording, isAttached: boolean): Promise<unknown> {
  const logFile = join(runFolder(recording), RELAY_LOG)
  return launch({
    args: [builtPath('relay.js'), recording.home, recording.id, isAttached ? 'attached' : 'detached'],
    cwd: recording.home,
    env: { NODE_OPTIONS: process.env.NODE_OPTIONS?.replace(/--inspect\S*/g, '') },
    logFile,
    isAttached,
    failure: new TaplineError('relay_failed', 'The relay ended as it started.', `See ${logFile}.`),
  })
}

/** Starts the companion that the assignment file describes, and returns the companion's report. */
export function launchCompanion({ home, id }: Recording, source: string): Promise<unknown> {
  return launch({
    args: [builtPath('companion.js'), home, id, source],
    cwd: home,
    env: {},
    failure: new TaplineError(
      'relay_failed',
      'Tapline could not start the process that records the server’s output.',
      'Run `tapline start` again.',
    ),
  })
}

/** Returns the URL of the standalone viewer, which runs without a relay, and starts that viewer if necessary. */
export async function ensureViewer(): Promise<string> {
  const lock = await acquireLock(`${viewerFile()}.lock`, { role: 'command', waitMs: VIEWER_LOCK_WAIT_MS })
  try {
    return (await runningViewerUrl()) ?? (await launchViewer())
  } finally {
    lock.release()
  }
}

async function launchViewer(): Promise<string> {
  const failure = new TaplineError(
    'viewer_failed',
    'The viewer ended as it started.',
    'Run `tapline view --serve` to see why.',
  )
  await launch({
    args: [builtPath('cli.js'), 'view', '--serve'],
    cwd: writableHome(),
    env: { TAPLINE_HOME: process.env.TAPLINE_HOME && writableHome(), NODE_OPTIONS: undefined },
    failure,
  })
  const url = await runningViewerUrl()
  if (!url) throw failure
  return url
}
