/** Joins the `film` lines of a phone's pages into one film. */
import { RRWEB_EVENT } from '../../../probes/core/screen-wire.ts'
import { fieldsOf, isObject } from '../base/json.ts'
import type { Line } from '../line.ts'
import type { BodyOf } from '../screen.ts'
import type { Cut, Film, FilmEvent, Hole, Shot } from './film.ts'

const VIEWPORT_RESIZE = 4
/** In CSS pixels. A forged size must not fill the memory of the browser that draws it. */
const SIDE = { least: 50, most: 4000 }

function eventsOf(line: Line, bodyOf: BodyOf): FilmEvent[] | undefined {
  const body = bodyOf(line)
  if (!Array.isArray(body)) return undefined
  return body.map(fieldsOf).flatMap(({ type, timestamp, data }) => {
    const isEvent = typeof type === 'number' && typeof timestamp === 'number' && isObject(data)
    return isEvent ? { type, at: line.at + timestamp, data } : []
  })
}

function addEvents(shot: Shot, events: FilmEvent[]): void {
  const side = (value: unknown): number => Math.min(SIDE.most, Math.max(SIDE.least, Number(value) || 0))
  for (const { type, at: sentAt, data } of events) {
    // Each line's time is converted to the relay's clock separately, which could swap two changes.
    const at = Math.max(sentAt, shot.events.at(-1)?.at ?? sentAt)
    shot.events.push({ type, at, data })
    if (type === RRWEB_EVENT.meta || (type === RRWEB_EVENT.incremental && data.source === VIEWPORT_RESIZE))
      shot.viewports.push({ at, width: side(data.width), height: side(data.height) })
  }
}

/**
 * Returns one page's cuts, and adds its shots to `shots`. Lines are read in the order they were sent, because
 * a `lost` line marks a gap between its neighbours.
 */
function cutPage(lines: Line[], shots: Shot[], bodyOf: BodyOf): Cut[] {
  const cuts: Cut[] = []
  let shot: Shot | undefined
  const cutTo = (hole: Hole, at: number): void => void cuts.push({ at, hole })

  for (const line of lines.toSorted((a, b) => a.seq - b.seq)) {
    if (line.kind === 'deep' && line.name === 'paused') cutTo('paused', line.at)
    else if (line.kind === 'deep' && line.name === 'lost') {
      const lastSeen = shot?.events.at(-1)?.at ?? line.at
      cutTo('lost', lastSeen + 1)
      shot = undefined
    } else if (line.kind !== 'film') continue
    else if (line.name === 'hole') cutTo(line.data.why === 'paused' ? 'paused' : 'busy', line.at)
    else if (line.name === 'snapshot') {
      const events = eventsOf(line, bodyOf) ?? []
      const [meta, full] = events
      const isWhole = meta?.type === RRWEB_EVENT.meta && full?.type === RRWEB_EVENT.fullSnapshot
      shot = isWhole ? { url: String(meta.data.href), events: [], viewports: [] } : undefined
      // Every earlier cut must come before this snapshot, whatever its own timestamp says.
      for (const cut of cuts) cut.at = Math.min(cut.at, line.at)
      if (!shot) cutTo('damaged', line.at)
      else {
        // The page did not change while the snapshot was taken, so both of its events get the line's time.
        addEvents(shot, [
          ...events.slice(0, 2).map((event) => ({ ...event, at: line.at })),
          ...events.slice(2),
        ])
        cuts.push({ at: line.at, shot: shots.push(shot) - 1 })
      }
    } else if (line.name === 'changes' && shot) {
      const events = eventsOf(line, bodyOf)
      if (events) addEvents(shot, events)
      else {
        cutTo('damaged', line.at)
        shot = undefined
      }
    }
  }
  return cuts.sort((a, b) => a.at - b.at)
}

const HIDES = new Set(['hidden', 'pagehide'])
const SHOWS = new Set(['visible', 'restored'])

/** `deepLines` and `lifecycle` must come from one device. At each moment, the film shows the page in the foreground. */
export function cutFilm(deepLines: Line[], lifecycle: Line[], bodyOf: BodyOf): Pick<Film, 'shots' | 'cuts'> {
  const shots: Shot[] = []
  const pages = new Set(deepLines.filter(({ kind }) => kind === 'film').map(({ stream }) => stream))
  const pageCuts = [...pages].flatMap((stream) => {
    const own = deepLines.filter((line) => line.stream === stream)
    return cutPage(own, shots, bodyOf).map((cut) => ({ at: cut.at, stream, cut, name: '' }))
  })
  const turns = lifecycle
    .filter(({ stream, name }) => pages.has(stream) && (HIDES.has(name) || SHOWS.has(name)))
    .map(({ at, stream, name }) => ({ at, stream, cut: undefined, name }))

  const cuts: Cut[] = []
  const latest = new Map<string | undefined, Cut>()
  const hidden = new Set<string | undefined>()
  let front: string | undefined
  for (const { at, stream, cut, name } of [...pageCuts, ...turns].sort((a, b) => a.at - b.at)) {
    if (cut) latest.set(stream, cut)
    if (HIDES.has(name)) hidden.add(stream)
    if (SHOWS.has(name)) hidden.delete(stream)
    if (!hidden.has(stream)) front = stream
    if (stream !== front) continue
    const shown = latest.get(stream)
    if (name === 'pagehide') {
      cuts.push({ at, hole: 'left' })
      front = undefined
    } else if (shown && name !== 'hidden') cuts.push({ ...shown, at })
  }
  return { shots, cuts }
}
