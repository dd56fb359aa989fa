/** The bodies of requests and messages, from ordinary lines and the deep record. */
import type { Body } from '../../../../probes/core/replay/traffic.ts'
import { parseJson } from '../../../../probes/core/text.ts'
import { fieldsOf } from '../../base/json.ts'
import type { Line, LineOf } from '../../line.ts'
import type { BodyOf } from '../../screen.ts'

export type NetworkLine = LineOf<'network'>

export interface Bodies {
  /** Returns undefined unless the whole body was recorded. `endAt` is set if the body ended later than its line says. */
  ofResponse(line: NetworkLine): { body: Body; endAt?: number } | undefined
  /** Returns undefined unless the whole message was recorded. Call this once for each message, in order. */
  ofMessage(line: NetworkLine): Body | undefined
}

const CUT = /\[cut: (?:\d+ [a-z ]+ in all|deeper than \d+)\]/
export const MASKED = /\[masked \d+ #\w+\]/
/** A message's line and its full copy in the deep record are written within this time of each other. */
const SAME_MOMENT_MS = 250
const MAX_CHARACTERS = 8 * 1024 * 1024

/** Repairs JSON in which masking replaced a number, and so left the mask without quotes. */
function mended(text: string): string {
  if (!MASKED.test(text) || !/^\s*[[{]/.test(text) || parseJson(text) !== undefined) return text
  const quoted = text.replace(/"(?:[^"\\]|\\.)*"|(\[masked \d+ #\w+\])/g, (all, bare) =>
    bare ? `"${bare}"` : all,
  )
  return parseJson(quoted) === undefined ? text : quoted
}

/** The body that an ordinary line holds, which may be truncated. */
export function textOf(value: unknown): string | undefined {
  return typeof value === 'string' ? mended(value) : JSON.stringify(value)
}

export function wholeTextOf(value: unknown): string | undefined {
  const text = textOf(value)
  return text === undefined || CUT.test(text) ? undefined : text
}

export function headersOf(value: unknown): [name: string, value: string][] {
  return Object.entries(fieldsOf(value))
    .filter(([name]) => /^[\w-]+$/.test(name))
    .map(([name, field]) => [name.toLowerCase(), [field].flat().join(', ')])
}

/** Identifies the page or the worker that a connection's line came from. */
export function holderOf({ device, stream, worker, data }: NetworkLine): string {
  return `${device} ${stream} ${worker} ${data.workerId}`
}

function checked(value: unknown): Body | undefined {
  const { text, base64 } = fieldsOf(value)
  if (typeof text === 'string') return text.length <= MAX_CHARACTERS ? { text } : undefined
  const isBase64 = typeof base64 === 'string' && base64.length <= MAX_CHARACTERS && !/[^\w+/=]/.test(base64)
  return isBase64 ? { base64 } : undefined
}

function ordinaryResponse({ name, data }: NetworkLine): string | undefined {
  const { method, status, responseBody, streaming, unfinished, cancelled, paused, error } = data
  const headers = new Map(headersOf(data.responseHeaders))
  if (method === 'HEAD' || [204, 205, 304].includes(Number(status)) || headers.get('content-length') === '0')
    return ''
  // The proxy keeps only an excerpt of a page.
  if (streaming || unfinished || cancelled || paused || error || name === 'document') return undefined
  return wholeTextOf(responseBody)
}

export function findBodies(lines: Line[], bodyOf: BodyOf): Bodies {
  const keyOf = ({ device, stream }: Line, ...id: unknown[]): string => [device, stream, ...id].join(' ')
  const responses = new Map<string, Line>()
  const messages = new Map<string, Line[]>()
  for (const line of lines) {
    if (line.kind !== 'replay') continue
    const { id, url, worker, workerId } = fieldsOf(line.data)
    if (line.name === 'response') responses.set(keyOf(line, id), line)
    if (line.name !== 'message') continue
    const key = keyOf(line, url, worker, workerId)
    const queue = messages.get(key) ?? []
    queue.push(line)
    messages.set(key, queue)
  }

  return {
    ofResponse(line) {
      const kept = responses.get(keyOf(line, line.data.id))
      const body = kept && checked(bodyOf(kept))
      if (body) return { body, endAt: kept.at }
      const text = ordinaryResponse(line)
      return text === undefined ? undefined : { body: { text } }
    },
    ofMessage(line) {
      const { url, body, workerId } = line.data
      const text = typeof body === 'string' ? wholeTextOf(body) : undefined
      if (text !== undefined && !MASKED.test(text)) return { text }
      const queue = messages.get(keyOf(line, url, line.worker, workerId)) ?? []
      const index = queue.findIndex(({ at }) => Math.abs(at - line.at) <= SAME_MOMENT_MS)
      const [kept] = index < 0 ? [] : queue.splice(index, 1)
      return (kept && checked(bodyOf(kept))) ?? (text === undefined ? undefined : { text })
    },
  }
}
