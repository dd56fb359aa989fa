/** A recording's requests in the form of HAR 1.2. Fields that begin with `_` are those that Chrome writes. */
import { STATUS_CODES } from 'node:http'
import type { Body } from '../../../../probes/core/replay/traffic.ts'
import { fieldsOf } from '../../base/json.ts'
import type { Line } from '../../line.ts'
import type { BodyOf } from '../../screen.ts'
import { withoutSuperseded } from '../../timeline.ts'
import { type Bodies, findBodies, headersOf, holderOf, type NetworkLine, textOf } from './bodies.ts'

interface Message {
  type: 'send' | 'receive'
  time: number
  opcode: number
  data: string
}

const UNKNOWN = -1
const OPCODES = { text: 1, binary: 2 }

function pairsOf(pairs: Iterable<[string, string]>): { name: string; value: string }[] {
  return [...pairs].map(([name, value]) => ({ name, value }))
}

function contentOf(whole: Body | undefined, start: string | undefined) {
  if (whole && 'text' in whole) return { size: Buffer.byteLength(whole.text), text: whole.text }
  if (whole)
    return { size: Buffer.byteLength(whole.base64, 'base64'), text: whole.base64, encoding: 'base64' }
  const comment = start === undefined ? 'The body was not recorded.' : 'This is not the whole body.'
  return { size: Buffer.byteLength(start ?? ''), text: start, comment }
}

/** Escapes masks, because the `#` in a mask would otherwise start a URL fragment. */
function urlOf({ data: { url = '' } }: NetworkLine, origin: string): URL | undefined {
  const escaped = url.replace(/\[masked \d+ #\w+\]/g, encodeURIComponent).replace(/#.*/s, '')
  return URL.canParse(escaped, origin) ? new URL(escaped, origin) : undefined
}

function entryOf(line: NetworkLine, url: URL, bodies: Bodies) {
  const { name, at, data } = line
  const [requestHeaders, responseHeaders] = [headersOf(data.requestHeaders), headersOf(data.responseHeaders)]
  const typeIn = (headers: [string, string][]): string => new Map(headers).get('content-type') ?? 'x-unknown'
  const sent = textOf(data.requestBody)
  const status = Math.trunc(Number(data.status)) || 0
  const wait = Math.max(0, data.ms ?? 0)
  const receive = Math.max(0, (line.ms ?? wait) - wait)
  const common = { httpVersion: '', cookies: [], headersSize: UNKNOWN, bodySize: UNKNOWN }
  return {
    startedDateTime: new Date(at).toISOString(),
    time: wait + receive,
    request: {
      method: data.method ?? 'GET',
      url: url.href,
      ...common,
      headers: pairsOf(requestHeaders),
      queryString: pairsOf(url.searchParams),
      postData: sent === undefined ? undefined : { mimeType: typeIn(requestHeaders), text: sent },
    },
    response: {
      status,
      statusText: STATUS_CODES[status] ?? '',
      ...common,
      headers: pairsOf(responseHeaders),
      content: {
        mimeType: typeIn(responseHeaders),
        ...contentOf(bodies.ofResponse(line)?.body, textOf(data.responseBody)),
      },
      redirectURL: data.location ?? '',
      _error: textOf(data.error) ?? (data.unfinished ? 'unfinished' : undefined),
    },
    cache: {},
    timings: { send: 0, wait, receive },
    _resourceType: name,
    _webSocketMessages: name === 'websocket' ? ([] as Message[]) : undefined,
  }
}

export type HarEntry = ReturnType<typeof entryOf>

function addEvent({ response, _webSocketMessages }: HarEntry, line: NetworkLine, bodies: Bodies): void {
  const { event, body } = line.data
  if (event === 'open') {
    const status = _webSocketMessages ? 101 : 200
    Object.assign(response, { status, statusText: STATUS_CODES[status] })
  }
  if (body === undefined) return
  const whole = (event !== 'send' && bodies.ofMessage(line)) || { text: textOf(body) ?? '' }
  const [opcode, data] = 'text' in whole ? [OPCODES.text, whole.text] : [OPCODES.binary, whole.base64]
  _webSocketMessages?.push({
    type: event === 'send' ? 'send' : 'receive',
    time: line.at / 1000,
    opcode,
    data,
  })
  if (_webSocketMessages) return
  const added = `event: ${event}\n${data.replace(/^/gm, 'data: ')}\n\n`
  const { size, text = '' } = response.content
  response.content = {
    mimeType: 'text/event-stream',
    size: size + Buffer.byteLength(added),
    text: text + added,
  }
}

/** `lines` are a recording's page loads, requests and `replay` lines. */
export function harEntries(lines: Line[], bodyOf: BodyOf): HarEntry[] {
  const bodies = findBodies(lines, bodyOf)
  const origins = lines.flatMap(({ kind, at, data }) => {
    const origin = kind === 'navigation' && /^https?:\/\/[^/?#]+/.exec(String(fieldsOf(data).url))?.[0]
    return origin ? { at, origin } : []
  })
  const connections = new Map<string, HarEntry>()
  const entries: HarEntry[] = []
  for (const line of withoutSuperseded(lines).sort((a, b) => a.at - b.at || a.seq - b.seq)) {
    if (line.kind !== 'network' || Number.isNaN(new Date(line.at).getTime())) continue
    // The proxy records only a path, and does so before the page has loaded.
    const { origin = 'http://localhost' } = origins.find(({ at }) => at >= line.at) ?? origins.at(-1) ?? {}
    const url = urlOf(line, origin)
    if (!url) continue
    const key = `${holderOf(line)} ${url}`
    const { event } = line.data
    const connection = connections.get(key)
    if (!event || event === 'connect') {
      const entry = entryOf(line, url, bodies)
      entries.push(entry)
      if (event) connections.set(key, entry)
    } else if (connection) addEvent(connection, line, bodies)
  }
  return entries
}
