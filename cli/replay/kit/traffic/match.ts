/** Whether a request in the replay is the same as one of the phone's, despite new ids, timestamps and tokens. */
import { LOOPBACK } from '../../../../probes/core/loopback.ts'
import type { Address, Asked, Body, Traffic } from '../../../../probes/core/replay/traffic.ts'

export interface Likeness {
  /** How many values differ in a way that does not matter. */
  distance: number
  /** The body has gained or lost a field, as a fix may have it do. */
  isReshaped: boolean
  /** The recorded value and the live value of each field that changed. */
  changes: Map<string, [recorded: string, live: string]>
}

export interface Matcher {
  addressOf(url: string): Address
  /** Returns undefined if they are different requests. `at` is when the phone sent its request. */
  compare(recorded: Asked & { at: number }, live: Asked): Likeness | undefined
  /** Makes later responses use this match's live values in place of the recorded ones. */
  adopt(likeness: Likeness): void
  withLiveValues(body: Body): Body
}

type Fields = Map<string, string>

const MASK = /\[masked \d+ #\w+\]|••••/
const UUID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/i
const VOLATILE_NAME =
  /[?.](?:_|_t|ts|cb|timestamp|nonce|rand(?:om)?|cache_?bust\w*|sig(?:nature)?|(?:request|trace|correlation)[_-]?id|idempotency[_-]?key|\w*(?:csrf|xsrf)\w*)$/i
/** A shorter value could occur in a response by chance. */
const SHORTEST_ECHO = 6
const MAX_DEPTH = 30

export function nameOf({ method, server, path }: Asked): string {
  return `${method} ${server.startsWith(':') ? 'localhost' : ''}${server}${path.replace(/\?.*/s, '')}`
}

function parsed(text = ''): unknown {
  try {
    // A socket's protocol may put a number first.
    return JSON.parse(text.replace(/^\d+(?=[[{])/, ''))
  } catch {
    return undefined
  }
}

/** Whether a request has no side effects, so that it may be sent or answered again. */
export function isSafe({ method, path, body }: Asked): boolean {
  if (['GET', 'HEAD', 'OPTIONS'].includes(method)) return true
  if (method !== 'POST' || !/graphql|\bgql\b/i.test(path)) return false
  const { query } = (parsed(body) ?? {}) as { query?: unknown }
  return (
    typeof query === 'string' && /^\s*(?:query\b|fragment\b|\{)/.test(query) && !/\bmutation\b/.test(query)
  )
}

function decoded(text: string): string {
  try {
    return decodeURIComponent(text)
  } catch {
    return text
  }
}

function fieldsOf({ path, body }: Asked): Fields {
  const fields: Fields = new Map()
  function add(name: string, value: unknown, depth = 0): void {
    const inner = typeof value === 'string' && /^[[{]/.test(value) ? (parsed(value) ?? value) : value
    if (typeof inner === 'object' && inner !== null && depth < MAX_DEPTH) {
      if (Array.isArray(inner)) fields.set(`${name}.length`, String(inner.length))
      for (const [key, item] of Object.entries(inner)) add(`${name}.${key}`, item, depth + 1)
    } else fields.set(name, fields.has(name) ? `${fields.get(name)},${inner}` : String(inner))
  }
  const [pathname = '', query] = path.split(/\?(.*)/s)
  for (const [index, part] of pathname.split('/').entries()) add(`/${index}`, decoded(part))
  for (const [key, value] of new URLSearchParams(query)) add(`?${key}`, value)
  // Socket.IO's cache-busting parameter, which has no fixed format.
  if (fields.has('?EIO')) fields.delete('?t')
  if (body && /^[\w%.[\]-]+=/.test(body))
    for (const [key, value] of new URLSearchParams(body)) add(`body.${key}`, value)
  else if (body) add('body', parsed(body) ?? body)
  return fields
}

/** A round time, such as the start of a day, is real data. Any other time is assumed to come from the clock. */
function isClockReading(value: string): boolean {
  if (/^[12]\d{9}$/.test(value)) return Number(value) % 900 !== 0
  const isTime = /^[12]\d{12}$/.test(value) || /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d/.test(value)
  const inQuarterHour = (Number(value) || Date.parse(value)) % 900_000
  return isTime && inQuarterHour > 0 && inQuarterHour !== 899_999
}

function looksRandom(value: string): boolean {
  if (UUID.test(value) || /^0\.\d{10,}$|^[\da-f]{16,}$|^[a-z_-]+[12]\d{12}$/i.test(value)) return true
  // A name such as "iphone15pro" switches between letters and digits less often than a random id does.
  const changes = value.match(/[a-z](?=\d)|\d(?=[a-z])/gi)?.length ?? 0
  const humps = value.match(/[a-z][A-Z]/g)?.length ?? 0
  return /^[\w.-]{8,}$/.test(value) && changes + humps >= 3
}

function fitsMask(recorded: string, live: string): boolean {
  const parts = recorded.split(MASK)
  return parts.length > 1 && live.startsWith(parts[0] ?? '') && live.endsWith(parts.at(-1) ?? '')
}

/** Whether `all` has every body field of `some`. A body that has both gained and lost fields is a different request. */
function isWithin(some: Fields, all: Fields): boolean {
  return [...some.keys()].every((name) => all.has(name) || !name.startsWith('body'))
}

export function createMatcher({ phoneOrigin, exchanges, connections }: Traffic, origin: string): Matcher {
  const own = new URL(origin)
  const renames = new Map(phoneOrigin ? [[phoneOrigin, origin]] : [])
  const known = new WeakMap<Asked, Fields>()
  const firstTold = new Map<string, number>()
  const told = [
    ...exchanges.map(({ endAt, reply }) => ({ at: endAt, body: 'body' in reply && reply.body })),
    ...connections.flatMap(({ events }) =>
      events.map((one) => ({ at: one.at, body: 'body' in one && one.body })),
    ),
  ].sort((a, b) => a.at - b.at)

  function fieldsFor(asked: Asked): Fields {
    const fields = known.get(asked) ?? fieldsOf(asked)
    known.set(asked, fields)
    return fields
  }

  /** When a server first sent this value. An id from a server identifies something, so it must match exactly. */
  function toldAt(value: string): number {
    const holdsIt = ({ body }: (typeof told)[number]) => body && 'text' in body && body.text.includes(value)
    if (!firstTold.has(value)) firstTold.set(value, told.find(holdsIt)?.at ?? Infinity)
    return firstTold.get(value) as number
  }

  function renamed(text: string): string {
    let result = text
    for (const [recorded, live] of renames) result = result.replaceAll(recorded, () => live)
    return result
  }

  function isVolatile(name: string, recorded: string, live: string, at: number): boolean {
    if (VOLATILE_NAME.test(name) || fitsMask(recorded, live)) return true
    const isSameSort = [isClockReading, looksRandom].some((isSort) => isSort(recorded) && isSort(live))
    return isSameSort && toldAt(recorded) > at && toldAt(live) === Infinity
  }

  function serverOf({ server }: Address): string {
    return server === `:${own.port}` ? '' : server
  }

  return {
    addressOf(url) {
      const { host, hostname, port, protocol, pathname, search } = new URL(url)
      const path = pathname + search
      if (host === own.host) return { server: '', path }
      if (hostname !== own.hostname && !LOOPBACK.test(hostname)) return { server: host, path }
      return { server: `:${port || (/^(?:http|ws)s:/.test(protocol) ? 443 : 80)}`, path }
    },
    compare(recorded, live) {
      if (recorded.method !== live.method || serverOf(recorded) !== serverOf(live)) return undefined
      const [before, now] = [fieldsFor(recorded), fieldsFor(live)]
      const likeness: Likeness = { distance: 0, isReshaped: false, changes: new Map() }
      for (const name of new Set([...before.keys(), ...now.keys()])) {
        const [was, is] = [before.get(name), now.get(name)]
        if (was === is || (was !== undefined && renamed(was) === is)) continue
        likeness.distance++
        if (was === undefined || is === undefined) {
          if (name.startsWith('body')) likeness.isReshaped = true
          else if (!VOLATILE_NAME.test(name) && !isClockReading(was ?? is ?? '')) return undefined
        } else if (isVolatile(name, was, is, recorded.at) || (name === 'body.id' && now.has('body.jsonrpc')))
          likeness.changes.set(name, [was, is])
        else if (name === 'body.query' && now.get('body.operationName')?.match(/^(?!null$)\w+$/))
          likeness.isReshaped = true
        else return undefined
      }
      return likeness.isReshaped && !isWithin(before, now) && !isWithin(now, before) ? undefined : likeness
    },
    adopt({ changes }) {
      for (const [recorded, live] of changes.values()) {
        const isEchoed = recorded.length >= SHORTEST_ECHO && toldAt(recorded) < Infinity
        // Substitute only simple values, since others might need escaping in the response.
        if (isEchoed && /^[\w.:+-]+$/.test(live)) renames.set(recorded, live)
      }
    },
    withLiveValues: (body) => ('text' in body ? { text: renamed(body.text) } : body),
  }
}

/** Rewrites the id in a JSON-RPC response. That id is too short for the usual search and replace. */
export function withCallId(body: Body, { changes }: Likeness): Body {
  const [recorded, live = ''] = changes.get('body.id') ?? []
  const answer =
    recorded !== undefined && 'text' in body && (parsed(body.text) as { id?: unknown } | undefined)
  if (!answer || String(answer.id) !== recorded) return body
  return { text: JSON.stringify({ ...answer, id: typeof answer.id === 'number' ? Number(live) : live }) }
}
