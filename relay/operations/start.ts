import { setTimeout as sleep } from 'node:timers/promises'
import type { RelayConfig } from '../config.ts'
import { notRunning } from '../control/call.ts'
import { callWriter } from '../control/call-writer.ts'
import { launchRelay } from '../control/launch.ts'
import { configure, endRelay, liveStatus } from '../control/relay-calls.ts'
import type { RelayStatus } from '../control/relay-status.ts'
import { checkCanDetach } from '../control/sandbox.ts'
import { isLoopback, targetPort } from '../dev-server/target.ts'
import { isListening } from '../dev-server/upstream.ts'
import { errorCode, errorMessage, TaplineError, UsageError } from '../errors.ts'
import { readLimits } from '../limits.ts'
import { paragraph } from '../plain.ts'
import {
  checkOwner,
  createSession,
  findSession,
  lockProject,
  projectRoot,
  readPointer,
  savePointer,
} from '../store/project.ts'
import { checkRecordingId, movedHome, type Recording, writableCopy } from '../store/recordings.ts'
import { deleteRun, newSecrets, type RunFile, readRun, saveRun } from '../store/run-file.ts'
import { servedBeforeStop, withConversations } from './conversation-server.ts'
import { toggle } from './fields.ts'
import { stopSession } from './lifecycle.ts'
import { type Caller, callerOperation } from './operation.ts'
import { otherRelaysText, requireSessionFor, runningRelays, withOtherRelays } from './other-relays.ts'
import { configOf, type StartInput, startInput } from './start-config.ts'
import { resumeHint, statusExitCode } from './status.ts'
import { renderStarted } from './status-text.ts'

const POLL_MS = 50

type Attach = (recording: Recording) => Promise<void>

export const start = callerOperation({
  name: 'start',
  input: startInput,
  run: (input, caller) => startSession(input, caller),
  render: (status: RelayStatus) => renderStarted(status),
  exitCode: (status) => statusExitCode(status),
})

export const restart = callerOperation({
  name: 'restart',
  input: startInput
    .omit({ new: true })
    .extend({ rotate: toggle('replace the secrets, so that every phone must pair again') }),
  async run(input, caller) {
    const recording = requireSessionFor('restart', caller)
    if (readRun(recording)) return bringUp(input, caller, async () => recording, true)
    // With no run file, nothing says whether this session was meant to be public, unless it served only conversations.
    const served = await servedBeforeStop(recording)
    if (!served?.only) {
      const { code, message } = notRunning()
      throw withOtherRelays(new TaplineError(code, message, await resumeHint(recording)), 'restart')
    }
    const { conversations = true, port = served.port } = input
    return bringUp({ ...input, conversations, port }, caller, async () => reopened(recording), true)
  },
  render: (status: RelayStatus) => renderStarted(status),
  exitCode: (status) => statusExitCode(status),
})

/** Clears the `ended` mark that `stop` left. Otherwise the next `start` would begin a new session. */
function reopened(recording: Recording): Recording {
  const { root } = recording.meta
  if (root && readPointer(root)?.session === recording.id) savePointer(root, recording.id)
  return recording
}

/** `attach` runs while the tunnel opens. If it fails, a relay that was not running before is stopped. */
export function startSession(input: StartInput, caller: Caller, attach?: Attach): Promise<RelayStatus> {
  return bringUp(input, caller, () => chooseSession(input, caller), false, attach)
}

async function bringUp(
  input: StartInput & { rotate?: boolean | undefined },
  caller: Caller,
  choose: () => Promise<Recording>,
  isRestart: boolean,
  attach?: Attach,
): Promise<RelayStatus> {
  // Validate the request before changing anything.
  readLimits()
  configOf(input, caller.cwd)
  if (caller.session !== undefined) checkRecordingId(caller.session)

  const lock = await lockProject(projectRoot(caller.cwd))
  let recording: Recording
  let wasRunning: boolean
  try {
    recording = await choose()
    const last = readRun(recording)
    const config = configOf(input, caller.cwd, last?.config)
    const running = await liveStatus(recording)
    wasRunning = !!running
    checkTarget(config, running && last)
    if (running && last && !isRestart && running.tunnel.state !== 'failed' && isSameRelay(config, last)) {
      await callWriter(recording, configure, config.app)
    } else {
      if (!input.foreground) await checkCanDetach()
      await endRelay(recording, 'restarting')
      recording = writableCopy(last ? recording : movedHome(recording))
      const secrets = (!input.rotate && last?.secrets) || newSecrets()
      await launch(recording, { ...last, secrets, config, rotated: input.rotate }, last, !!input.foreground)
    }
  } finally {
    lock.release()
  }
  await attach?.(recording).catch(async (error) => {
    if (!wasRunning) await endRelay(recording, 'stopped')
    throw error
  })
  return withConversations(await waitUntilReady(recording, input.timeout, caller), recording)
}

async function chooseSession(input: StartInput, caller: Caller): Promise<Recording> {
  const root = projectRoot(caller.cwd)
  const current = findSession({ cwd: caller.cwd })
  const named = caller.session === undefined ? undefined : findSession(caller)
  if (named) {
    checkOwner(named, root)
    if (input.new)
      throw new UsageError(
        'session_exists',
        `The session ${named.id} exists already.`,
        'Choose another name, or leave out --new to carry it on.',
      )
    savePointer(root, named.id)
    return named
  }
  if (caller.session === undefined && current) {
    if (!input.new && !readPointer(root)?.ended) return current
    // Stop the old session's relay, because no command would find it once the new session is current.
    if (current.meta.root === root) await stopSession(current)
  }
  return createSession(root, caller.session)
}

function isSameRelay(config: RelayConfig, { config: old, listening }: RunFile): boolean {
  const lasting = ({
    exposure,
    conversations,
    light,
    mask,
    maskKeys,
    port,
    devicePort,
  }: RelayConfig): string =>
    JSON.stringify([
      exposure,
      conversations,
      !!light,
      mask,
      maskKeys,
      port ?? listening?.port,
      devicePort ?? listening?.devicePort,
    ])
  return lasting(config) === lasting(old)
}

function checkTarget({ app, port, devicePort }: RelayConfig, runFile: RunFile | undefined): void {
  if (!app.target || !isLoopback(new URL(app.target.origin).hostname)) return
  const wanted = targetPort(app.target)
  if (![port, devicePort, runFile?.listening?.port, runFile?.listening?.devicePort].includes(wanted)) return
  throw new UsageError(
    'bad_target',
    `Port ${wanted} is Tapline’s own.`,
    'Give the dev server’s port as the target. --port is for Tapline’s listener, and can be left out.',
  )
}

/**
 * Rewrites the error for a busy conversations port. Leaving out `--port` would not help, and the usual cause
 * is a relay that was started in another folder.
 */
function conversationsPortBusy(error: unknown, port: number | undefined): unknown {
  const message = errorMessage(error)
  if (errorCode(error) !== 'port_busy' || !message.includes(` ${port} `)) return error
  const holders = runningRelays().filter(({ localUrl }) => localUrl.endsWith(`:${port}`))
  const hint = 'Give another with --port, or --port 0 for a free one, and point your agent at it.'
  return new TaplineError('port_busy', message, paragraph(hint, otherRelaysText(holders, 'status')))
}

/**
 * If the launch fails, this restores the last run file without its fixed ports, so that a busy port is not
 * requested again. The conversations port is kept, since clients know no other.
 */
async function launch(
  recording: Recording,
  runFile: RunFile,
  last: RunFile | undefined,
  isAttached: boolean,
): Promise<void> {
  saveRun(recording, runFile)
  try {
    await launchRelay(recording, isAttached)
  } catch (error) {
    if (last) {
      const port = last.config.conversations ? last.config.port : undefined
      saveRun(recording, { ...last, config: { ...last.config, port, devicePort: undefined } })
    } else if (errorCode(error) !== 'relay_failed') deleteRun(recording)
    throw runFile.config.conversations ? conversationsPortBusy(error, runFile.config.port) : error
  }
}

async function waitUntilReady(
  recording: Recording,
  timeoutSeconds: number,
  caller: Caller,
): Promise<RelayStatus> {
  const deadline = performance.now() + timeoutSeconds * 1000
  for (let said: string | undefined; ; await sleep(POLL_MS)) {
    const status = await liveStatus(recording)
    if (!status) throw notRunning()
    const { state, reason = 'Opening the tunnel…' } = status.tunnel
    if (state === 'starting' && performance.now() < deadline && !caller.signal?.aborted) {
      if (reason !== said) caller.progress?.(reason)
      said = reason
      continue
    }
    if (!status.target || (await isListening({ origin: status.target, path: '/' }))) return status
    return {
      ...status,
      warning: `Nothing answers at ${status.target} yet. Start the dev server; the phone waits for it.`,
    }
  }
}
