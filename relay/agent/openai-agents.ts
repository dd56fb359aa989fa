/** `tapline/agent/openai-agents`. It does not import the SDK. */

import { agentFields, type ToolRequest, toolRequestsOf } from '../model/base/agent-calls.ts'
import { fieldsOf } from '../model/base/json.ts'
import type { SentDraft } from '../model/line.ts'
import { currentScope, throwIfStopped } from './current.ts'
import { toolDraft } from './drafts.ts'
import { type Lane, laneForTools, laneInsideTool } from './lanes.ts'
import { draftOf, promptOf, type Span } from './openai-spans.ts'
import type { Scope } from './scope.ts'

export interface TaplineProcessor {
  onTraceStart(): Promise<void>
  onTraceEnd(): Promise<void>
  onSpanStart(span?: Span): Promise<void>
  onSpanEnd(span: Span): Promise<void>
  shutdown(): Promise<void>
  forceFlush(): Promise<void>
}

/** One agent's part of a run, up to its answer or its handoff. */
interface AgentTurns {
  span?: Span
  lane: Lane
  /** The lane for the tools that the agent's model last asked for. */
  toolLane: Lane
  /** The tool calls that the model last asked for, and that have not begun. */
  requests: ToolRequest[]
  /** The agent's last model call, and the tool calls since. */
  latest: SentDraft[]
}

interface OpenSpan {
  scope: Scope
  agent: AgentTurns
  end(): void
}

const MODEL_SPAN = /^(response|generation)$/
const TOOL_SPAN = /^(function|handoff)$/
/** These spans may run in parallel. A task is one `run`, including every agent that it is handed to. */
const BRANCH_SPAN = /^(task|agent)$/

/** The prompts that `taplineInputFilter` saw, each kept until its model call begins. */
const announced = new WeakMap<Scope, { agent: unknown; prompt: unknown[] }[]>()

function offeredTools({ span }: AgentTurns): unknown[] | undefined {
  const { tools } = fieldsOf(span?.spanData)
  return Array.isArray(tools) ? tools : undefined
}

function takeAnnounced(scope: Scope, { span }: AgentTurns): unknown[] | undefined {
  const waiting = announced.get(scope) ?? []
  const index = waiting.findIndex(({ agent }) => agent === fieldsOf(span?.spanData).name)
  return index < 0 ? undefined : waiting.splice(index, 1)[0]?.prompt
}

/**
 * The SDK reveals the prompt of an unstreamed Responses API call only with the reply,
 * so the prompt may have to be rebuilt.
 */
function unfinishedModelCall(
  span: Span,
  { latest: [last, ...tools] }: AgentTurns,
  prompt?: unknown[],
): SentDraft {
  const draft = draftOf(span)
  const name = draft.name === 'model' ? (last?.name ?? draft.name) : draft.name
  const shown = prompt ?? agentFields(draft).prompt
  if (Array.isArray(shown) && shown.length > 0) return { ...draft, name, data: { prompt: shown } }
  const remedy = 'Pass callModelInputFilter: taplineInputFilter to see it.'
  if (!last) return { ...draft, data: { note: `The SDK did not show the prompt. ${remedy}` } }
  const { prompt: earlier, response } = agentFields(last)
  const rebuilt = [
    ...[earlier ?? []].flat(),
    { role: 'assistant', content: response, toolCalls: fieldsOf(last.data).toolCalls },
    ...tools.map(agentFields).map(({ result, error }) => ({ role: 'tool', content: result ?? error })),
  ]
  const note = `The SDK did not show the prompt, so this one is rebuilt from the calls before. ${remedy}`
  return { ...draft, name, data: { prompt: rebuilt, note } }
}

/** The SDK makes no span for a call to a tool that the agent lacks. It tells the model, and goes on. */
function recordRefused(scope: Scope, agent: AgentTurns): void {
  const tools = offeredTools(agent)
  for (const request of agent.requests.splice(0)) {
    const isUnknown = tools?.includes(request.name) === false
    const error = isUnknown ? 'The agent has no tool of this name.' : 'The SDK did not run this call.'
    const draft = toolDraft({ ...request, error })
    agent.latest.push(draft)
    scope.record(() => draft, agent.toolLane)
  }
}

function beginModelCall(span: Span, scope: Scope, agent: AgentTurns): OpenSpan['end'] {
  recordRefused(scope, agent)
  const prompt = takeAnnounced(scope, agent)
  const call = scope.begin(() => unfinishedModelCall(span, agent, prompt), agent.lane)
  return () => {
    // The guardrail's stop aborted this call, or kept it from being sent.
    if (span.error && scope.guards.signal.aborted) return
    call.finish(() => {
      const draft = draftOf(span, offeredTools(agent))
      agent.latest = [draft]
      agent.requests = toolRequestsOf(fieldsOf(draft.data).toolCalls)
      agent.toolLane = laneForTools(agent.lane, agent.requests.length)
      return draft
    })
  }
}

function beginToolCall(span: Span, scope: Scope, agent: AgentTurns): OpenSpan['end'] {
  // The span of a namespaced tool has the namespace before the tool's name.
  const name = String(fieldsOf(span.spanData).name)
  const asked = agent.requests.findIndex((request) => `.${name}`.endsWith(`.${request.name}`))
  const [request] = asked < 0 ? [] : agent.requests.splice(asked, 1)
  function toolLine(): SentDraft {
    const draft = draftOf(span)
    // The SDK clears arguments that it has rejected, so fall back on the model's request.
    const args = agentFields(draft).args || request?.args
    return { ...draft, data: { ...fieldsOf(draft.data), args } }
  }
  const call = scope.begin(toolLine, agent.toolLane)
  return () =>
    call.finish(() => {
      const draft = toolLine()
      agent.latest.push(draft)
      return draft
    })
}

function turnsIn(lane: Lane, span?: Span): AgentTurns {
  return { span, lane, toolLane: lane, requests: [], latest: [] }
}

function openSpan(span: Span, scope: Scope, parent: OpenSpan | undefined): OpenSpan {
  const { type } = span.spanData
  const agent = parent?.agent ?? turnsIn(scope.lane)
  if (MODEL_SPAN.test(type)) return { scope, agent, end: beginModelCall(span, scope, agent) }
  if (TOOL_SPAN.test(type))
    return { scope, agent: turnsIn(laneInsideTool(agent.toolLane)), end: beginToolCall(span, scope, agent) }
  const release = scope.lifetime.expectMore()
  if (!BRANCH_SPAN.test(type)) return { scope, agent, end: release }
  const lane = agent.lane.branch()
  function end(): void {
    lane.close()
    release()
  }
  return { scope, agent: turnsIn(lane, span), end }
}

/**
 * A tracing processor that records model calls, tool calls and handoffs in the current `trace`. The SDK ignores
 * what a processor throws, so a guardrail stops it through the signal.
 *
 * @example
 * setTraceProcessors([taplineProcessor()])
 * await trace('refund', ({ signal }) => run(agent, task, { signal }))
 */
export function taplineProcessor(): TaplineProcessor {
  const nothing = async (): Promise<void> => {}
  const spans = new Map<unknown, OpenSpan>()

  function start(span: Span): OpenSpan | undefined {
    const parent = spans.get(span.parentId)
    const scope = currentScope() ?? parent?.scope
    return scope && openSpan(span, scope, parent?.scope === scope ? parent : undefined)
  }

  return {
    onTraceStart: nothing,
    onTraceEnd: nothing,
    shutdown: nothing,
    forceFlush: nothing,
    async onSpanStart(span) {
      const open = span && start(span)
      if (open) spans.set(span.spanId, open)
    },
    async onSpanEnd(span) {
      const open = spans.get(span.spanId) ?? start(span)
      spans.delete(span.spanId)
      open?.end()
    },
  }
}

/**
 * Pass this as the SDK's `callModelInputFilter`. It leaves the input unchanged. It lets Tapline record the
 * prompt of a call that never finishes, and stops the run at a guardrail even without the signal.
 */
export function taplineInputFilter<Input extends { input: unknown; instructions?: unknown }>({
  modelData,
  agent,
}: {
  modelData: Input
  agent: { name: string }
}): Input {
  const scope = currentScope()
  throwIfStopped(scope)
  if (!scope) return modelData
  const prompt = promptOf(modelData.instructions, modelData.input)
  announced.set(scope, [...(announced.get(scope) ?? []), { agent: agent.name, prompt }])
  return modelData
}
