import { existsSync } from 'node:fs'
import type { Case } from '../model/history.ts'
import { separatePlaces } from '../model/kinds/tracked.ts'
import type { State } from '../model/state.ts'
import { judge, type Verdict } from '../model/verdict.ts'
import { writtenBetween } from '../model/versions.ts'
import { endsMidLine } from '../store/reader.ts'
import type { Recording } from '../store/recordings.ts'
import { isLive } from '../store/summary.ts'
import { createTraceLookup } from '../store/traces.ts'

/** What the recording alone says of a case. A live writer may be in the middle of its last line. */
export function recordedCase(recording: Recording, state: State): Case {
  const isTorn = endsMidLine(recording.logFile) && !isLive(recording)
  const traceOf = createTraceLookup(recording.logFile, state)
  return { ...state, traceOf, damagedAfter: isTorn ? state.seq : state.damagedAfter }
}

/** Looking at the project takes time, and can change only a verdict that rests on a fix. */
export async function readVerdict(recording: Recording, state: State): Promise<Verdict> {
  const recorded = recordedCase(recording, state)
  const verdict = judge(recorded)
  return verdict.change.length > 0 ? judge(await withCodeNow(recording, recorded)) : verdict
}

/** Adds the code as it is now, where the project is on this computer. */
export async function withCodeNow({ meta, folder }: Recording, recorded: Case): Promise<Case> {
  const last = recorded.attempts.findLast(({ code }) => code)
  if (!meta.root || meta.readOnly || !last?.code?.baseline || !existsSync(meta.root)) return recorded
  const { readBaseline, readCodeState } = await import('../project/index.ts')
  const codeNow = await readCodeState(meta.root, readBaseline(folder), separatePlaces(recorded.tracked))
  // The relay notes what was written during a checkpoint a moment after the answer.
  const code = { written: writtenBetween(last.code, codeNow, last.answer?.at ?? 0), ...last.code }
  return {
    ...recorded,
    codeNow,
    attempts: recorded.attempts.map((one) => (one === last ? { ...one, code } : one)),
  }
}
