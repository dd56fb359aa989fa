import { withoutRandomIds } from '../base/addresses.ts'
import { agentFields } from '../base/agent-calls.ts'
import { replyOf, traceOf } from '../base/agent-text.ts'
import { comparableText, lastingText } from '../base/agent-values.ts'
import { fieldsOf, isObject } from '../base/json.ts'
import type { Step } from '../base/kind.ts'
import { type Message, messagesOf, textOf } from '../base/messages.ts'
import { type Outline, outlineOf } from '../diff.ts'
import type { Line, LineOf } from '../line.ts'

/** A line of an agent's run, with context that comes from the lines before it. */
export interface RunOutline extends Outline {
  ms?: number | undefined
  trace?: string
  /** Steps in the same batch ran in parallel, so their order means nothing. */
  batch?: string | undefined
  /** The run's inputs that first appear in this line, such as its task or model, or how the run ended. */
  facts?: Required<Step>[]
}

interface Trace {
  /** How many traces of this name are running. */
  open: number
  /** Set from when a second trace of this name begins until the last of them ends. */
  overlap?: number | undefined
  /** Set from when the model asks for several tools until the model is called again. */
  turn?: string | undefined
  /** A model call that begins before this time has seen no reply yet, so its prompt holds the task. */
  firstReplyAt: number
  hasUserMessage?: boolean
}

type GivenLine = LineOf<'llm' | 'prompt' | 'run'>

const REPLY = ':reply'
const MAX_REPLIES = 200
/**
 * Matches free text. A single word, such as a label that picks a branch,
 * counts as a decision instead, and so does JSON.
 */
const PROSE = /^(?![[{]).*?(?:\s|\p{Sentence_Terminal}$)/su

function promptOf(line: Line): Message[] {
  const { prompt } = agentFields(line)
  const { messages, input, contents } = fieldsOf(prompt)
  return messagesOf(messages ?? input ?? contents ?? prompt, 'user')
}

function offeredTools(tools: unknown, line: Line): [string, string][] {
  if (!Array.isArray(tools) || tools.length === 0) return []
  const named = tools.map((tool) => {
    const { name, type, ...definition } = fieldsOf(fieldsOf(tool).function ?? tool)
    return { name: textOf(name ?? type ?? tool), definition }
  })
  return [
    [
      'tools offered',
      named
        .map(({ name }) => name)
        .sort()
        .join(' '),
    ],
    ...named
      .filter(({ definition }) => Object.keys(definition).length > 0)
      .map(({ name, definition }): [string, string] => [
        `definition of ${name}`,
        comparableText(definition, line),
      ]),
  ]
}

/** The settings of a call or a run. They may be beside the prompt, or inside it if the prompt is a whole request. */
function settingsOf(line: GivenLine, prompt: Message[]): [string, string][] {
  const given = { ...fieldsOf(agentFields(line).prompt), ...line.data }
  const system = [
    textOf(given.system ?? given.systemPrompt ?? given.instructions ?? given.systemInstruction),
    ...prompt.filter(({ role }) => role === 'system' || role === 'developer').map(({ text }) => text),
  ]
  const isNamed = line.kind !== 'run' && line.name !== 'model'
  const settings = {
    'system prompt': system.filter(Boolean).join('\n'),
    model: isNamed ? line.name : given.model,
    provider: given.provider ?? given.backend,
    temperature: given.temperature,
    'permission mode': given.permissionMode,
  }
  return [
    ...Object.entries(settings)
      .filter(([, value]) => textOf(value) !== '')
      .map(([what, value]): [string, string] => [what, comparableText(value, line)]),
    ...offeredTools(given.tools, line),
  ]
}

function endingOf(line: LineOf<'run'>): string {
  const { status, reason, guardrail } = line.data
  return lastingText([status, reason, guardrail].map(textOf).filter(Boolean).join(' ') || 'ended', line)
}

/** Returns a function that outlines the lines of one run. Call it with the lines in order. */
export function createRunOutliner(): (line: Line) => RunOutline {
  const traces = new Map<string, Trace>()
  const known = new Set<string>()
  let replies: string[] = []
  /**
   * Replies that repeat part of the prompt, such as a tool's result. The same text elsewhere may not be from the model.
   */
  const echoes = new Set<unknown>()

  function traceNamed(name: string): Trace {
    const trace = traces.get(name) ?? { open: 0, firstReplyAt: Infinity }
    traces.set(name, trace)
    return trace
  }

  function follow({ name, seq }: LineOf<'run'>, trace: Trace): void {
    if (name === 'entered') trace.firstReplyAt = Infinity
    if (name === 'entered' && ++trace.open > 1) trace.overlap ??= seq
    if (name === 'left' && --trace.open === 0) trace.overlap = undefined
    trace.turn = undefined
  }

  /** If traces overlap, the lines of their nested traces are interleaved too. */
  function overlapAround(name: string): number | undefined {
    const outer = name.includes('/') ? overlapAround(name.slice(0, name.lastIndexOf('/'))) : undefined
    return outer ?? traces.get(name)?.overlap
  }

  /** A line has a `batch` field if it was made in one of a graph's parallel branches, or alongside another agent. */
  function batchOf(line: Line): string | undefined {
    const overlap = overlapAround(traceOf(line))
    if (overlap) return `traces ${overlap}`
    const { batch } = fieldsOf(line.data)
    return typeof batch === 'number' ? `branches ${batch}` : undefined
  }

  function taskOf(line: GivenLine, prompt: Message[], trace: Trace): string | undefined {
    const task = prompt.findLast(({ role }) => role === 'user')?.text
    if (line.kind === 'run') {
      trace.hasUserMessage ||= !!task
      return task
    }
    if (trace.hasUserMessage) return undefined
    const isOpening = !prompt.some(({ role }) => role === 'assistant')
    if (batchOf(line)) return isOpening ? task : undefined
    return trace.firstReplyAt === Infinity || (isOpening && line.at < trace.firstReplyAt) ? task : undefined
  }

  function factsOf(line: GivenLine, trace: Trace): Required<Step>[] {
    if (line.kind === 'run' && (line.name === 'ended' || line.name === 'left'))
      return [{ what: 'ending', value: endingOf(line) }]
    const prompt = promptOf(line)
    const task = taskOf(line, prompt, trace)
    const given = settingsOf(line, prompt)
    if (task) given.push(['task', comparableText(task, line)])
    // Every call repeats these settings, so report each only the first time.
    return given.flatMap(([what, text]) => {
      const value = withoutReplies(text)
      const key = `${traceOf(line)}\n${what}\n${value}`
      if (known.has(key)) return []
      known.add(key)
      return { what, value }
    })
  }

  function noteReply(line: LineOf<'llm'>, trace: Trace): void {
    const reply = replyOf(line)
    trace.turn = reply.flatMap(({ calls }) => calls).length > 1 ? `turn ${line.seq}` : undefined
    trace.firstReplyAt = Math.min(trace.firstReplyAt, line.at + (line.ms ?? 0))
    const given = promptOf(line).filter(({ role }) => role !== 'assistant')
    for (const said of reply.map(({ text }) => text.trim()).filter((text) => PROSE.test(text))) {
      if (given.some(({ text }) => text.includes(said))) echoes.add(said)
      else replies = [comparableText(said, line).slice(1, -1), ...replies].slice(0, MAX_REPLIES)
    }
  }

  /** Replaces the model's wording, which varies between runs. An agent copies it into its state and its next prompt. */
  function withoutReplies(text: string): string {
    return replies
      .filter((reply) => text.includes(reply))
      .sort((a, b) => b.length - a.length)
      .reduce((rest, reply) => rest.replaceAll(reply, REPLY), text)
  }

  function withoutEchoes(line: Line): Line {
    if (line.kind !== 'state' || !isObject(line.data.state)) return line
    const fields = Object.entries(line.data.state).map(([key, value]) => [
      key,
      echoes.has(value) ? REPLY : value,
    ])
    return { ...line, data: { ...line.data, state: Object.fromEntries(fields) } }
  }

  return (line) => {
    const name = traceOf(line)
    const trace = traceNamed(name)
    const { step, ...outline } = outlineOf(withoutEchoes(line))
    const batch = batchOf(line) ?? (line.kind === 'llm' ? undefined : trace.turn)
    const facts =
      line.kind === 'llm' || line.kind === 'prompt' || line.kind === 'run' ? factsOf(line, trace) : []
    const lasting = step?.value === undefined ? step : { ...step, value: withoutReplies(step.value) }
    if (line.kind === 'run') follow(line, trace)
    if (line.kind === 'llm') noteReply(line, trace)
    return { ...outline, step: lasting, ms: line.ms, trace: withoutRandomIds(name, ':id'), batch, facts }
  }
}
