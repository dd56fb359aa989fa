/** Reads the call trace from a recording. */
import { dirname } from 'node:path'
import { type Attempt, beginningOf, isPersons } from '../model/attempt.ts'
import { pageOf } from '../model/base/envelope.ts'
import { storedBatch } from '../model/base/trace-data.ts'
import { blindSpotsOf } from '../model/blind-spots.ts'
import type { Batch } from '../model/calls/trace.ts'
import { deepStatusOf } from '../model/deep.ts'
import type { Line } from '../model/line.ts'
import type { State } from '../model/state.ts'
import type { TracedFile, TracedFiles } from '../model/verdict/changed-functions.ts'
import { readBodyOf, readDeepLines } from './deep.ts'
import { readLines } from './reader.ts'

/** An async call is described in the batch in which it settles, which may be long after an error within it. */
const LATER_BATCHES = 5
const MAX_DESCRIBED = 10_000

/** Keeps lines from the start of the list until their batches describe `MAX_DESCRIBED` calls, so reading stays quick. */
export function firstBatchLines(lines: Line[]): Line[] {
  let described = 0
  return lines.filter((line) => {
    const hasRoom = described < MAX_DESCRIBED
    described += line.kind === 'trace' ? line.data.described : 0
    return hasRoom
  })
}

/** A batch whose body is missing or damaged is left out. */
export function readBatches(logFile: string, lines: Line[]): Batch[] {
  return lines.flatMap((line) => {
    if (line.kind !== 'trace') return []
    const body: unknown = readBodyOf({ folder: dirname(logFile) }, line)
    return storedBatch(body) ? { line, body } : []
  })
}

/**
 * Whether the trace is complete, so that a function missing from it cannot have run. `batches` are the batches that
 * were read from `deepLines`.
 */
export function isTraceWhole(attempt: Attempt, state: State, deepLines: Line[], batches: Batch[]): boolean {
  const { state: sending, wholeFrom, missingPages } = deepStatusOf(attempt, state)
  return (
    sending === 'sent' &&
    !wholeFrom &&
    !missingPages &&
    !attempt.tally.paused &&
    batches.length === deepLines.filter(({ kind }) => kind === 'trace').length &&
    batches.every(({ line }) => !line.data.unplaced) &&
    blindSpotsOf(attempt, state).every(({ what }) => what === 'server')
  )
}

/** Reads the batches that the line's page recorded around the time of the line. */
export function readBatchesAround(logFile: string, state: State, line: Line): Batch[] {
  const page = state.streams[pageOf(line)]?.deep
  if (!page) return []
  const lines: Line[] = []
  let later = 0
  for (const other of readLines(logFile, page.firstSeq - 1)) {
    if (other.seq > page.lastSeq || later === LATER_BATCHES) break
    if (other.kind !== 'trace' || pageOf(other) !== pageOf(line) || other.worker !== line.worker) continue
    if (other.at > line.at && (other.deepN ?? 0) >= (line.deepN ?? 0)) later++
    lines.push(other)
  }
  return readBatches(logFile, lines.slice(-2 * LATER_BATCHES))
}

/** Caches each attempt's traced files, because a verdict asks about the same attempts many times. */
export function createTraceLookup(
  logFile: string,
  state: State,
): (attempt: Attempt) => TracedFiles | undefined {
  const known = new Map<string, TracedFiles | undefined>()
  return (attempt) => {
    if (!known.has(attempt.id)) known.set(attempt.id, readTracedFiles(logFile, state, attempt))
    return known.get(attempt.id)
  }
}

/** Which functions ran in each file that changed during the session. Returns undefined if the attempt has no trace. */
function readTracedFiles(logFile: string, state: State, attempt: Attempt): TracedFiles | undefined {
  const changes = Object.entries(attempt.code?.changes ?? {}).filter(([, { functions }]) => functions?.length)
  if (!isPersons(attempt) || changes.length === 0) return undefined
  const deepLines = readDeepLines({ logFile }, state, attempt)
  const batches = readBatches(logFile, deepLines)
  if (batches.length === 0) return undefined
  const files = changes.map(([file, { savedAt }]) => [
    file,
    tracedFile(file, savedAt, batches, beginningOf(attempt)),
  ])
  return { isWhole: isTraceWhole(attempt, state, deepLines, batches), files: Object.fromEntries(files) }
}

function tracedFile(path: string, savedAt: number, batches: Batch[], since: number): TracedFile {
  const file: TracedFile = { traced: [], ran: [] }
  const pagesWithIt = new Set<string>()
  for (const { line, body } of batches) {
    const copy = line.at + (line.ms ?? 0) >= savedAt && body.loaded.findLast((one) => one.file === path)
    if (copy) {
      pagesWithIt.add(pageOf(line))
      file.traced = copy.lines
    }
    if (!pagesWithIt.has(pageOf(line))) continue
    for (const { site, count } of body.counts) {
      const { loc, name = '' } = body.sites[site] ?? {}
      if (loc?.file === path) file.ran.push({ line: loc.line, name, count: line.at >= since ? count : 0 })
    }
  }
  return file
}
