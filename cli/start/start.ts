import { notRunning } from '../../relay/control/call.ts'
import type { RelayStatus } from '../../relay/control/relay-status.ts'
import { stop } from '../../relay/operations/lifecycle.ts'
import { perform } from '../../relay/operations/perform.ts'
import { restart } from '../../relay/operations/start.ts'
import { status, statusExitCode } from '../../relay/operations/status.ts'
import { renderStarted, renderStatus } from '../../relay/operations/status-text.ts'
import { paragraph } from '../../relay/plain.ts'
import { followLines } from '../../relay/store/follow.ts'
import { requireSession } from '../../relay/store/project.ts'
import { readRun } from '../../relay/store/run-file.ts'
import { callerOf, type Flags, runOperation } from '../terminal/command.ts'
import { printConversations, printLines } from '../terminal/logs.ts'
import { openInBrowser } from '../terminal/open.ts'
import { printResult } from '../terminal/output.ts'
import { terminalQr } from '../terminal/qr.ts'
import { startWithServer } from './with-server.ts'

/** Draws the QR code only at a terminal. Through a pipe it would fill the agent's context, and never reach the person. */
function startedText(started: RelayStatus): string {
  const { isTTY } = process.stdout
  return paragraph(
    isTTY && !started.conversations?.only && started.pairUrl && terminalQr(started.pairUrl),
    renderStarted(started, { forAgent: !isTTY }),
  )
}

export async function runStart(name: 'start' | 'restart', flags: Flags): Promise<void> {
  const started = await (name === 'start'
    ? runOperation(startWithServer, flags, startedText)
    : runOperation(restart, flags, startedText))
  const isScanNeeded =
    !started.conversations?.only &&
    started.tunnel.state !== 'failed' &&
    !started.devices.some((device) => device.state !== 'offline')
  const isCodeUnseen = !process.stdout.isTTY || flags.json
  if (flags.open !== false && isCodeUnseen && isScanNeeded) openInBrowser(started.viewerUrl)
  if (flags.foreground) await stayInFront(started, flags)
}

/** Prints events as they arrive, until the relay ends or the person presses Ctrl-C, which stops the relay. */
async function stayInFront({ session, logFile, events }: RelayStatus, flags: Flags): Promise<void> {
  const interrupted = new AbortController()
  for (const [signal, code] of [
    ['SIGINT', 130],
    ['SIGTERM', 143],
  ] as const) {
    process.once(signal, () => interrupted.abort(code))
  }
  process.exitCode = 0
  const ended = new AbortController()
  const hasConversations = readRun(requireSession(callerOf({ session })))?.config.conversations
  const conversations = hasConversations && printConversations(flags.json, ended.signal)
  try {
    for await (const lines of followLines(logFile, events, interrupted.signal)) {
      await printLines(lines, flags.json)
      if (!flags.json && lines.some((line) => line.kind === 'tunnel' && line.data.changed))
        await runQr({ session })
      if (
        lines.some(
          ({ kind, name }) => kind === 'session' && ['stopped', 'idle', 'interrupted'].includes(name),
        )
      )
        return
    }
  } finally {
    ended.abort()
    await conversations
  }
  await perform(stop, {}, callerOf({ session }))
  process.exitCode = interrupted.signal.reason
}

export async function runQr(flags: Flags): Promise<void> {
  const current = await perform(status, {}, callerOf(flags))
  if (!current.running) throw notRunning()
  const { pairUrl, qrFile, tellUser, tunnel, error } = current
  const text = pairUrl
    ? paragraph(terminalQr(pairUrl), pairUrl, `As an image: ${qrFile}`)
    : renderStatus(current)
  printResult({ pairUrl, qrFile, tellUser, tunnel, error }, flags.json ? undefined : text)
  process.exitCode = statusExitCode(current)
}
