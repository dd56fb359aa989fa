import type { Attempt } from './attempt.ts'
import { type Evidence, REASONS, type Reason, type Tally } from './base/attempt-data.ts'
import { streamKey } from './base/envelope.ts'
import { countLost } from './kinds/gap.ts'
import { asStored, type Line, rankOf } from './line.ts'
import { countsFrom } from './start.ts'

const MAX_KEYS = 200
const LANDMARKS_EACH = 3

export function emptyTally(): Tally {
  return {
    events: 0,
    lost: 0,
    paused: false,
    kinds: {},
    probes: {},
    devices: [],
    expectedFreshAt: 0,
    landmarks: {},
    touchSeq: 0,
  }
}

/** The prefix keeps a probe named `constructor` or `__proto__` from colliding with `Object.prototype`. */
function probeKey(name: string): string {
  return `:${name}`
}

export function probeCount(tally: Tally, name: string): number {
  return tally.probes[probeKey(name)] ?? 0
}

function lastFiredAt(tally: Tally, name: string): number {
  return tally.firedAt?.[probeKey(name)] ?? 0
}

function noteFired(tally: Tally, key: string, at: number): void {
  tally.firedAt ??= {}
  tally.firedAt[key] = Math.max(tally.firedAt[key] ?? at, at)
}

/** The expected probes that counted though they fired only as the page loaded, before the person did anything. */
export function startUpProbes(attempt: Attempt): string[] {
  const { tally, expect, loadedFirst, start, beganAt = Infinity } = attempt
  if (!loadedFirst) return []
  return expect.filter((name) => hasFired(attempt, name) && lastFiredAt(tally, name) < (start?.at ?? beganAt))
}

function hasFired(attempt: Attempt, name: string): boolean {
  const { tally } = attempt
  return probeCount(tally, name) > 0 && lastFiredAt(tally, name) >= countsFrom(attempt, name)
}

function landmarkKey(line: Line): string | undefined {
  const rank = rankOf(line)
  return typeof rank === 'object' ? `${rank.group} ${rank.subject}` : undefined
}

/** Caches each record's key count. Calling `Object.keys` for every line would cost more than the rest of the fold. */
const keyCounts = new WeakMap<object, number>()

function hasRoomFor(record: Record<string, unknown>, key: string): boolean {
  if (key in record) return true
  const count = keyCounts.get(record) ?? Object.keys(record).length
  keyCounts.set(record, Math.min(count + 1, MAX_KEYS))
  return count < MAX_KEYS
}

export function addStream(tally: Tally, { device, stream }: Line): void {
  if (!stream) return
  const key = streamKey(device, stream)
  tally.streams ??= []
  if (tally.streams.length < MAX_KEYS && !tally.streams.includes(key)) tally.streams.push(key)
}

export function addToTally(
  tally: Tally,
  line: Line,
  watched: Pick<Attempt, 'expect' | 'expectAbsent'>,
  freshAt = 0,
): void {
  const { name, device } = line
  const { kind } = asStored(line)
  if (kind === 'gap') tally.lost += line.kind === 'gap' ? countLost(line.data) : 1
  else {
    tally.events++
    tally.kinds[kind] = (tally.kinds[kind] ?? 0) + 1
  }
  if (device && !tally.devices.includes(device)) tally.devices.push(device)
  // A page that only opened or closed, as at the checkpoint's own reload, did not take part.
  if (kind !== 'lifecycle') addStream(tally, line)
  if (kind === 'lifecycle' && (name === 'paused' || name === 'resumed')) tally.paused = true

  const isExpected = kind === 'probe' && watched.expect.includes(name)
  const isWatched = isExpected || (kind === 'probe' && watched.expectAbsent.includes(name))
  if (isExpected) tally.expectedFreshAt = Math.max(tally.expectedFreshAt, freshAt)
  if (isExpected) noteFired(tally, probeKey(name), line.at)
  if (kind === 'probe' && (hasRoomFor(tally.probes, probeKey(name)) || isWatched)) {
    tally.probes[probeKey(name)] = probeCount(tally, name) + 1
  }
  if (kind === 'network' && name === 'document') tally.loadedDocument = true
  if (kind === 'touch') tally.touchSeq = line.seq
  if (kind === 'touch' && device && tally.devices[0] !== device)
    tally.devices = [device, ...tally.devices.filter((other) => other !== device)]
  const key = landmarkKey(line)
  if (key && (hasRoomFor(tally.landmarks, key) || isWatched)) {
    tally.landmarks[key] ??= []
    if (tally.landmarks[key].length < LANDMARKS_EACH * 2) tally.landmarks[key].push(tally.touchSeq, line.seq)
  }
}

/** Adds a server process's tally, which has no devices, pauses or touches. */
export function mergeTally(tally: Tally, other: Tally): void {
  tally.events += other.events
  tally.lost += other.lost
  for (const part of ['kinds', 'probes'] as const) {
    for (const [key, count] of Object.entries(other[part])) tally[part][key] = (tally[part][key] ?? 0) + count
  }
  for (const [key, at] of Object.entries(other.firedAt ?? {})) noteFired(tally, key, at)
  for (const [key, seqs] of Object.entries(other.landmarks)) tally.landmarks[key] ??= seqs
}

/** `more` holds the reasons that the lines themselves cannot show. */
export function evidenceOf(attempt: Attempt, more: Reason[] = []): Evidence {
  const { tally, expect, expectAbsent, stranded } = attempt
  const found: Record<Reason, boolean> = {
    gap: tally.lost > 0,
    paused: tally.paused,
    not_flushed: false,
    address_changed: !!stranded,
  }
  const reasons = REASONS.filter((reason) => found[reason] || more.includes(reason))
  return {
    complete: reasons.length === 0,
    reasons,
    events: tally.events,
    lost: tally.lost,
    missing: expect.filter((name) => !hasFired(attempt, name)),
    unexpected: expectAbsent.filter((name) => probeCount(tally, name) > 0),
  }
}
