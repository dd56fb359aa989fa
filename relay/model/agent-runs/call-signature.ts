/** When two of an agent's calls count as the same call. */
import { createHash } from 'node:crypto'
import { createCapture } from '../../../probes/core/capture.ts'
import { createMasker } from '../../../probes/core/mask.ts'
import type { Json } from '../../../probes/core/wire.ts'
import { agentFields, decodeArguments, type ToolRequest, toolRequestsOf } from '../base/agent-calls.ts'
import { fieldsOf, isObject } from '../base/json.ts'
import { messagesOf } from '../base/messages.ts'
import type { SentDraft } from '../line.ts'

export type AgentCall = Pick<SentDraft, 'kind' | 'name' | 'data' | 'at'>

/**
 * Copies without masking or truncating,
 * as two values may differ only in a secret (a page token) or late in a long text.
 */
const copyWhole = createCapture({
  settings: { stringBytes: Infinity, depth: 50, eventBytes: 64 * 1024 * 1024 },
  masker: createMasker('', { mask: false, maskKeys: [] }),
  describe: () => undefined,
})

/** Fields that are new in every reply, even when the reply says nothing new. */
const BOOKKEEPING =
  /^(?:(?:tool_?)?(?:call|use)_?id|(?:request|trace)_?id|(?:elapsed|duration|latency)_?ms|took)$/i
const ISO_TIME = /\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:\d\d)?/g
const TIME_KEY = /^(?:ts|time|timestamp|now)$|(?:_at|At)$/
/** A timestamp this close to the call is taken to be the time of the reply. Any other timestamp is data. */
const JUST_NOW_MS = 60_000

function sortKeys(value: Json): Json {
  if (!isObject(value)) return value
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
}

function exactText(value: unknown): string {
  return JSON.stringify(copyWhole(value ?? null), (_key, item: Json) => sortKeys(item))
}

/** What a reply says, without its ids and the time at which it was made. */
function newsIn(reply: unknown, at: number): string {
  const isJustNow = (ms: number): boolean => Math.abs(ms - at) < JUST_NOW_MS
  return JSON.stringify(copyWhole(decodeArguments(reply) ?? null), (key, item: Json) => {
    if (BOOKKEEPING.test(key)) return undefined
    if (typeof item === 'number' && TIME_KEY.test(key) && (isJustNow(item) || isJustNow(item * 1000)))
      return 'now'
    if (typeof item !== 'string') return sortKeys(item)
    return item.replace(ISO_TIME, (time) => (isJustNow(Date.parse(time)) ? 'now' : time))
  })
}

function digest(...parts: string[]): string {
  return createHash('sha1').update(parts.join('\n')).digest('base64')
}

/**
 * A tool call is identified by its arguments and its result, since repeating "scroll down" is progress as long as the
 * result changes. A model call is identified by its prompt, or by its reply if the prompt was not recorded.
 */
export function signatureOf(call: AgentCall): string {
  const { args, result, prompt, response, error } = agentFields(call)
  if (call.kind === 'tool') {
    const outcome = error ? 'failed' : newsIn(result, call.at ?? Date.now())
    return digest('tool', call.name, exactText(decodeArguments(args)), outcome)
  }
  const given = exactText(prompt)
  const isEmpty = ['null', '{}', '[]', '""'].includes(given)
  const reply = (): string => exactText([response, !!error, toolRequestsOf(fieldsOf(call.data).toolCalls)])
  return digest(call.kind, call.name, isEmpty ? reply() : given)
}

/**
 * The signature of tool requests that produced no `tool` line. Their results are at the end of the model's next prompt.
 */
export function signatureOfRequests(requests: ToolRequest[], next: AgentCall): string {
  const messages = messagesOf(agentFields(next).prompt, 'user')
  const told = messages.slice(messages.findLastIndex(({ role }) => role === 'assistant') + 1)
  const news = told.map(({ text }) => newsIn(text, next.at ?? Date.now()))
  return digest(...requests.map(({ name, args }) => exactText([name, args])).sort(), ...news.sort())
}
