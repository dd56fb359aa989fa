/**
 * The responses that the phone got, in the form in which a replay serves them.
 * docs/replay-requests.md states the rules.
 */
import type { Address, Connection, Exchange, Traffic } from '../../../../probes/core/replay/traffic.ts'
import { clip, listed } from '../../../plain.ts'
import { lastingPath } from '../../base/addresses.ts'
import type { Need } from '../../base/replay-data.ts'
import { isToolChatter } from '../../kinds/network.ts'
import type { ReplaySource, Restored } from '../base/source.ts'
import { findBodies, MASKED, type NetworkLine } from './bodies.ts'
import { connectionsOf, exchangeOf } from './lines.ts'

const MAX_LINES = 50_000
/** Breaks the tie between responses that ended in the same millisecond. */
const TIE_MS = 0.001
/** A request that the app aborts within this time may never leave the page. */
const FALSE_START_MS = 50
/** Identifies webpack's socket by its first message, because many apps also use the path /ws. */
const WEBPACK_GREETING = /^\{"type":"(?:hot|liveReload)"\}$/

function nameOf({ method, server, path }: Address & { method?: string }): string {
  return clip(`${method ? `${method} ` : ''}${server}${lastingPath(path)}`, 120)
}

function isWebpacks({ server, events }: Connection): boolean {
  const first = events.find((event) => event.is === 'message')
  return server === '' && !!first && 'text' in first.body && WEBPACK_GREETING.test(first.body.text)
}

function isFalseStart(exchange: Exchange, all: Exchange[]): boolean {
  const { reply, at, endAt, method, path, body } = exchange
  if (reply.is !== 'abandoned' || endAt - at > FALSE_START_MS) return false
  return all.some(
    (one) => one.reply.is !== 'abandoned' && one.method === method && one.path === path && one.body === body,
  )
}

function caveatsOn(
  { exchanges, connections }: Traffic,
  incomplete: Set<Connection>,
  cut: Address[],
): string[] {
  const holdsMask = (part: object): boolean => 'body' in part && MASKED.test(JSON.stringify(part.body))
  const masked = [
    ...exchanges.filter(({ reply }) => holdsMask(reply)),
    ...connections.filter(({ events }) => events.some(holdsMask)),
  ]
  const told = (some: Address[], sentence: (names: string) => string): string[] =>
    some.length > 0 ? [sentence(listed([...new Set(some.map(nameOf))], 3))] : []
  return [
    ...told(cut, (names) => `The recording lacks the whole answer to ${names}. --live asks the real server.`),
    ...told(
      [...incomplete],
      (names) => `Messages from ${names} are not whole, and were left out. --live connects.`,
    ),
    ...told(
      masked,
      (names) =>
        `The app got masks for the secrets from ${names}. If the app needs the real values, add --live.`,
    ),
  ]
}

export function trafficOf(source: ReplaySource): Restored<Traffic> {
  const phoneOrigin = URL.canParse(source.origin) ? source.origin : ''
  const checked = { ...source, origin: phoneOrigin }
  const bodies = findBodies(source.lines, source.bodyOf)
  const lines = source.lines
    .filter((line): line is NetworkLine => line.kind === 'network' && !isToolChatter(line.data))
    // A replay runs no service worker, and the page's own line holds the response that the page got.
    .filter(({ worker }) => !worker?.startsWith('service worker'))
    .slice(0, MAX_LINES)

  const cut: Exchange[] = []
  const all = lines
    .toSorted((a, b) => a.seq - b.seq)
    .flatMap((line) => {
      const exchange = line.data.event ? undefined : exchangeOf(line, checked, bodies)
      const sort = exchange?.reply.is
      if (exchange && (sort === 'cut' || (sort === 'open' && line.data.streaming))) cut.push(exchange)
      return exchange ? { exchange, id: Number(line.data.id) || 0 } : []
    })
  // Lines are written when requests end, so their order breaks ties in `endAt`. Ids are assigned when requests begin.
  for (const [index, { exchange }] of all.entries()) exchange.endAt += (index * TIE_MS) / all.length
  const asked = all
    .sort((a, b) => a.exchange.at - b.exchange.at || a.id - b.id)
    .map(({ exchange }) => exchange)
  const { connections, incomplete } = connectionsOf(lines, checked, bodies)
  const part: Traffic = {
    phoneOrigin,
    exchanges: asked.filter((exchange) => !isFalseStart(exchange, asked)),
    connections: connections.filter((connection) => !isWebpacks(connection)),
    toolSockets: [...new Set(connections.filter(isWebpacks).map(({ path }) => path.replace(/\?.*/s, '')))],
    isTimed: true,
  }
  return { part, caveats: caveatsOn(part, incomplete, cut) }
}

/** Whether the dev server could safely answer this request instead of the recording. */
function canGoLive({ method, server, reply }: Exchange): boolean {
  return method === 'GET' && server === '' && !['live', 'cut', 'open'].includes(reply.is)
}

/**
 * Keeps only the timing, for a run against the real server.
 * A response that may never end, such as a stream, cannot be delayed.
 */
export function timingOf(traffic: Traffic): Traffic {
  const exchanges = traffic.exchanges
    .filter(({ reply }) => reply.is === 'whole' && !/event-stream/.test(reply.headers['content-type'] ?? ''))
    .map((exchange): Exchange => ({ ...exchange, reply: { is: 'live' } }))
  return { ...traffic, exchanges, connections: [], isLive: true }
}

export function trafficDifferences({ exchanges, connections }: Traffic): Need[] {
  const keys = new Set(exchanges.filter(canGoLive).map(nameOf))
  const network = exchanges.length + connections.length > 0 ? [{ what: 'network' }] : []
  return [...network, ...[...keys].map((key) => ({ what: 'responses', key }))]
}

export function trafficWithout(traffic: Traffic, removed: Need[]): Traffic {
  const keys = new Set(removed.flatMap(({ what, key }) => (what === 'responses' ? key : [])))
  function live(exchange: Exchange): Exchange {
    // The response keeps its place in the order, so that a race is blamed on `network` alone. A hung request had no place.
    const endAt = exchange.reply.is === 'hung' ? exchange.at : exchange.endAt
    return { ...exchange, endAt, reply: { is: 'live' } }
  }
  return {
    ...traffic,
    exchanges: traffic.exchanges.map((one) => (canGoLive(one) && keys.has(nameOf(one)) ? live(one) : one)),
    isTimed: traffic.isTimed && !removed.some(({ what }) => what === 'network'),
  }
}
