import { parseJson } from '../../../probes/core/text.ts'
import type { Json } from '../../../probes/core/wire.ts'
import { fieldsOf } from './json.ts'

export interface Tokens {
  input: number
  output: number
  total: number
  /** The part of `input` that was read from a cache. */
  cached?: number
}

export interface ToolRequest {
  name: string
  args: unknown
}

type Fields = Record<
  'prompt' | 'response' | 'reasoning' | 'args' | 'result' | 'error' | 'state' | 'diff',
  Json | undefined
>

/** A conversation's events are stored as they were sent, so this also accepts the field names that those events use. */
export function agentFields({ data }: { data: unknown }): Fields {
  const given = fieldsOf(data)
  return {
    prompt: given.prompt ?? given.messages ?? given.history ?? given.userMessage ?? undefined,
    response: given.response ?? given.text ?? undefined,
    reasoning: given.reasoning ?? given.thinking ?? undefined,
    args: given.args,
    result: given.result ?? given.summary,
    error: given.error ?? (given.ok === false ? (given.summary ?? 'failed') : undefined),
    state: given.state,
    diff: given.diff ?? undefined,
  }
}

/** `String` would throw on an object that has a field named `toString`. */
export function textOf(value: Json | undefined): string {
  return typeof value === 'object' ? JSON.stringify(value) : String(value)
}

/** Field names for the number of input tokens that came from a cache, including DeepSeek's, Gemini's and the AI SDK's. */
const CACHED = [
  'cached',
  'cachedInput',
  'cacheRead',
  'prompt_cache_hit',
  'cachedContent',
  'cached_content',
  'cache_read',
]
const INPUT_DETAILS = [
  'prompt_tokens_details',
  'input_tokens_details',
  'input_token_details',
  'inputTokensDetails',
  'inputTokenDetails',
  'inputTokens',
  'details',
]
const OUTPUT_DETAILS = ['completion_tokens_details', 'output_tokens_details']

/** The first count found in `holders` under one of `names`, in any of its usual spellings. */
function countIn(holders: unknown[], ...names: string[]): number | undefined {
  const keys = names.flatMap((name) => [
    name,
    `${name}Tokens`,
    `${name}_tokens`,
    `${name}TokenCount`,
    `${name}_token_count`,
    `total_${name}_tokens`,
  ])
  return holders
    .flatMap((holder) => keys.map((key) => fieldsOf(holder)[key]))
    .map((value) => fieldsOf(value).total ?? value)
    .find((value): value is number => typeof value === 'number' && value >= 0)
}

/** Normalises any provider's or framework's token counts, counting each token once. Also accepts its own output. */
export function tokensOf(usage: unknown): Tokens | undefined {
  const given = fieldsOf(usage)
  // Cohere keeps its counts under `tokens`.
  const count = (...names: string[]): number | undefined => countIn([given, given.tokens], ...names)
  const within = (keys: string[]): unknown[] => keys.flatMap((key) => given[key])
  const stated = count('total')
  let input = count('input', 'prompt', 'prompt_eval_count') ?? 0
  let output = count('output', 'completion', 'candidates', 'response', 'eval_count') ?? 0
  const read = count('cache_read_input', 'cacheReadInput')
  const written = count('cache_creation_input', 'cacheCreationInput', 'cacheWriteInput')
  const cached = read ?? countIn([given, ...within(INPUT_DETAILS)], ...CACHED) ?? 0

  // Anthropic and Bedrock leave cached tokens out of the input count, and Gemini leaves out tool results and thoughts.
  // A gateway may repeat those fields beside counts that already include them, in which case `room` is 0.
  const room = (stated ?? Infinity) - input - output
  const isApart = (part: number, whole: number): boolean => room > 0 || part > whole
  const moreInput =
    (read ?? 0) + (written ?? 0) + (count('toolUsePrompt', 'tool_use_prompt', 'tool_use') ?? 0)
  const thoughts = count('thoughts', 'thought') ?? 0
  // Other providers include cached and reasoning tokens, unless their own totals show otherwise.
  const reasoning = countIn([given, ...within(OUTPUT_DETAILS)], 'reasoning')
  const cache = cached + (count('cacheWrite') ?? 0)
  if (moreInput > 0) input += isApart(moreInput, input) ? moreInput : 0
  else if (cached > input || (cache === room && given.cached === undefined)) input += cache
  if (thoughts > 0) output += isApart(thoughts, output) ? thoughts : 0
  else if (reasoning === room) output += reasoning

  const total = Math.max(stated ?? 0, input + output)
  if (total === 0 && (stated ?? count('input', 'prompt', 'output', 'completion')) === undefined)
    return undefined
  return { input, output, total, ...(cached > 0 && { cached }) }
}

/** Parses the JSON text of a tool's arguments. Text that may hold a 64-bit id is left alone, as parsing would round it. */
export function decodeArguments(args: unknown): unknown {
  return typeof args === 'string' && !/\d{16}/.test(args) ? (parseJson(args) ?? args) : args
}

export function toolRequestsOf(calls: unknown): ToolRequest[] {
  return (Array.isArray(calls) ? calls : []).map((call) => {
    const { name, args, arguments: text, input } = { ...fieldsOf(call), ...fieldsOf(fieldsOf(call).function) }
    return { name: typeof name === 'string' ? name : 'tool', args: decodeArguments(args ?? text ?? input) }
  })
}
