import { type Json, PHASE_RESULTS, type Phase, type Result } from '../../probes/core/wire.ts'
import type { Target } from '../../relay/config.ts'
import { callWriter } from '../../relay/control/call-writer.ts'
import { beginAttempt, finishAttempt, recordLines } from '../../relay/control/own-attempt.ts'
import { requireAttempt } from '../../relay/model/attempt.ts'
import type { Answer, AttemptSpec, Reason } from '../../relay/model/base/attempt-data.ts'
import { asStored, type SentDraft } from '../../relay/model/line.ts'
import { mayBeServer } from '../../relay/model/servers.ts'
import type { AttemptReport } from '../../relay/model/verdict/report.ts'
import { readReport } from '../../relay/store/attempts.ts'
import { findRecording, type Recording } from '../../relay/store/recordings.ts'
import { readRun } from '../../relay/store/run-file.ts'
import { loadState } from '../../relay/store/snapshot.ts'
import { createIntake, type Intake } from './intake.ts'

/** An attempt that this process runs. Its events are written to the recording, with or without a relay. */
export interface OwnAttempt extends Intake {
  id: string
  /** Aborts when the attempt is cancelled, or can no longer be recorded. */
  signal: AbortSignal
  /** Resolves once every appended line has been written to the recording, or the write has failed. */
  flush(): Promise<void>
  report(): AttemptReport
  finish(answer: Omit<Answer, 'via'>, reasons?: Reason[]): Promise<AttemptReport>
}

const HEARTBEAT_MS = 5000
/** The heartbeat is faster for a command that may be the app's server, as a person's answer waits for its next report. */
const SERVER_HEARTBEAT_MS = 250
const BATCH_CHARACTERS = 4_000_000

/** A capture has no bug to show, so there `showsBug` means that the behaviour was triggered. */
export function resultFor(phase: Phase, showsBug: boolean): Result {
  return PHASE_RESULTS[phase][showsBug ? 0 : 1]
}

export async function startOwnAttempt(
  session: Recording,
  spec: AttemptSpec,
  target: () => Target | undefined = () => undefined,
): Promise<OwnAttempt> {
  // Look the recording up each time, because in a sandbox the first write moves it to a writable folder.
  const recording = (): Recording => findRecording(session.id) ?? session
  const begun = await callWriter(session, beginAttempt, spec)
  const id = begun.attempt

  // The room left, as of the writer's last reply, so that a sender can be refused early. The writer still checks.
  let { bytesLeft } = begun
  const intake = createIntake(session, target, () => bytesLeft)
  const ended = new AbortController()
  const queue: SentDraft[] = []
  let failure: unknown
  let sending: Promise<void> | undefined

  async function send(): Promise<void> {
    do {
      const bodies: Record<string, Json> = {}
      let count = 0
      for (let size = 0; count < queue.length && size < BATCH_CHARACTERS; count++) {
        const draft = queue[count] as SentDraft
        const body = intake.bodyOf(draft)
        if (draft.body && body !== undefined) bodies[draft.body] = body
        size += JSON.stringify([draft, body]).length
      }
      const reply = await callWriter(recording(), recordLines, {
        attempt: id,
        sentUpTo: count === queue.length ? Date.now() : undefined,
        drafts: queue.splice(0, count),
        bodies,
      })
      bytesLeft = reply.bytesLeft
      if (reply.isCancelled) ended.abort()
    } while (queue.length > 0)
  }

  function flush(): Promise<void> {
    sending ??= send()
      .catch((error) => {
        failure ??= error
        queue.length = 0
        ended.abort()
      })
      .then(() => {
        sending = undefined
        return queue.length > 0 ? flush() : undefined
      })
    return sending
  }

  intake.journal.subscribe((lines) => {
    for (const { seq: _seq, ts: _ts, ...draft } of lines.map(asStored)) queue.push(draft as SentDraft)
    void flush()
  })
  const heartbeats = [setInterval(flush, HEARTBEAT_MS).unref()]
  if (mayBeServer(spec))
    heartbeats.push(setInterval(() => readRun(session)?.listening && flush(), SERVER_HEARTBEAT_MS).unref())

  function report(): AttemptReport {
    const current = recording()
    const state = loadState(current)
    return readReport(requireAttempt(state, id), state, current.logFile)
  }

  return {
    ...intake,
    id,
    flush,
    report,
    signal: ended.signal,
    async finish(answer, reasons = []) {
      heartbeats.forEach(clearInterval)
      await sending
      if (failure) throw failure
      await callWriter(recording(), finishAttempt, { attempt: id, answer, reasons })
      return report()
    },
  }
}
