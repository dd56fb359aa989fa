import * as z from 'zod'
import { liveStatus } from '../control/relay-calls.ts'
import { TaplineError, UsageError } from '../errors.ts'
import { type Attempt, openCheckpoint, requireAttempt } from '../model/attempt.ts'
import { isDeep } from '../model/deep.ts'
import { isSeenByProxy } from '../model/kinds/network.ts'
import type { Line } from '../model/line.ts'
import { listDevices } from '../model/presence.ts'
import { foldLine, type State } from '../model/state.ts'
import type { AttemptReport } from '../model/verdict/report.ts'
import { paragraph } from '../plain.ts'
import { readReport } from '../store/attempts.ts'
import { followLines } from '../store/follow.ts'
import { requireSession } from '../store/project.ts'
import { firstOf, readLine, readLines, readLinesBackwards } from '../store/reader.ts'
import type { Recording } from '../store/recordings.ts'
import { loadState } from '../store/snapshot.ts'
import { clockTime, formatRow, summariseLine } from '../text/event.ts'
import { devServerDownText, scanRequest } from '../text/pairing.ts'
import { renderReport } from '../text/report.ts'
import { argument, flag, toggle } from './fields.ts'
import { seconds, text, whole } from './inputs.ts'
import { type Caller, callerCall, callerOperation, EXIT } from './operation.ts'
import { silentDevServer } from './silent-dev-server.ts'
import { resumeCommand } from './status.ts'

const LEAVING = ['pagehide', 'hidden', 'reloading']
const DEEP_GLANCE_MS = 100
const DEEP_WAIT_MS = 2000
const DEEP_WAIT_AGAIN_MS = 20_000

const awaitInput = z.object({
  id: argument('such as a1', text(20).optional()),
  timeout: flag('<s>', 'seconds to wait', seconds.default(100), {
    note: 'default: 100; 0 looks once; then the exit code is 3',
  }),
  focus: flag('<text>', 'show only events with this kind, name, file or text', text(200).optional(), {
    note: 'a list takes commas',
  }),
  device: toggle('wait for a phone instead'),
  probe: flag('<name>', 'wait for a probe instead', text(200).optional()),
  report: toggle('wait for “It just happened” instead'),
  since: flag('<seq>', 'count only what comes after this event', whole.optional()),
})
type AwaitInput = z.output<typeof awaitInput>

interface Sighting {
  state: 'pending' | 'found'
  event?: Line
  /** Set while the phone still has to scan the pairing code. */
  pairUrl?: string
  devServerDown?: string
}

interface Wait {
  recording: Recording
  state: State
  /** Folds each new line into the state until a line satisfies `isEnd`, and returns that line. */
  until(isEnd: (line: Line) => boolean, atMostMs?: number): Promise<Line | undefined>
}

export const awaitAnswer = callerOperation({
  name: 'await',
  input: awaitInput,
  async run(input, caller): Promise<AttemptReport | Sighting> {
    if ([input.id, input.device, input.probe, input.report].filter(Boolean).length > 1) {
      throw new UsageError(
        'conflicting_flags',
        'await waits for one thing at a time.',
        'Give an attempt, --device, --probe or --report.',
      )
    }
    const wait = beginWait(requireSession(caller), input.timeout, caller)
    if (input.device) return waitForDevice(wait, input.since)
    if (input.probe) return waitForProbe(wait, input.probe, input.since)
    if (!input.report) return waitForAnswer(wait, chooseAttempt(wait.state, input), caller)
    const seqAtStart = wait.state.seq
    const attempt = await waitForReport(wait, input.since)
    if (!attempt) return { state: 'pending' }
    const isOld = input.since === undefined && attempt.openedSeq <= seqAtStart
    const old = isOld
      ? { ageMs: Math.max(0, Date.now() - attempt.openedAt), since: attempt.openedSeq }
      : undefined
    return { ...(await waitForAnswer(wait, attempt, caller)), old }
  },
  render(output, input) {
    const { focus, device, probe } = input
    if ('attempt' in output) return renderReport(output, focus)
    const { event, pairUrl, devServerDown } = output
    if (event)
      return paragraph(
        device && 'A phone is connected.',
        formatRow(event, clockTime(event.at), summariseLine(event)),
        probe && `For the next one, add --since ${event.seq}.`,
      )
    return paragraph(
      devServerDown ? devServerDownText(devServerDown) : nothingYetText(input),
      scanRequest(pairUrl),
      'Run the same command to wait again.',
    )
  },
  exitCode({ state }) {
    if (state === 'pending') return EXIT.pending
    return state === 'cancelled' ? EXIT.cancelled : EXIT.done
  },
})

export type CheckpointCard = Pick<Attempt, 'id' | 'phase' | 'title' | 'steps'> & {
  /** The devices that can show the card, by name. */
  devices: string[]
}

/** The contents of a checkpoint's card, for a front end that shows the request too. */
export const checkpointCard = callerCall({
  name: 'checkpoint-card',
  input: z.object({ id: z.string() }),
  run(input, caller): CheckpointCard {
    const state = loadState(requireSession(caller))
    const { id, phase, title, steps } = requireAttempt(state, input.id)
    return { id, phase, title, steps, devices: Object.values(state.devices).map(({ name }) => name) }
  },
})

function nothingYetText({ device, probe }: AwaitInput): string {
  if (device) return 'No phone has connected yet.'
  return probe ? 'That probe has not fired yet.' : 'Nothing has been reported yet.'
}

/** Reads the log file and not the relay's feed, so the same code works in a sandbox, and across a restart or a crash. */
function beginWait(recording: Recording, timeoutSeconds: number, { signal }: Caller): Wait {
  const state = loadState(recording)
  const deadline = performance.now() + timeoutSeconds * 1000
  return {
    recording,
    state,
    async until(isEnd, atMostMs = Infinity) {
      const ended = new AbortController()
      const end = (): void => ended.abort()
      const leftMs = Math.min(atMostMs, Math.max(0, deadline - performance.now()))
      const timer = setTimeout(end, signal?.aborted ? 0 : leftMs)
      signal?.addEventListener('abort', end)
      try {
        for await (const lines of followLines(recording.logFile, state.seq, ended.signal)) {
          for (const line of lines) {
            foldLine(state, line)
            if (isEnd(line)) return line
          }
        }
        return undefined
      } finally {
        clearTimeout(timer)
        signal?.removeEventListener('abort', end)
      }
    },
  }
}

function chooseAttempt(state: State, { id }: AwaitInput): Attempt {
  const attempt = id ? requireAttempt(state, id) : (openCheckpoint(state) ?? state.attempts.at(-1))
  if (attempt) return attempt
  throw new TaplineError(
    'no_attempt',
    'There is no checkpoint to wait for.',
    'Open one with `tapline checkpoint`, or wait with --device, --probe or --report.',
  )
}

async function waitForAnswer(wait: Wait, attempt: Attempt, caller: Caller): Promise<AttemptReport> {
  const { recording, state, until } = wait
  const wasClosed = attempt.state !== 'pending'
  const isGone = (): boolean => state.session === 'stopped' || state.session === 'idle'
  const isMoved = (line: Line | undefined): boolean => line?.kind === 'tunnel' && !!line.data.changed
  const isCheckpoint = attempt.trigger.type === 'checkpoint'
  const isEnd = (line: Line): boolean => {
    if (line.attempt === attempt.id && line.kind === 'attempt' && line.name === 'started')
      caller.progress?.('The person has started.')
    return attempt.state !== 'pending' || (isCheckpoint && !attempt.answer && (isMoved(line) || isGone()))
  }
  const end = attempt.state === 'pending' && !(isCheckpoint && isGone()) ? await until(isEnd) : undefined
  // The relay closes an answered attempt within seconds, so wait for that even with `--timeout 0`.
  if (
    attempt.state === 'pending' &&
    attempt.answer &&
    !caller.signal?.aborted &&
    (await liveStatus(recording).catch(() => undefined))
  ) {
    for await (const lines of followLines(recording.logFile, state.seq, AbortSignal.timeout(5000))) {
      for (const line of lines) foldLine(state, line)
      if (attempt.state !== 'pending') break
    }
  }
  if (attempt.state === 'answered') await waitForDeepRecord(wait, attempt, wasClosed)
  const report = readReport(attempt, state, recording.logFile)
  if (attempt.state !== 'pending') return report

  const live = await liveStatus(recording).catch(() => undefined)
  const devices = (live?.devices ?? listDevices(state, [], Date.now())).map(
    ({ id, name, state, blockedMs }) => ({
      id,
      name,
      state,
      blockedMs,
    }),
  )
  const devServerDown = await silentDevServer(live)
  // A paired phone that is waiting for the dev server has not loaded the probe, and so looks offline.
  const isWaiting = !!devServerDown && !!state.paired && !attempt.stranded
  const needsScan = isMoved(end) || (!isWaiting && !devices.some((device) => device.state !== 'offline'))
  const progress = {
    relay: !!live,
    seen: !!attempt.seen,
    started: !!attempt.started,
    answered: !!attempt.answer,
    events: attempt.tally.events,
    addressChanged: isMoved(end) || (!!attempt.stranded && needsScan),
    devices,
    devServerDown,
    resume: live ? undefined : resumeCommand(recording, state.origin),
  }
  return { ...report, progress, pairUrl: needsScan ? live?.pairUrl : undefined }
}

/** A new answer is reported at once, with the evidence so far. A repeated `await` waits while a phone is still sending. */
async function waitForDeepRecord(
  { recording, until }: Wait,
  { deep }: Attempt,
  isAskedAgain: boolean,
): Promise<void> {
  const isSent = (): boolean => !deep?.awaited.length
  const isSending = async (): Promise<boolean> => {
    const devices = (await liveStatus(recording).catch(() => undefined))?.devices ?? []
    return devices.some(({ id, state }) => state === 'connected' && deep?.awaited.includes(id))
  }
  // The rest of a short record arrives sooner than the relay could say whether the phone is connected.
  if (!isSent() && !isAskedAgain) await until(isSent, DEEP_GLANCE_MS)
  if (!isSent() && (await isSending())) await until(isSent, isAskedAgain ? DEEP_WAIT_AGAIN_MS : DEEP_WAIT_MS)
}

/** Without `since`, returns the probe's latest event. With `since`, returns its first event after that `seq`. */
async function waitForProbe(
  { recording, until }: Wait,
  name: string,
  since: number | undefined,
): Promise<Sighting> {
  const matches = (line: Line): boolean =>
    line.kind === 'probe' && line.name === name && line.seq > (since ?? 0)
  const { logFile } = recording
  const event =
    firstOf(since === undefined ? readLinesBackwards(logFile) : readLines(logFile, since), matches) ??
    (await until(matches))
  if (event) return { state: 'found', event }
  return { state: 'pending', devServerDown: await silentDevServer(await liveStatus(recording)) }
}

async function waitForDevice(
  { recording, state, until }: Wait,
  since: number | undefined,
): Promise<Sighting> {
  // Neither of these shows that a page is open: the proxy logs a document before it loads, and a deep record
  // may come from a page that has closed.
  const isPagesOwn = (line: Line): boolean => !isSeenByProxy(line) && !isDeep(line)
  const matches = (line: Line): boolean =>
    !!line.device && line.seq > (since ?? 0) && !LEAVING.includes(line.name) && isPagesOwn(line)
  const connected = async (): Promise<Line | undefined> => {
    const present = (await liveStatus(recording))?.devices.find((device) => device.state === 'connected')
    if (!present) return undefined
    const seq = state.devices[present.id]?.joinedSeq
    return seq ? readLine(recording.logFile, seq) : firstOf(readLines(recording.logFile, state.seq), matches)
  }
  const already =
    since === undefined ? await connected() : firstOf(readLines(recording.logFile, since), matches)
  // A page that only reconnects writes no line.
  const event = already ?? (await until(matches)) ?? (since === undefined ? await connected() : undefined)
  if (event) return { state: 'found', event }
  const live = await liveStatus(recording)
  const devServerDown = await silentDevServer(live)
  return {
    state: 'pending',
    pairUrl: devServerDown && state.paired ? undefined : live?.pairUrl,
    devServerDown,
  }
}

async function waitForReport(
  { state, until }: Wait,
  since: number | undefined,
): Promise<Attempt | undefined> {
  const isReport = (attempt: Attempt): boolean =>
    attempt.trigger.type === 'report' && attempt.openedSeq > (since ?? 0)
  const find = (): Attempt | undefined =>
    since === undefined ? state.attempts.findLast(isReport) : state.attempts.find(isReport)
  if (!find()) await until((line) => line.kind === 'attempt' && !!find())
  return find()
}
