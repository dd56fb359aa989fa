import { type Attempt, findAttempt, isPersons } from './attempt.ts'
import { type Tokens, tokensOf } from './base/agent-calls.ts'
import { streamKey } from './base/envelope.ts'
import { type BlindSpot, foldBlindSpot } from './blind-spots.ts'
import { type DeepStream, foldDeepLine, foldRelease, isDeep } from './deep.ts'
import { isHotUpdate } from './kinds/console.ts'
import type { DeviceDescription } from './kinds/device.ts'
import type { Followed, OutputSource } from './kinds/server.ts'
import type { TrackedPath } from './kinds/tracked.ts'
import { asStored, errorSignature, isEvidence, type Line, type LineOf } from './line.ts'
import { foldLogPoint, type KnownLogPoint } from './log-points.ts'
import type { Note } from './notes.ts'
import { answeringPhone } from './phone.ts'
import { isAnsweredByApp, isServersWork, noteOtherServer } from './request-servers.ts'
import { adoptServers, foldServerLine } from './servers.ts'
import { foldBeginning, foldStart } from './start.ts'
import { addStream, addToTally, emptyTally } from './tally.ts'

/** Raise this when the fold changes, so that indexes made by the old fold are not used. */
export const STATE_VERSION = 13

export interface Device extends DeviceDescription {
  id: string
  joinedSeq: number
  paused?: boolean
  /** The line that last paused or resumed the device. */
  pauseSeq?: number
  url?: string
}

export interface Stream {
  device?: string
  /** The highest event number that is stored or counted as lost. */
  n: number
  lastAt: number
  /** When the page was loaded or last hot-updated. */
  freshAt: number
  hotUpdatedAt?: number
  touchedAt?: number
  /** For a launch of a mini program: the device's build stamp when the launch was first seen. */
  stamp?: number
  /** When the page began its last request that a server on this computer may have answered. */
  requestedAt?: number
  away?: 'hidden' | 'gone'
  /** The stream is neither a frame nor a worker. */
  isTopPage?: boolean
  blind?: BlindSpot[]
  deep?: DeepStream
}

/** Everything that is known of a recording. It is folded from the lines alone, and is plain JSON. */
export interface State {
  seq: number
  writtenAt: number
  /** How many lines are not JSON, or lack a field that their kind needs. */
  torn: number
  /** The `seq` of the line just before the latest torn, damaged or missing line. */
  damagedAfter?: number
  /** The number of lines of each kind. */
  counts: Record<string, number>
  attempts: Attempt[]
  devices: Record<string, Device>
  streams: Record<string, Stream>
  notes: Note[]
  tracked: TrackedPath[]
  logPoints?: KnownLogPoint[]
  /** The `seq` at which each error was first seen outside any attempt, keyed by the error's signature. */
  backgroundErrors: Record<string, number>
  /** The latest `session` line's name. */
  session?: string
  origin?: string
  /** The dev server's origin, as of the latest start. */
  target?: string
  /** A browser has been through the pairing page. */
  paired?: boolean
  /** At least part of the recording was made with `--no-mask`. */
  unmasked?: boolean
  /** As of the latest start, no deep record is kept. */
  light?: boolean
  /** Where the server's output comes from. */
  followed?: Partial<Record<OutputSource, Followed>>
  /** The status of an agent's latest run. */
  run?: 'running' | 'ok' | 'error'
  tokens?: Tokens
}

const MAX_BACKGROUND_ERRORS = 200

export function emptyState(): State {
  return {
    seq: 0,
    writtenAt: 0,
    torn: 0,
    counts: {},
    attempts: [],
    devices: {},
    streams: {},
    notes: [],
    tracked: [],
    backgroundErrors: {},
  }
}

export function followedSources({ followed = {} }: State): OutputSource[] {
  return Object.values(followed).flatMap(({ source, ending }) => (ending ? [] : source))
}

export function foldDamage(state: State): void {
  state.torn++
  state.damagedAfter = state.seq
}

export function foldLine(state: State, line: Line): void {
  if (line.kind === 'damaged') foldDamage(state)
  else if (line.seq > state.seq + 1) state.damagedAfter = state.seq
  state.seq = Math.max(state.seq, line.seq)
  state.writtenAt = Math.max(state.writtenAt, timeOf(line.ts))
  const { kind } = asStored(line)
  state.counts[kind] = (Object.hasOwn(state.counts, kind) ? (state.counts[kind] ?? 0) : 0) + 1
  const stream = line.stream === undefined ? undefined : foldStream(state, line, line.stream)
  // The deep record may arrive long after the answer, so it is left out of an attempt's counts.
  if (stream && isDeep(line)) foldDeepLine(state, line, stream)
  else if (isEvidence(line)) foldEvidence(state, line, stream)
  else if (stream && line.kind === 'blind') foldBlindSpot(stream, line, state.origin)
  else if (line.kind === 'attempt') foldAttempt(state, line)
  else if (line.kind === 'device') foldDevice(state, line)
  else if (line.kind === 'note')
    state.notes.push({ name: line.name, hypothesis: line.hypothesis, data: line.data })
  else if (line.kind === 'session') foldSession(state, line)
  else if (line.kind === 'server') state.followed = { ...state.followed, [line.data.source]: line.data }
  else if (line.kind === 'tunnel') foldTunnel(state, line)
  else if (line.kind === 'run') foldRun(state, line)
  else if (line.kind === 'llm') foldTokens(state, line)
  else if (line.kind === 'logpoint') foldLogPoint(state, line)
  else if (line.kind === 'tracked') state.tracked.push(line.data)
}

let lastTime = { ts: '', ms: 0 }

/** The lines of a batch share a timestamp. Parsing it again for each line would take most of the fold's time. */
function timeOf(ts: string): number {
  if (ts !== lastTime.ts) lastTime = { ts, ms: Date.parse(ts) || 0 }
  return lastTime.ms
}

function foldStream(state: State, line: Line, id: string): Stream {
  const { device, kind, name, at } = line
  const key = streamKey(device, id)
  const owner = device === undefined ? undefined : state.devices[device]
  state.streams[key] ??= { device, n: 0, lastAt: at, freshAt: at }
  const stream = state.streams[key]
  const stamp = state.devices[device ?? '']?.info.stamp
  if (typeof stamp === 'number') stream.stamp ??= stamp
  stream.n = Math.max(stream.n, line.n ?? 0)
  if (isDeep(line)) return stream
  stream.lastAt = Math.max(stream.lastAt, at)
  if (line.kind === 'navigation' && name === 'load') stream.isTopPage = !line.data.frame

  if (kind === 'lifecycle') {
    if (name === 'pagehide') stream.away = 'gone'
    else if (name === 'hidden') stream.away ??= 'hidden'
    else if (name === 'visible' || name === 'restored') stream.away = undefined
    else if (owner && (name === 'paused' || name === 'resumed'))
      Object.assign(owner, { paused: name === 'paused', pauseSeq: line.seq })
  } else if (line.kind === 'navigation' && owner) owner.url = (line.data.url ?? '').slice(0, 300)
  else if (line.kind === 'console' && isHotUpdate(line))
    Object.assign(stream, { freshAt: at, hotUpdatedAt: at })
  else if (kind === 'touch' || kind === 'input') stream.touchedAt = at
  else if (line.kind === 'network' && owner && isAnsweredByApp(line, owner))
    stream.requestedAt = Math.max(stream.requestedAt ?? 0, at)
  return stream
}

function foldEvidence(state: State, line: Line, stream: Stream | undefined): void {
  if (line.attempt) {
    const attempt = findAttempt(state, line.attempt)
    // A late line is stored, but does not change a closed attempt.
    if (attempt?.state !== 'pending') return
    addToTally(attempt.tally, line, attempt, line.device ? stream?.freshAt : 0)
    if (line.kind === 'network') {
      const device = state.devices[line.device ?? '']
      if (isServersWork(line, device)) attempt.tally.calledServer = true
      noteOtherServer(attempt.tally, line, device)
    }
    if (isPersons(attempt)) foldBeginning(attempt, line)
    else foldServerLine(state, attempt, line)
    return
  }
  const signature = errorSignature(line)
  if (signature && Object.keys(state.backgroundErrors).length < MAX_BACKGROUND_ERRORS)
    state.backgroundErrors[signature] ??= line.seq
}

function foldAttempt(state: State, line: LineOf<'attempt'>): void {
  const { name, data, attempt: id, seq, at, device } = line
  if (name === 'opened' && id) {
    const tally = structuredClone(data.lookback?.tally ?? emptyTally())
    const { light } = state
    const hasServerOutput = followedSources(state).length > 0
    const opened = { id, openedSeq: seq, openedAt: at, tally, light, hasServerOutput }
    state.attempts.push({ ...data, ...opened, state: 'pending' })
    return
  }
  const attempt = findAttempt(state, id)
  if (attempt && name === 'code') attempt.code = data
  if (attempt && name === 'withdrawn') attempt.withdrawn = data.reason
  if (attempt?.state !== 'pending') return
  if (name === 'answered' && !attempt.answer) adoptServers(attempt, state)
  if (device && (name === 'started' || name === 'answered')) {
    addStream(attempt.tally, line)
    foldRelease(state, attempt, device)
  }
  if (name === 'closed') attempt.phone = answeringPhone(attempt, state)
  if (name === 'seen') attempt.seen = true
  else if (name === 'started') foldStart(attempt, { seq, at })
  else if (name === 'answered') attempt.answer ??= { ...data, at, device }
  else if (name === 'cancelled')
    Object.assign(attempt, { state: 'cancelled', cancelledAt: at, closedSeq: seq })
  else if (name === 'closed')
    Object.assign(attempt, {
      state: 'answered',
      closedSeq: seq,
      evidence: data.evidence,
      proxy: data.proxy,
      loaded: data.loaded,
      blockedMs: data.blockedMs,
    })
}

function foldDevice(state: State, { name, device: id, data, seq }: LineOf<'device'>): void {
  if (name === 'paired') state.paired = true
  else if (id) state.devices[id] = { joinedSeq: seq, ...state.devices[id], ...data, id }
}

function foldSession(state: State, { name, data }: LineOf<'session'>): void {
  state.session = name
  if (name === 'started') state.light = data?.light
  if (name === 'stopped' || name === 'idle') state.followed = undefined
  if (data?.mask === false) state.unmasked = true
  if (data?.target !== undefined) state.target = data.target
}

function foldRun(state: State, { name, data }: LineOf<'run'>): void {
  const { status, reason, mask } = data
  if (mask === false) state.unmasked = true
  if (name === 'started' || name === 'resumed') state.run = 'running'
  else if (name !== 'entered' && name !== 'left')
    state.run = status === 'error' || reason === 'error' ? 'error' : 'ok'
}

function foldTokens(state: State, { data }: LineOf<'llm'>): void {
  const used = tokensOf(data.usage)
  if (!used) return
  state.tokens ??= { input: 0, output: 0, total: 0 }
  for (const part of ['input', 'output', 'total'] as const) state.tokens[part] += used[part]
  if (used.cached) state.tokens.cached = (state.tokens.cached ?? 0) + used.cached
}

function foldTunnel(state: State, { data }: LineOf<'tunnel'>): void {
  const { origin, changed } = data
  if (origin !== undefined) state.origin = origin
  if (!changed) return
  // To a browser the new address is a new site: the old pages will never be heard from again.
  const pages = Object.values(state.streams).filter((stream) => stream.device && stream.away !== 'gone')
  for (const page of pages) page.away = 'gone'
  for (const attempt of state.attempts) {
    if (attempt.state === 'pending' && isPersons(attempt) && pages.length > 0) attempt.stranded = true
  }
}
