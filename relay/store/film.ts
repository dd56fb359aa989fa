import { type Attempt, findAttempt } from '../model/attempt.ts'
import { fieldsOf } from '../model/base/json.ts'
import { deepStatusOf } from '../model/deep.ts'
import { addressesIn, fileKey, keysInSheet } from '../model/film/addresses.ts'
import { cutFilm } from '../model/film/cutting.ts'
import type { Film, KeptFile, Shot } from '../model/film/film.ts'
import { gesturesIn, keyboardsIn, lookOf } from '../model/film/overlays.ts'
import type { Line } from '../model/line.ts'
import type { Phone } from '../model/phone.ts'
import { type BodyOf, momentOfAnswer } from '../model/screen.ts'
import type { State } from '../model/state.ts'
import { readBodyOf, readDeepLines } from './deep.ts'
import { readLines } from './reader.ts'
import type { Recording } from './recordings.ts'

/** The film opens this long before the person first acts. */
const LEAD_IN_MS = 500

function keptFileOf(body: unknown): KeptFile | undefined {
  const { type, text, base64 } = fieldsOf(body)
  if (typeof type !== 'string') return undefined
  if (typeof text === 'string') return { type, text }
  return typeof base64 === 'string' ? { type, base64 } : undefined
}

/** A fix may change a file, so use the last version of each that passed through the proxy before `until`. */
function filesOf(shots: Shot[], assets: Line[], until: number, bodyOf: BodyOf): Film['files'] {
  const files = new Map<string, KeptFile | undefined>()
  for (const { url: page, events } of shots) {
    const lines = new Map<string | undefined, Line>()
    for (const line of assets) {
      const key = fileKey(String(fieldsOf(line.data).url), page)
      if (line.at <= until || !lines.has(key)) lines.set(key, line)
    }
    const keys = new Set([...addressesIn(events)].flatMap((address) => fileKey(address, page) ?? []))
    for (const key of keys) {
      const line = lines.get(key)
      if (!line || files.has(key)) continue
      const file = keptFileOf(bodyOf(line))
      files.set(key, file)
      if (file && 'text' in file) for (const named of keysInSheet(file.text, key, page)) keys.add(named)
    }
  }
  return Object.fromEntries([...files].flatMap(([key, file]) => (file ? [[key, file]] : [])))
}

/** A replay has no device, so it is drawn as the phone that it imitates. */
function phoneIn(attempt: Attempt, state: State, device: string | undefined): Phone | undefined {
  if (device === undefined) return findAttempt(state, attempt.again)?.phone
  return attempt.phone?.id === device ? attempt.phone : state.devices[device]
}

/** The film of device `wanted`, or else of the phone that answered. Returns undefined if there is no picture. */
export function readFilm(
  recording: Recording,
  state: State,
  attempt: Attempt,
  wanted?: string,
): Film | undefined {
  const answered = momentOfAnswer(attempt)
  const device = wanted ?? answered.device
  const bodyOf: BodyOf = (line) => readBodyOf(recording, line)
  const deepLines = readDeepLines(recording, state, attempt).filter((line) => line.device === device)
  const pages = new Set(deepLines.filter(({ kind }) => kind === 'film').map(({ stream }) => stream))
  if (pages.size === 0) return undefined

  const assets: Line[] = []
  const others: Line[] = []
  for (const line of readLines(recording.logFile)) {
    // Trust only assets that the relay wrote, which have no stream. A page could send a line of this name too.
    if (line.kind === 'film' && line.name === 'asset' && !line.stream) assets.push(line)
    const isOfPage = line.device === device && pages.has(line.stream) && line.at <= answered.at
    if (isOfPage && (line.kind === 'touch' || line.kind === 'lifecycle')) others.push(line)
  }
  others.sort((a, b) => a.at - b.at)
  const lifecycle = others.filter(({ kind }) => kind === 'lifecycle')
  const { shots, cuts } = cutFilm(deepLines, lifecycle, bodyOf)
  const [first] = cuts
  if (!first) return undefined

  const heardUntil = deepLines.reduce((last, { at, ms = 0 }) => Math.max(last, at + ms), first.at)
  const to = Number.isFinite(answered.at) ? answered.at : heardUntil
  const isArriving = deepStatusOf(attempt, state).state === 'arriving' && heardUntil < to
  const began = attempt.lookback?.since ?? (attempt.beganAt ?? attempt.openedAt) - LEAD_IN_MS
  return {
    attempt: attempt.id,
    device: device ?? '',
    from: Math.min(to, Math.max(first.at, began)),
    to,
    shots,
    cuts: isArriving
      ? [...cuts.filter(({ at }) => at <= heardUntil), { at: heardUntil + 1, hole: 'arriving' }]
      : cuts,
    gestures: gesturesIn(others),
    keyboards: keyboardsIn(lifecycle),
    look: lookOf(phoneIn(attempt, state, device)),
    files: filesOf(shots, assets, Number.isFinite(answered.at) ? to : Infinity, bodyOf),
  }
}
