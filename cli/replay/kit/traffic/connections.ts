/** Plays the server's side of WebSockets and event streams, for `probes/replay/traffic/connections.ts`. */
import type { Asked, Call, Connection, Delivery, Traffic } from '../../../../probes/core/replay/traffic.ts'
import type { Pace } from '../base/pace.ts'
import { type Likeness, type Matcher, withCallId } from './match.ts'
import { TURN_MS, waitUntil } from './order.ts'
import { closestTwin, openingOf } from './twins.ts'

type Event = Connection['events'][number]

/** A connection that the app opened during the replay. */
interface OpenConnection {
  hear(text: string | undefined): void
  /** Resolves to the next events, once their turn has come. */
  next(): Promise<Delivery[]>
  close(): void
}

/** Until the app sends on it, a connection may turn out to be playing its twin's recording. */
interface Switchable extends OpenConnection {
  recorded(): Connection
  switchTo(twin: Connection): void
}

export interface Switchboard {
  answer(call: Exclude<Call, { do: 'beacon' }>): Promise<Delivery[]>
}

interface Parts {
  traffic: Traffic
  pace: Pace
  matcher: Matcher
  onUnsent(asked: Asked): void
}

const REFUSED: Delivery[] = [{ is: 'error' }, { is: 'close', code: 1006, reason: '', wasClean: false }]
/** Messages this close together are delivered in one batch, so that the replay keeps up with a busy socket. */
const BURST_MS = 10
/** How long to wait for the app to send a message that the phone sent. After a fix, the app may never send it. */
const LATE_SEND_MS = 1000

/** `openedAt` is when the app connected. `position` is the first event to play. */
function playConnection(
  connection: Connection,
  { traffic, pace, matcher, onUnsent }: Parts,
  openedAt: number,
  position: number,
): OpenConnection {
  const { server, path, events } = connection
  const sending = (body: string | undefined): Asked => ({ method: 'SEND', server, path, body })
  const sends = events.flatMap((event) =>
    event.is === 'send' ? { event, asked: { ...sending(event.text), at: event.at } } : [],
  )
  const heard = new Map<Event, Likeness>()
  let lag = openedAt - connection.at
  let endTurn = (): void => {}
  let isClosed = false

  async function awaitTurn(event: Event): Promise<void> {
    const turn = pace.takeTurn(event.at)
    endTurn = turn.done
    const isSend = event.is === 'send'
    if (!traffic.isTimed && !isSend) return
    const isMoot = (): boolean => isClosed || heard.has(event)
    await waitUntil(pace, isMoot, event.at + lag - pace.elapsed())
    if (!isMoot()) await turn.ready(TURN_MS)
    if (!isSend) return
    await waitUntil(pace, isMoot, LATE_SEND_MS)
    if (heard.has(event)) lag = pace.elapsed() - event.at
  }

  function burstFrom(first: Event): Event[] {
    const rival = traffic.exchanges.find(({ endAt }) => endAt > first.at && endAt < first.at + BURST_MS)
    const until = rival?.endAt ?? first.at + BURST_MS
    const start = position - 1
    while (events[position]?.is === 'message' && (events[position] as Event).at < until) position++
    return events.slice(start, position)
  }

  function withLiveValues(event: Event): Delivery {
    if (event.is !== 'message') return event
    const body = matcher.withLiveValues(event.body)
    const answers = [...heard.values()].map((likeness) => withCallId(body, likeness))
    return { ...event, body: answers.find((answer) => answer !== body) ?? body }
  }

  return {
    hear(text) {
      const asked = sending(text)
      const alike = sends.flatMap(({ event, asked: recorded }) => {
        const likeness = matcher.compare(recorded, asked)
        return likeness ? { event, likeness } : []
      })
      const unheard = alike.filter(({ event }) => !heard.has(event))
      const [closest] = unheard.sort((a, b) => a.likeness.distance - b.likeness.distance)
      // An extra copy of a message that the phone also sent is assumed to be a heartbeat, and is not reported.
      if (alike.length === 0) onUnsent(asked)
      if (!closest) return
      heard.set(closest.event, closest.likeness)
      matcher.adopt(closest.likeness)
    },
    async next() {
      endTurn()
      for (let event = events[position++]; event && !isClosed; event = events[position++]) {
        await awaitTurn(event)
        if (event.is !== 'send' && !isClosed) {
          // A page that has closed never asks for more, so end the turn after a timeout.
          void pace.wait(TURN_MS).then(endTurn)
          return burstFrom(event).map(withLiveValues)
        }
        endTurn()
      }
      return []
    },
    close() {
      isClosed = true
      endTurn()
    },
  }
}

function playSwitchable(first: Connection, parts: Parts): Switchable {
  const openedAt = parts.pace.elapsed()
  let recorded = first
  let playing = playConnection(first, parts, openedAt, 0)
  let delivered = 0
  let interrupt = (): void => {}

  async function next(): Promise<Delivery[]> {
    const asked = playing
    const events = await new Promise<Delivery[]>((resolve, reject) => {
      interrupt = () => resolve([])
      asked.next().then(resolve, reject)
    })
    if (asked !== playing) return next()
    delivered += events.length
    return events
  }

  return {
    next,
    hear: (text) => playing.hear(text),
    close: () => playing.close(),
    recorded: () => recorded,
    switchTo(twin) {
      playing.close()
      recorded = twin
      playing = playConnection(twin, parts, openedAt, Math.min(delivered, openingOf(twin)))
      interrupt()
    },
  }
}

export function createSwitchboard(parts: Parts): Switchboard {
  const { traffic, matcher, onUnsent } = parts
  let unused = new Set(traffic.connections)
  const openById = new Map<string, Switchable>()
  /** The open connections on which the app has sent nothing yet. */
  const silent = new Set<Switchable>()

  function connect({ id, type, url }: Extract<Call, { do: 'connect' }>): Promise<Delivery[]> | Delivery[] {
    const asked = { method: type === 'websocket' ? 'WebSocket' : 'GET', ...matcher.addressOf(url) }
    for (const connection of unused) {
      const likeness = connection.type === type && matcher.compare({ ...asked, ...connection }, asked)
      if (!likeness) continue
      unused.delete(connection)
      matcher.adopt(likeness)
      const open = playSwitchable(connection, parts)
      openById.set(id, open)
      silent.add(open)
      return open.next()
    }
    // Let the event stream make its request, which is then routed like any other.
    if (type === 'eventsource') return [{ is: 'live' }]
    onUnsent(asked)
    return REFUSED
  }

  /** Gives a connection the recording that its first message fits best, in exchange for the one that it has. */
  function identify(open: Switchable, text: string | undefined): void {
    const own = open.recorded()
    const holders = new Map([...silent].map((other) => [other.recorded(), other]))
    const twin = closestTwin(own, [...holders.keys(), ...unused], text, matcher)
    if (twin === own) return
    open.switchTo(twin)
    holders.get(twin)?.switchTo(own)
    if (unused.delete(twin)) unused = new Set([...unused, own].sort((a, b) => a.at - b.at))
  }

  return {
    async answer(call) {
      if (call.do === 'connect') return connect(call)
      const open = openById.get(call.id)
      if (call.do === 'listen') return open?.next() ?? []
      if (open && silent.delete(open) && call.do === 'send') identify(open, call.text)
      if (call.do === 'send') open?.hear(call.text)
      else open?.close()
      return []
    },
  }
}
