/** A companion's process. `start` runs it detached, with the home, the session and the source as arguments. */
import { existsSync } from 'node:fs'
import { basename } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { notRunning } from '../../relay/control/call.ts'
import { askRelay } from '../../relay/control/client.ts'
import { type Assignment, assignmentFile, companionLock } from '../../relay/control/companions.ts'
import { reportToLauncher } from '../../relay/control/launch.ts'
import { failedOutcome } from '../../relay/control/outcome.ts'
import { serverOutput } from '../../relay/control/server-output.ts'
import { readLimits } from '../../relay/limits.ts'
import type { OutputSource } from '../../relay/model/kinds/server.ts'
import { readJson } from '../../relay/store/files.ts'
import { acquireLock } from '../../relay/store/lock.ts'
import { maskArguments, maskingOf } from '../../relay/store/masking.ts'
import { type Recording, recordingIn } from '../../relay/store/recordings.ts'
import { runServer } from './run-server.ts'
import { followLogs, type Source } from './source.ts'
import { createUnsent, type Unsent } from './unsent.ts'

const POLL_MS = 50
/** The lines of one stack trace come within this time of each other. */
const TRACE_QUIET_MS = 30
/** Reports are more frequent while a checkpoint is open, because its answer waits for the next report. */
const REPORT_EVERY_MS = { awaited: 200, otherwise: 1000 }
/** A relay that misses this many reports was killed. A restart takes far less time. */
const MAX_UNANSWERED = 30

interface Duty {
  recording: Recording
  name: OutputSource
  what: string
  unsent: Unsent
  isDismissed(): boolean
}

/** Forwards the output until the source ends, the session ends, or the relay is gone for good. */
async function report(source: Source, { recording, name, what, unsent, isDismissed }: Duty): Promise<void> {
  let dueAt = 0
  let unanswered = 0
  for (; !isDismissed() && unanswered < MAX_UNANSWERED; await sleep(POLL_MS)) {
    const polledAt = Date.now()
    const ending = source.ending?.()
    source.poll?.()
    const isSettled = source.readers.map((reader) => reader.settle(TRACE_QUIET_MS)).every(Boolean)
    const hasNews = !!ending || unsent.count() > 0
    if (performance.now() < dueAt && (!hasNews || unanswered > 0)) continue

    const lines = unsent.next()
    const isAll = lines.length === unsent.count()
    const sentUpTo = isAll ? polledAt - (isSettled ? 0 : TRACE_QUIET_MS) : 0
    const input = { source: name, what, lines, sentUpTo, ending: isAll ? ending : undefined }
    const outcome = await askRelay(recording, serverOutput.name, input).catch(() => undefined)
    const reply = outcome?.output as { isAwaited: boolean } | undefined
    unanswered = outcome ? 0 : unanswered + 1
    dueAt = performance.now() + REPORT_EVERY_MS[reply?.isAwaited ? 'awaited' : 'otherwise']
    // A batch that the relay has refused is not sent again, since it would be refused again.
    if (outcome) unsent.confirm(lines.length)
    if (outcome && input.ending) return
  }
}

async function main(home: string, id: string, name: OutputSource): Promise<void> {
  const recording = recordingIn(home, id)
  const assignment = recording && readJson<Assignment>(assignmentFile(recording, name))
  if (!recording || !assignment) throw notRunning()
  const lock = await acquireLock(companionLock(recording, name), { role: 'command', waitMs: 5000 })
  const { masker } = maskingOf(recording)
  const { cwd, command, logs = [] } = assignment
  const unsent = createUnsent()
  const root = recording.meta.root ?? cwd
  const reading = { masker, nesting: readLimits().nesting, cwd, root, onDraft: unsent.add }
  const source = command ? runServer(assignment, reading) : followLogs(assignment, reading)
  const what = command
    ? maskArguments(command, masker).join(' ')
    : logs.map((log) => basename(log)).join(', ')

  let isDismissed = false
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => (isDismissed = true))
  const told = source.ready.then(
    (target) => reportToLauncher({ output: target }),
    (error) => reportToLauncher(failedOutcome(error)),
  )
  try {
    await report(source, {
      recording,
      name,
      what: what.slice(0, 500),
      unsent,
      isDismissed: () => isDismissed || !existsSync(assignmentFile(recording, name)),
    })
  } finally {
    await source.close?.()
    await told
    lock.release()
  }
}

const [home = '', id = '', name] = process.argv.slice(2)
main(home, id, name as OutputSource).then(
  () => process.exit(0),
  async (error) => {
    await reportToLauncher(failedOutcome(error))
    process.exit(1)
  },
)
