/**
 * Tells apart recorded connections to one address, such as those of two workers, by the first message that each sent.
 * The order of connecting says nothing, since workers start in no fixed order.
 */
import type { Connection } from '../../../../probes/core/replay/traffic.ts'
import type { Matcher } from './match.ts'

/** A recording may not say when a connection ended, so it counts as open until this long after its last event. */
const LINGER_MS = 1000
const UNLIKE = Number.MAX_SAFE_INTEGER

/** How many events come before the app's first message. */
export function openingOf({ events }: Connection): number {
  const index = events.findIndex(({ is }) => is === 'send')
  return index < 0 ? events.length : index
}

function areTwins(a: Connection, b: Connection): boolean {
  const endOf = ({ at, events }: Connection): number => (events.at(-1)?.at ?? at) + LINGER_MS
  const isSameAddress = a.type === b.type && a.server === b.server && a.path === b.path
  return isSameAddress && a.at <= endOf(b) && b.at <= endOf(a)
}

/** Of `own` and its twins among `others`, the one whose first message is most like `text`. A tie goes to `own`. */
export function closestTwin(
  own: Connection,
  others: Connection[],
  text: string | undefined,
  matcher: Matcher,
): Connection {
  function distanceOf(connection: Connection): number {
    const first = connection.events[openingOf(connection)]
    if (first?.is !== 'send') return UNLIKE
    const sent = { method: 'SEND', server: own.server, path: own.path, body: text }
    return matcher.compare({ ...sent, body: first.text, at: first.at }, sent)?.distance ?? UNLIKE
  }
  return others
    .filter((other) => areTwins(own, other))
    .reduce((best, other) => (distanceOf(other) < distanceOf(best) ? other : best), own)
}
