import { shortHash } from '../../../probes/core/text.ts'
import { compact } from '../../plain.ts'
import { withoutRandomIds } from './addresses.ts'
import { decodeArguments, type ToolRequest } from './agent-calls.ts'
import { fieldsOf, isObject } from './json.ts'
import { chatMessageOf, type Message } from './messages.ts'

/** Normalises an agent's values, so that two runs can be compared. */

interface Moment {
  at: number
  ms?: number | undefined
}

interface Walk {
  moment: Moment
  /**
   * A state holds the run's own chat, whose messages are normalised. In a tool's arguments or result, only
   * LangChain's messages are, and anything else is plain data.
   */
  isState: boolean
  depth: number
}

const MAX_CHARACTERS = 100_000
const MAX_DEPTH = 40
/** A time this close to the line's own is assumed to come from the clock. Any other time, such as a booking's, is data. */
const CLOCK = { beforeMs: 3_600_000, afterMs: 60_000 }
const TIME =
  /\b\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:?\d\d)?|\b\d{10}(?:\d{3})?(?:\.\d+)?\b/g
const PROVIDERS_ID = /\b(?:call|toolu|tooluse|msg|resp|chatcmpl|fc|rs)[-_](?=[a-z_-]{0,40}[A-Z\d])[\w-]{16,}/g
const RESULT_PARTS = new Set<unknown>(['tool_result', 'tool-result'])
const ID_KEY = /^tool_?(?:call|use)_?id$/i
/** Each run has its own salt, so the same secret has a different fingerprint in each run. */
const FINGERPRINT = /(\[masked \d+) #\w+/g

function isClockReading(time: string, { at, ms = 0 }: Moment): boolean {
  // A numeric time may be in seconds, and a time without a zone may be local or UTC.
  const readings = [Number(time), Number(time) * 1000, Date.parse(time), Date.parse(`${time}Z`)]
  return readings.some((reading) => reading >= at - CLOCK.beforeMs && reading <= at + ms + CLOCK.afterMs)
}

export function lastingText(text: string, moment: Moment): string {
  const lasting = text
    .replace(FINGERPRINT, '$1')
    .replace(PROVIDERS_ID, ':id')
    .replace(TIME, (time) => (isClockReading(time, moment) ? ':time' : time))
  if (lasting.length <= MAX_CHARACTERS) return lasting
  return `${lasting.slice(0, MAX_CHARACTERS)}… ${shortHash(lasting)}`
}

function sorted(items: unknown[], moment: Moment): unknown[] {
  if (items.length < 2) return items
  return items
    .map((item) => ({ item, key: withoutRandomIds(lastingText(JSON.stringify(item), moment), '') }))
    .sort((a, b) => Number(a.key > b.key) - Number(a.key < b.key))
    .map(({ item }) => item)
}

/** For a message from the model, only its tool calls are kept. */
function lastingMessage({ role, text, calls }: Message, content: unknown, walk: Walk): unknown {
  if (role !== 'assistant') return { role, content: lastingValue(content ?? text, walk) }
  const requests = calls.map((call) => lastingValue(call, walk))
  return requests.length > 0 ? { role, calls: sorted(requests, walk.moment) } : { role }
}

/** Sorts each run of tool results, because tools that run in parallel finish in any order. */
function withResultsSorted(items: unknown[], moment: Moment): unknown[] {
  const stretches: unknown[][] = []
  const isResult = (item: unknown): boolean =>
    fieldsOf(item).role === 'tool' || RESULT_PARTS.has(fieldsOf(item).type)
  items.forEach((item, index) => {
    if (isResult(item) && isResult(items[index - 1])) stretches.at(-1)?.push(item)
    else stretches.push([item])
  })
  return stretches.flatMap((stretch) => sorted(stretch, moment))
}

function lastingValue(value: unknown, outer: Walk): unknown {
  if (outer.depth > MAX_DEPTH) return '…'
  const walk = { ...outer, depth: outer.depth + 1 }
  // Frameworks pass a tool's result on as JSON text.
  const decoded = typeof value === 'string' && /^[[{]/.test(value) ? decodeArguments(value) : value
  if (Array.isArray(decoded))
    return withResultsSorted(
      decoded.map((item) => lastingValue(item, walk)),
      walk.moment,
    )
  if (!isObject(decoded)) return decoded
  const message = (walk.isState || decoded.lc_kwargs) && chatMessageOf(decoded)
  if (message) return lastingMessage(message, decoded.content, walk)
  return Object.fromEntries(
    Object.keys(decoded)
      .filter((key) => !ID_KEY.test(key))
      .sort()
      .map((key) => [key, lastingValue(decoded[key], walk)]),
  )
}

export function comparableText(value: unknown, moment: Moment, { isState = false } = {}): string {
  return lastingText(compact(lastingValue(value, { moment, isState, depth: 0 }), Infinity), moment)
}

export function comparableCall({ name, args }: ToolRequest, moment: Moment): string {
  return `${name}(${args === undefined || args === null ? '' : comparableText(args, moment)})`
}
