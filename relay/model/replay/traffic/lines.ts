/** Reads `network` lines as exchanges and connections. */
import { LOOPBACK } from '../../../../probes/core/loopback.ts'
import type {
  Address,
  Connection,
  ConnectionEvent,
  Exchange,
  Head,
  Reply,
} from '../../../../probes/core/replay/traffic.ts'
import { fieldsOf } from '../../base/json.ts'
import type { ReplaySource } from '../base/source.ts'
import { type Bodies, headersOf, holderOf, type NetworkLine, wholeTextOf } from './bodies.ts'

type Source = Pick<ReplaySource, 'origin' | 'devServer' | 'startedAt' | 'endedAt'>

/** Headers that are not replayed. They describe the phone's connection, or make the browser store data or navigate. */
const UNPLAYED_HEADER =
  /^(?:content-(?:length|encoding|security-policy.*)|transfer-encoding|connection|keep-alive|set-cookie2?|refresh|report.*|nel|alt-svc|clear-site-data|access-control-.*|cross-origin-.*|x-tapline-.*)$/
const CODE_PATH = /^[^?]*\.(?:[cm]?[jt]sx?|css|html?|wasm|svg|map|vue)(?:\?|$)/
const CODE_TYPE = /^(?:image|audio|video|font)\/|wasm|text\/x-component/
/** Any other error means that the app itself aborted the request. */
const NETWORK_ERROR = /^(?:TypeError|NetworkError|error$|the server)/

function addressOf(url: unknown, origin: string): Address | undefined {
  if (typeof url !== 'string' || !URL.canParse(url, origin || undefined)) return undefined
  const { host, hostname, port, protocol, pathname, search } = new URL(url, origin || undefined)
  if (!/^(?:http|ws)s?:$/.test(protocol)) return undefined
  const own = origin ? new URL(origin) : undefined
  // A mask contains a `#`, which `URL` would take for the start of a fragment.
  const path = url.includes('[masked ') ? url.replace(/^\w+:\/\/[^/]*/, '') : pathname + search
  if (host === own?.host) return { server: '', path }
  if (hostname !== own?.hostname && !LOOPBACK.test(hostname)) return { server: host, path }
  return { server: `:${port || (/^(?:http|ws)s:/.test(protocol) ? 443 : 80)}`, path }
}

function headOf({ data }: NetworkLine): Head {
  const status = Number(data.status)
  const { redirectedTo } = fieldsOf(data)
  const isRedirect = status >= 300 && status < 400
  const headers = headersOf(data.responseHeaders).filter(
    ([name, value]) =>
      !UNPLAYED_HEADER.test(name) && /^[ -~]*$/.test(value) && !(isRedirect && name === 'location'),
  )
  const finalUrl =
    typeof redirectedTo === 'string' && /^https?:/.test(redirectedTo) ? redirectedTo : undefined
  return { status, headers: Object.fromEntries(headers), finalUrl }
}

/** Files and whole pages always come from the dev server, however the app requests them. */
function isCode({ method, server, path }: Omit<Exchange, 'reply'>, head: Head, text: string): boolean {
  if (method !== 'GET' || server !== '' || head.status !== 200) return false
  return (
    CODE_PATH.test(path) ||
    CODE_TYPE.test(head.headers['content-type'] ?? '') ||
    /^\s*<!doctype html/i.test(text)
  )
}

/** Returns undefined if the line does not say how the request ended. */
export function exchangeOf(line: NetworkLine, source: Source, bodies: Bodies): Exchange | undefined {
  const { name, data } = line
  const { origin, startedAt, endedAt } = source
  const address = addressOf(data.url, origin)
  const method = /^[A-Z]{1,20}$/.exec(data.method ?? '')?.[0]
  if (!address || !method || name === 'resource' || (name === 'document' && method === 'GET'))
    return undefined

  const whole = bodies.ofResponse(line)
  const endedOn = (data.streaming && whole?.endAt) || line.at + Math.max(0, line.ms ?? data.ms ?? 0)
  const body = name === 'beacon' ? undefined : wholeTextOf(data.requestBody)
  const asked = {
    method,
    ...address,
    body,
    at: line.at - startedAt,
    endAt: Math.min(endedOn, endedAt) - startedAt,
  }

  function replyOf(): Reply | undefined {
    const { status, error, unfinished, paused, location } = data
    const isOpaque = fieldsOf(data).opaque === true
    if (location) {
      const target = addressOf(location, origin)
      const isApps = target && ['', addressOf(source.devServer, origin)?.server].includes(target.server)
      return isApps ? { is: 'redirect', path: target.path } : undefined
    }
    // A response from the app's own server is opaque only if it is a redirect that the app did not follow.
    if (isOpaque && asked.server === '') return { is: 'redirect', path: '/' }
    if (isOpaque || name === 'beacon') return { is: 'whole', status: 200, headers: {}, body: { text: '' } }
    if (line.at + (data.ms ?? 0) > endedAt || (unfinished && !status && !paused)) return { is: 'hung' }
    if (error && !NETWORK_ERROR.test(String(error))) return { is: 'abandoned' }
    if (error && !status) return { is: 'failed' }
    const head = headOf(line)
    if (!Number.isInteger(head.status) || head.status < 200 || head.status > 599) return undefined
    if (error) return { is: 'broken', ...head }
    if (isCode(asked, head, whole && 'text' in whole.body ? whole.body.text : '')) return { is: 'live' }
    if (whole) return { is: 'whole', ...head, body: whole.body }
    return { is: unfinished || data.cancelled ? 'open' : 'cut', ...head }
  }
  const reply = replyOf()
  return reply && { ...asked, reply }
}

/** Returns undefined for a message that was not recorded whole. */
function eventOf(line: NetworkLine, bodies: Bodies): ConnectionEvent | undefined {
  const { event = '', body, code = 1005, wasClean = false } = line.data
  if (event === 'send') return { is: 'send', text: typeof body === 'string' ? wholeTextOf(body) : undefined }
  if (body !== undefined) {
    const whole = bodies.ofMessage(line)
    return whole && { is: 'message', name: event, body: whole }
  }
  if (event === 'close')
    return { is: 'close', code, reason: String(fieldsOf(line.data).reason ?? ''), wasClean }
  return { is: event === 'open' ? 'open' : 'error' }
}

function has({ events }: Connection, sort: ConnectionEvent['is']): boolean {
  return events.some(({ is }) => is === sort)
}

/** `incomplete` holds the connections that are missing a message. */
export function connectionsOf(
  lines: NetworkLine[],
  { origin, startedAt }: Source,
  bodies: Bodies,
): { connections: Connection[]; incomplete: Set<Connection> } {
  const connections: Connection[] = []
  const incomplete = new Set<Connection>()
  const unclosed = new Map<string, Connection[]>()
  for (const line of lines) {
    const { name: type, data } = line
    const address = addressOf(data.url, origin)
    if (!address || (type !== 'websocket' && type !== 'eventsource')) continue
    const key = `${holderOf(line)} ${type} ${data.url}`
    const at = line.at - startedAt
    const open = unclosed.get(key) ?? []
    unclosed.set(key, open)
    if (data.event === 'connect') {
      const connection: Connection = { type, ...address, at, events: [] }
      open.push(connection)
      connections.push(connection)
      continue
    }
    // With two connections to one address, a line does not say which it belongs to. The older is assumed to be closing.
    const isEnding = type === 'websocket' && (data.event === 'close' || data.event === 'error')
    const connection = isEnding ? open[0] : open.at(-1)
    if (!connection) continue
    const event = eventOf(line, bodies)
    if (event) connection.events.push({ ...event, at })
    else incomplete.add(connection)
    if (event?.is === 'close') open.shift()
  }
  // An app may close a connection before it opens and make another at once, as React does in development.
  const isFalseStart = (one: Connection, index: number): boolean => {
    const next = connections[index + 1]
    const endAt = one.events[0]?.at ?? Infinity
    return !has(one, 'open') && next?.path === one.path && next.type === one.type && next.at <= endAt
  }
  return { connections: connections.filter((one, index) => !isFalseStart(one, index)), incomplete }
}
