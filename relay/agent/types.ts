/** Each option can also be set by an environment variable, or under `agent` in the project's `tapline.config.json`. */
export interface TraceOptions {
  /** Stop at a loop: `true` as soon as it is reported, or a number for that many repetitions. */
  stopOnLoop?: boolean | number
  maxLlmCalls?: number
  maxToolCalls?: number
  /** Model calls, tool calls and states together. */
  maxEvents?: number
  maxTokens?: number
  maxDurationS?: number
  /** How many repetitions make a loop. The default is 3. */
  loopRepetitions?: number
  /** The most calls that one repetition of a loop may have. The default is 8. */
  loopLength?: number
  /** `false` records secrets as they are. */
  mask?: boolean
  /** More keys whose values to mask. */
  maskKeys?: string[]
}

export interface RunContext {
  /** The recording, for `tapline view <id>`. */
  id: string
  /** Aborted by a guardrail, with its error as the reason. Pass it to every call that can hang. */
  signal: AbortSignal
}

interface Call {
  /** What the call threw, if it failed. */
  error?: unknown
  durationMs?: number
  /** Anything else worth keeping. */
  meta?: unknown
}

export interface LlmCall extends Call {
  model: string
  /** Text, or a list of `{role, content}`. */
  prompt?: unknown
  /** The tools that the model was offered, as names or as their definitions. */
  tools?: readonly unknown[]
  response?: unknown
  reasoning?: unknown
  /** The tools that the model asked for, as `{name, args}` or in the provider's own shape. */
  toolCalls?: readonly unknown[]
  /** `{input, output, total}`, or the provider's own usage object. */
  usage?: unknown
  provider?: string
  temperature?: number
  stopReason?: string | null
}

export interface ToolCall extends Call {
  name: string
  args?: unknown
  result?: unknown
}

export interface StateOptions {
  name?: string
  /** What changed. If this is left out, it is computed from the last state with the same name. */
  diff?: unknown
  meta?: unknown
}
