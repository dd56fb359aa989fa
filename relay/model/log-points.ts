import { clip } from '../plain.ts'
import type { Attempt } from './attempt.ts'
import type { LogPoint } from './kinds/logpoint.ts'
import type { LineOf } from './line.ts'

export interface KnownLogPoint extends LogPoint {
  addedAt: number
  /** The proxy has sent the point to a page. */
  isPlaced?: boolean
  /** The agent's own attempts whose browser received the log point. */
  placedIn?: string[]
  /** Why the log point could not be added to the last script that contained its file. */
  whyUnplaced?: string | undefined
}

interface Folded {
  logPoints?: KnownLogPoint[]
  streams: Record<string, { freshAt: number }>
}

export function foldLogPoint(state: Folded, line: LineOf<'logpoint'>): void {
  const others = (state.logPoints ?? []).filter(({ name }) => name !== line.data.name)
  const known = state.logPoints?.find(({ name }) => name === line.data.name)
  if (line.name === 'added') state.logPoints = [...others, { ...line.data, addedAt: line.at }]
  else if (line.name === 'removed') state.logPoints = others
  else if (known && line.name === 'unplaced') known.whyUnplaced = line.data.why
  else if (known) {
    known.whyUnplaced = undefined
    if (line.attempt) known.placedIn = [...new Set([...(known.placedIn ?? []), line.attempt])]
    else known.isPlaced = true
  }
}

/** For each log point that was absent from an attempt's pages, a sentence that says why. Keyed by the point's name. */
export function absentLogPoints(
  { id, trigger, tally, answer, light }: Attempt,
  { logPoints = [], streams }: Folded,
): Map<string, string> {
  if (trigger.type === 'command' || trigger.type === 'test') return new Map()
  const isDriven = trigger.type === 'browse' || trigger.type === 'replay'
  const freshAt = Math.max(0, ...(tally.streams ?? []).map((key) => streams[key]?.freshAt ?? 0))
  const absences = logPoints
    .filter(({ name, addedAt }) => addedAt <= (answer?.at ?? 0) && !tally.probes[`:${name}`])
    .flatMap(({ name, file, addedAt, isPlaced, placedIn, whyUnplaced }): [string, string][] => {
      const wasSent = isDriven ? placedIn?.includes(id) : isPlaced
      const why =
        light && !isDriven
          ? 'the session was started with --light'
          : (whyUnplaced ?? whyAbsent(file, freshAt < addedAt, !!wasSent))
      return why ? [[name, `The log point ${clip(name, 60)} was not in the page: ${why}.`]] : []
    })
  return new Map(absences)
}

function whyAbsent(file: string, isPageOlder: boolean, isPlaced: boolean): string | undefined {
  if (isPageOlder) return 'the page was loaded before it was added. Add --reload to the checkpoint'
  if (isPlaced) return undefined
  return `no page has fetched ${clip(file, 80)} since it was added. If the phone has it cached, run tapline reload --hard. If it runs on the server, use a probe`
}
