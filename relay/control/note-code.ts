import { setTimeout } from 'node:timers/promises'
import { type Attempt, findAttempt, isPersons } from '../model/attempt.ts'
import type { CodeState } from '../model/base/attempt-data.ts'
import { separatePlaces } from '../model/kinds/tracked.ts'
import { writtenBetween } from '../model/versions.ts'
import type { WriteContext } from './call.ts'

const AFTER_ANSWER_MS = 20

let latestReading: Promise<unknown> = Promise.resolve()

/** Readings of the code run one at a time, because each updates the baseline. */
function readInTurn({ recording, journal }: WriteContext, root: string): Promise<CodeState> {
  const reading = latestReading.then(async () => {
    const { readBaseline, readCodeState, saveBaseline } = await import('../project/index.ts')
    const baseline = readBaseline(recording.folder)
    const code = await readCodeState(root, baseline, separatePlaces(journal.state.tracked))
    saveBaseline(recording.folder, baseline)
    return code
  })
  latestReading = reading.catch(() => {})
  return reading
}

/** Records the state of the code, so that the verdict can tell what changed and whether a page is stale. */
export async function noteCode(context: WriteContext, attempt: string): Promise<void> {
  const { recording, journal } = context
  const { root } = recording.meta
  if (!root) return
  const { trigger } = findAttempt(journal.state, attempt) ?? {}
  const data = await readInTurn(context, root)
  if (trigger?.type === 'command') {
    const { readCommandFiles } = await import('../project/index.ts')
    data.command = await readCommandFiles(root, trigger)
  }
  journal.append([{ kind: 'attempt', name: 'code', attempt, data }])
}

/** Records the files that were written during an attempt, so that they are not mistaken for a fix. */
export async function noteWritten(context: WriteContext, attempt: Attempt): Promise<void> {
  const { root } = context.recording.meta
  if (!root) return
  const now = await readInTurn(context, root)
  const { id, code, answer } = attempt
  if (!code) return
  const written = writtenBetween(code, now, answer?.at)
  context.journal.append([{ kind: 'attempt', name: 'code', attempt: id, data: { ...code, written } }])
}

/** A dev server writes files too, such as its database, while a person uses the app. */
export function noteWrittenAtEachAnswer(context: WriteContext): void {
  context.journal.subscribe((lines) => {
    for (const { kind, name, attempt: id } of lines) {
      const attempt = kind === 'attempt' && name === 'answered' && findAttempt(context.journal.state, id)
      if (attempt && isPersons(attempt)) context.later(noteAfterAnswer(context, attempt))
    }
  })
}

async function noteAfterAnswer(context: WriteContext, attempt: Attempt): Promise<void> {
  // Let the person's answer go out first, since spawning git blocks this process.
  await setTimeout(AFTER_ANSWER_MS)
  await (attempt.trigger.type === 'report' ? noteCode(context, attempt.id) : noteWritten(context, attempt))
}
