import { createHash } from 'node:crypto'
import { statSync } from 'node:fs'
import { setImmediate as giveWay } from 'node:timers/promises'
import * as z from 'zod'
import type { Result } from '../../probes/core/wire.ts'
import { askRelay } from '../control/client.ts'
import { type Pairing, pairing } from '../control/relay-calls.ts'
import { type Attempt, openCheckpoint, requireAttempt } from '../model/attempt.ts'
import type { Film } from '../model/film/film.ts'
import { type Hypothesis, hypothesesOf, noteTexts } from '../model/notes.ts'
import type { State } from '../model/state.ts'
import { resultsOf } from '../model/transitions.ts'
import type { Verdict } from '../model/verdict/verdict.ts'
import { readFilm } from '../store/film.ts'
import { requireSession } from '../store/project.ts'
import { readLine, readLines } from '../store/reader.ts'
import { listRecordings, logSize, type Meta, type Recording } from '../store/recordings.ts'
import { catchUp, loadSnapshot, loadState, type Snapshot } from '../store/snapshot.ts'
import { type Summary, summariseRecording } from '../store/summary.ts'
import { createSearch } from '../text/opened-row.ts'
import { type Row, rowOf } from '../text/row.ts'
import { type Comparison, compareReadings, type Reading, readAgentRun, readAttempt } from './diff.ts'
import { type Caller, callerCall } from './operation.ts'
import { readVerdict } from './read-case.ts'

/** What the viewer's page is told about a recording, besides its rows. */
export interface Overview extends Omit<Summary, 'attempts'> {
  attempts: Omit<Attempt, 'tally' | 'code'>[]
  /** The attempts whose pages have sent a deep record, and so may have a film. */
  deepAttempts: string[]
  checkpoint?: { attempt: string; results: Result[] }
  /** Changes when another recording takes over this id, as an import can. */
  edition: string
  /** `name` is `shortName` plus the browser. Both are unique among the devices. */
  devices: { id: string; name: string; shortName: string }[]
  hypotheses: Hypothesis[]
  rootCause?: string
  /** The notes that are neither a hypothesis nor a root cause. */
  notes: { kind: string; text: string }[]
  verdict: Verdict
  origin?: string
  torn: number
  pairing?: Pairing
}

export interface SideBySide extends Omit<Comparison, 'parting'> {
  /** Each side's rows around the first difference, and the `seq` of its first differing step. */
  columns: { rows: Row[]; leftOut: number; parting?: number }[]
}

export type Run = Pick<Meta, 'id' | 'name' | 'type' | 'createdAt'>

const VERDICT_KEPT_MS = 5000
const PAGE_ROWS = 5000
const COLUMN_ROWS = 200
const SEARCH_BATCH = 2000

/** An import keeps the exported recording's id and date. It never changes afterwards, so its file's stats identify it. */
function editionOf({ meta, logFile }: Recording): string {
  if (!meta.readOnly) return meta.createdAt
  const { size, mtimeMs } = statSync(logFile)
  return `${meta.createdAt} imported ${size} ${mtimeMs}`
}

/** The viewer polls every second, so each recording's state is cached, and only new lines are folded into it. */
export function createStateCache(): (recording: Recording) => State {
  const kept = new Map<string, { edition: string; snapshot: Snapshot }>()
  return (recording) => {
    const edition = editionOf(recording)
    const size = logSize(recording)
    const last = kept.get(recording.folder)
    const isCurrent = last?.edition === edition && last.snapshot.offset <= size
    const snapshot = isCurrent ? last.snapshot : loadSnapshot(recording)
    if (snapshot.offset < size) catchUp(recording, snapshot)
    kept.set(recording.folder, { edition, snapshot })
    return snapshot.state
  }
}

/** Two phones of one model are told apart by the start of their ids, as in `await` and `device list`. */
function devicesOf(state: State): Overview['devices'] {
  const devices = Object.values(state.devices)
  return devices.map(({ id, name, browser }) => {
    const hasTwin = devices.some((other) => other.id !== id && other.name === name)
    const shortName = hasTwin ? `${name} ${id.slice(0, 5)}` : name
    return { id, name: `${shortName}, ${browser}`, shortName }
  })
}

function stateOf(recording: Recording, caller: Caller): State {
  return (caller.stateOf ?? loadState)(recording)
}

let lastVerdict: { key: string; verdict: Promise<Verdict> } | undefined

/** Caches the verdict for a few seconds. The page polls every second, which is too often to run git. */
function recentVerdict(recording: Recording, state: State): Promise<Verdict> {
  const key = `${recording.folder} ${editionOf(recording)} ${state.seq} ${Math.floor(Date.now() / VERDICT_KEPT_MS)}`
  if (lastVerdict?.key !== key) lastVerdict = { key, verdict: readVerdict(recording, state) }
  return lastVerdict.verdict
}

export const overview = callerCall({
  name: 'overview',
  input: z.object({}),
  async run(_input, caller): Promise<Overview> {
    const recording = requireSession(caller)
    const state = stateOf(recording, caller)
    const summary = summariseRecording(recording, () => state)
    const relay =
      summary.status === 'live'
        ? await askRelay(recording, pairing.name, {}).catch(() => undefined)
        : undefined
    const open = summary.readOnly ? undefined : openCheckpoint(state)
    return {
      ...summary,
      attempts: state.attempts.map(({ tally: _tally, code: _code, ...attempt }) => attempt),
      deepAttempts: state.attempts
        .filter(({ tally }) => tally.streams?.some((key) => state.streams[key]?.deep))
        .map(({ id }) => id),
      checkpoint: open && { attempt: open.id, results: resultsOf(open) },
      edition: editionOf(recording),
      devices: devicesOf(state),
      hypotheses: hypothesesOf(state.notes),
      rootCause: noteTexts(state.notes, 'root-cause').at(-1),
      notes: state.notes
        .filter(({ name }) => name !== 'hypothesis' && name !== 'root-cause')
        .map(({ name, data }) => ({ kind: name, text: data.text ?? '' })),
      verdict: await recentVerdict(recording, state),
      origin: state.origin,
      torn: state.torn,
      pairing: relay?.output as Pairing | undefined,
    }
  },
})

export const pageOfRows = callerCall({
  name: 'rows',
  input: z.object({ after: z.number() }),
  run({ after }, caller): { rows: Row[]; more: boolean } {
    const recording = requireSession(caller)
    const { origin } = stateOf(recording, caller)
    const rows: Row[] = []
    for (const line of readLines(recording.logFile, after)) {
      if (rows.length === PAGE_ROWS) return { rows, more: true }
      rows.push(rowOf(line, origin))
    }
    return { rows, more: false }
  },
})

export const lineAt = callerCall({
  name: 'line',
  input: z.object({ seq: z.number() }),
  run: ({ seq }, caller) => readLine(requireSession(caller).logFile, seq),
})

/** `film` is null if there is none. A film is large, so it is left out if the page already has this version. */
export const filmOf = callerCall({
  name: 'film',
  input: z.object({ attempt: z.string(), device: z.string(), have: z.string() }),
  run({ attempt, device, have }, caller): { version: string; film?: Film | null } {
    const recording = requireSession(caller)
    const state = stateOf(recording, caller)
    const film = readFilm(recording, state, requireAttempt(state, attempt), device || undefined) ?? null
    const version = createHash('sha256').update(JSON.stringify(film)).digest('hex').slice(0, 16)
    return version === have ? { version } : { version, film }
  },
})

/** The lines whose details contain the text. It yields to the event loop often, because it may be running inside a relay. */
export const searchPayloads = callerCall({
  name: 'search',
  input: z.object({ text: z.string(), after: z.number() }),
  async run({ text, after }, caller): Promise<{ found: number[]; upTo: number }> {
    const { logFile } = requireSession(caller)
    const matches = createSearch(text)
    const found: number[] = []
    let upTo = after
    for (const line of readLines(logFile, after)) {
      if (matches(line)) found.push(line.seq)
      upTo = line.seq
      if (upTo % SEARCH_BATCH === 0) await giveWay()
      if (caller.signal?.aborted) break
    }
    return { found, upTo }
  },
})

/** Every run and conversation, newest first. No log is read, so there is no need for a limit. */
export function listRuns(): Run[] {
  return listRecordings()
    .map(({ meta: { id, name, type, createdAt } }) => ({ id, name: String(name), type, createdAt }))
    .filter(({ type }) => type !== 'debug')
}

function columnOf(
  { outline, logFile, origin }: Reading,
  parting: number | undefined,
): SideBySide['columns'][number] {
  // Start at the first touch, since only one side may have had to load the page.
  const firstTouch = outline.findIndex(({ kind }) => kind === 'touch')
  const start = Math.max(0, firstTouch, outline.findIndex(({ seq }) => seq === parting) - COLUMN_ROWS / 4)
  const rows = outline
    .slice(start, start + COLUMN_ROWS)
    .flatMap(({ seq }) => readLine(logFile, seq) ?? [])
    .map((line) => rowOf(line, origin))
  return { rows, leftOut: outline.length - rows.length, parting }
}

/** Two attempts of a session, or else two runs. */
export const sideBySide = callerCall({
  name: 'side-by-side',
  input: z.object({ a: z.string(), b: z.string() }),
  async run(names, caller): Promise<SideBySide> {
    const recording = requireSession(caller)
    const read = (name: string): Promise<Reading> =>
      recording.meta.type === 'debug'
        ? readAttempt(recording, name)
        : readAgentRun(requireSession({ ...caller, session: name }))
    const a = await read(names.a)
    const b = await read(names.b)
    const { parting, ...rest } = compareReadings(a, b)
    return { ...rest, columns: [columnOf(a, parting?.a?.seq), columnOf(b, parting?.b?.seq)] }
  },
})
