import { existsSync } from 'node:fs'
import { separatePlaces } from '../model/kinds/tracked.ts'
import type { State } from '../model/state.ts'
import type { Case } from '../model/verdict/history.ts'
import { judge, type Verdict } from '../model/verdict/verdict.ts'
import { writtenBetween } from '../model/versions.ts'
import { endsMidLine } from '../store/reader.ts'
import type { Recording } from '../store/recordings.ts'
import { isLive } from '../store/summary.ts'
import { createTraceLookup } from '../store/traces.ts'

/** The case according to the recording alone. A partial last line counts as damage only if no writer is running. */
export function recordedCase(recording: Recording, state: State): Case {
  const isTorn = endsMidLine(recording.logFile) && !isLive(recording)
  const traceOf = createTraceLookup(recording.logFile, state)
  return { ...state, traceOf, damagedAfter: isTorn ? state.seq : state.damagedAfter }
}

/** Scanning the project is slow, and can change only a verdict that rests on a fix, so it is skipped otherwise. */
export async function readVerdict(recording: Recording, state: State): Promise<Verdict> {
  const recorded = recordedCase(recording, state)
  const verdict = judge(recorded)
  return verdict.change.length > 0 ? judge(await withCodeNow(recording, recorded)) : verdict
}

/** Adds the current state of the code, if the project is on this computer. */
export async function withCodeNow({ meta, folder }: Recording, recorded: Case): Promise<Case> {
  const last = recorded.attempts.findLast(({ code }) => code)
  if (!meta.root || meta.readOnly || !last?.code?.baseline || !existsSync(meta.root)) return recorded
  const { readBaseline, readCodeState } = await import('../project/index.ts')
  const codeNow = await readCodeState(meta.root, readBaseline(folder), separatePlaces(recorded.tracked))
  // The relay records the files written during a checkpoint only a moment after the answer, so they may be missing.
  const code = { written: writtenBetween(last.code, codeNow, last.answer?.at ?? 0), ...last.code }
  return {
    ...recorded,
    codeNow,
    attempts: recorded.attempts.map((one) => (one === last ? { ...one, code } : one)),
  }
}
