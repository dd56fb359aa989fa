import { join } from 'node:path'
import type { Phase, Result } from '../../probes/core/wire.ts'
import { servesOnlyConversations } from '../config.ts'
import type { Problem } from '../errors.ts'
import { type Attempt, openCheckpoint } from '../model/attempt.ts'
import type { Followed } from '../model/kinds/server.ts'
import type { DeviceStatus } from '../model/presence.ts'
import type { State } from '../model/state.ts'
import type { Refused } from '../proxy/notes.ts'
import type { Recording } from '../store/recordings.ts'
import { type RunFile, runFolder } from '../store/run-file.ts'
import type { TunnelStatus } from '../tunnel/status.ts'

const RECENT_ATTEMPTS = 8

/** Enough for an agent to resume after an interruption. */
interface SessionStatus {
  session: string
  logDir: string
  logFile: string
  events: number
  torn: number
  checkpoint?: { attempt: string; phase: Phase; title: string; steps: string[] }
  attempts: { attempt: string; phase: Phase | 'wider'; state: Attempt['state']; result?: Result }[]
  error?: Problem
}

export interface RelayStatus extends SessionStatus {
  running: true
  pid: number
  target?: string
  /** The origins listed with `--map`. */
  mapped: string[]
  /** The command that `start` runs and the logs that it tails. Each gets an `ending` when it ends. */
  followed: Followed[]
  localUrl: string
  healthUrl: string
  feedUrl: string
  viewerUrl: string
  /** These three are set only while the address for phones is working. */
  reportUrl?: string
  pairUrl?: string
  qrFile?: string
  tellUser: string
  tunnel: TunnelStatus
  devices: DeviceStatus[]
  refusals: Refused[]
  full: boolean
  warning?: string
  /** The dev server's address, when `status` finds that nothing answers there. */
  devServerDown?: string
  /** Set with `--conversations`. `only` means that the relay serves no dev server, phone or public address. */
  conversations?: { count: number; postUrl: string; listUrl: string; only: boolean }
}

/** A relay that is running for a different session from the one that was asked about. */
export interface OtherRelay {
  session: string
  root?: string
  localUrl: string
  conversations: boolean
}

export type Status = RelayStatus | (SessionStatus & { running: false; elsewhere: OtherRelay[] })

export function describeSession({ id, folder, logFile }: Recording, state: State): SessionStatus {
  const open = openCheckpoint(state)
  return {
    session: id,
    logDir: folder,
    logFile,
    events: state.seq,
    torn: state.torn,
    checkpoint: open && { attempt: open.id, phase: open.phase, title: open.title, steps: open.steps },
    attempts: state.attempts.slice(-RECENT_ATTEMPTS).map((attempt) => ({
      attempt: attempt.id,
      phase: attempt.wider ? 'wider' : attempt.phase,
      state: attempt.state,
      result: attempt.answer?.result,
    })),
  }
}

interface RelayFacts extends Pick<RelayStatus, 'tunnel' | 'devices' | 'refusals' | 'full'> {
  recording: Recording
  runFile: RunFile
  state: State
}

export function localUrlOf({ listening }: RunFile): string {
  return `http://127.0.0.1:${listening?.port}`
}

export function describeRelay({ recording, runFile, state, ...facts }: RelayFacts): RelayStatus {
  const { secrets, config, listening } = runFile
  const { origin, state: tunnelState, code = 'tunnel_failed', reason = '', hint = '' } = facts.tunnel
  const localUrl = localUrlOf(runFile)
  const isServing = !!origin && tunnelState !== 'failed'
  const pairUrl = isServing ? `${origin}/__tapline/pair/${secrets.pairing}` : undefined
  return {
    ...describeSession(recording, state),
    running: true,
    pid: process.pid,
    target: config.app.target?.origin,
    mapped: config.app.map,
    followed: Object.values(state.followed ?? {}),
    localUrl,
    healthUrl: `${localUrl}/health`,
    feedUrl: `ws://127.0.0.1:${listening?.port}/feed?token=${secrets.control}`,
    viewerUrl: `${localUrl}/?token=${secrets.control}`,
    reportUrl: isServing ? `${origin}/__tapline/${secrets.report}` : undefined,
    pairUrl,
    qrFile: isServing ? join(runFolder(recording), 'qr.png') : undefined,
    tellUser: tellUser(runFile, pairUrl),
    ...facts,
    error: tunnelState === 'failed' ? { code, message: reason, hint } : undefined,
  }
}

function tellUser(runFile: RunFile, pairUrl: string | undefined): string {
  const { config } = runFile
  if (servesOnlyConversations(config))
    return `Point your agent at ${localUrlOf(runFile)}. \`tapline view\` shows its conversations.`
  if (!pairUrl) return 'There is no address for your phone yet.'
  const { mode } = config.exposure
  if (mode === 'loopback') return `Open ${pairUrl} in a browser on this computer. A phone cannot reach it.`
  const network = mode === 'lan' ? ', while it is on the same Wi-Fi as this computer' : ''
  return `Scan the QR code with your phone’s camera (\`tapline qr\` shows it), or open ${pairUrl} on the phone${network}.`
}
