/** `tapline/agent/langchain`. It does not import LangChain. */

import { decodeArguments, type ToolRequest, toolRequestsOf } from '../model/base/agent-calls.ts'
import { fieldsOf } from '../model/base/json.ts'
import { currentScope, throwIfStopped } from './current.ts'
import { llmDraft, stateDraft, toolDraft } from './drafts.ts'
import { type Lane, laneForTools, laneInsideTool } from './lanes.ts'
import {
  classOf,
  failedToolMessages,
  outcomeOfThrow,
  plainMessage,
  plainUpdate,
  replyOf,
} from './langchain-values.ts'
import { type Fields, listOf } from './list-of.ts'
import type { Scope } from './scope.ts'
import type { LlmCall, ToolCall } from './types.ts'

type Hook = (...args: unknown[]) => void
type HookName =
  'LLMStart' | 'ChatModelStart' | 'ToolStart' | 'ChainStart' | `${'LLM' | 'Tool' | 'Chain'}${'End' | 'Error'}`

export type TaplineCallbacks = Record<`handle${HookName}`, Hook>

/** A tool call belongs to the turn of the model that asked for it, even if another node runs it. */
interface Request extends ToolRequest {
  lane: Lane
}

/** A chain, a graph, a node, a model call or a tool call that has begun. */
interface Step {
  scope: Scope
  lane: Lane
  /** Tool calls that a model requested and that have not begun, by call id. All steps of one invocation share this map. */
  requests: Map<unknown, Request>
  isTool?: true
  hasOwnLane?: true
  /** The name of a graph's node. */
  node?: string
  end(outcome: Partial<LlmCall & ToolCall>): void
}

/** A graph and each of its nodes get their own lane, since any of them may run in parallel. */
function branchOff(step: Step): void {
  if (step.hasOwnLane) return
  const { end } = step
  const lane = step.lane.branch()
  step.hasOwnLane = true
  step.lane = lane
  step.end = (outcome) => {
    lane.close()
    end(outcome)
  }
}

function noteRequests(step: Step, calls: Fields[]): void {
  const lane = laneForTools(step.lane, calls.length)
  for (const [index, request] of toolRequestsOf(calls).entries())
    step.requests.set(calls[index]?.id, { ...request, lane })
}

/**
 * Records calls to an unknown tool, or with invalid arguments.
 * They trigger no tool callback, and appear only in the node's update.
 */
function recordRefused({ scope, requests }: Step, update: unknown): void {
  for (const { id, content } of failedToolMessages(update)) {
    const request = requests.get(id)
    if (!request) continue
    requests.delete(id)
    const { lane, ...call } = request
    scope.record(() => toolDraft({ ...call, error: content }), lane)
  }
}

/**
 * A callback handler that records model calls, tool calls and each LangGraph node's update in the current `trace`.
 *
 * @example
 * await trace('refund', ({ signal }) => graph.invoke(input, { callbacks: [taplineCallbacks()], signal }))
 */
export function taplineCallbacks(): TaplineCallbacks {
  const steps = new Map<unknown, Step>()

  /**
   * A guardrail throws here, at the start of the next step,
   * because LangGraph turns a throw after a tool into a message.
   */
  function begin(id: unknown, parentId: unknown): Step | undefined {
    const parent = steps.get(parentId)
    const current = currentScope()
    // A stream's reader may be outside the trace, or in another run.
    const scope = parent && parent.scope.id !== current?.id ? parent.scope : current
    throwIfStopped(scope)
    if (!scope) return undefined
    let lane = parent?.scope === scope ? parent.lane : scope.lane
    if (parent?.isTool) lane = laneInsideTool(lane)
    const step = { scope, lane, requests: parent?.requests ?? new Map(), end() {} }
    steps.set(id, step)
    return step
  }

  function end(id: unknown, outcome: Parameters<Step['end']>[0] = {}): void {
    steps.get(id)?.end(outcome)
    steps.delete(id)
  }

  function openCall<Call extends object>(
    step: Step,
    call: Call,
    draftOf: (call: Call) => ReturnType<typeof llmDraft>,
  ): void {
    const open = step.scope.begin(() => draftOf(call), step.lane)
    step.end = (outcome) => open.finish(() => draftOf({ ...call, ...outcome }))
  }

  const beginModel: Hook = (model, inputs, id, parentId, extra, _tags, metadata) => {
    const step = begin(id, parentId)
    if (!step) return
    const meta = fieldsOf(metadata)
    const [first] = inputs as unknown[]
    const { model: name, tools } = fieldsOf(fieldsOf(extra).invocation_params)
    const call: LlmCall = {
      model: String(meta.ls_model_name ?? name ?? classOf(model)),
      tools: Array.isArray(tools) ? toolRequestsOf(tools).map((tool) => tool.name) : undefined,
      prompt: Array.isArray(first) ? first.map(plainMessage) : first,
      provider: meta.ls_provider as string,
      temperature: meta.ls_temperature as number,
    }
    openCall(step, call, llmDraft)
  }

  const hooks: TaplineCallbacks = {
    handleLLMStart: beginModel,
    handleChatModelStart: beginModel,
    handleLLMEnd(output, id) {
      const reply = replyOf(output)
      const step = steps.get(id)
      if (step) noteRequests(step, listOf(reply.toolCalls))
      end(id, reply)
    },
    handleLLMError: (error, id) => end(id, { error }),
    handleToolStart(tool, input, id, parentId, _tags, _metadata, name, callId) {
      const step = begin(id, parentId)
      if (!step) return
      const call: ToolCall = { name: String(name ?? classOf(tool)), args: decodeArguments(input) }
      // Older versions of LangChain do not give the call's id.
      const asked = callId ?? [...step.requests].find(([, request]) => request.name === call.name)?.[0]
      step.lane = step.requests.get(asked)?.lane ?? step.lane
      step.requests.delete(asked)
      step.isTool = true
      openCall(step, call, toolDraft)
    },
    handleToolEnd(output, id) {
      const { content, status } =
        plainMessage(output) === output ? { content: output, status: 'success' } : fieldsOf(output)
      end(id, status === 'error' ? { error: content } : { result: content })
    },
    handleToolError: (error, id) => end(id, outcomeOfThrow(error)),
    handleChainStart(_chain, _inputs, id, parentId, tags, metadata) {
      const { langgraph_node: node } = fieldsOf(metadata)
      const isNode = Array.isArray(tags) && tags.some((tag) => /^graph:step:/.test(tag))
      const parent = steps.get(parentId)
      if (isNode && parent) branchOff(parent)
      const step = begin(id, parentId)
      if (!step) return
      if (isNode && typeof node === 'string' && node !== '__start__') step.node = node
      // A graph whose stream was abandoned never reports its end, so only its nodes keep the trace open.
      const { lifetime } = step.scope
      step.end = isNode ? lifetime.hold() : lifetime.expectMore()
      if (isNode) branchOff(step)
    },
    handleChainEnd(update, id) {
      const step = steps.get(id)
      if (step?.node && !step.scope.guards.signal.aborted) {
        const { scope, lane, node: name } = step
        recordRefused(step, update)
        scope.record(() => stateDraft(plainUpdate(update), { name, diff: plainUpdate(update) }), lane)
      }
      end(id)
    },
    handleChainError: (_error, id) => end(id),
  }
  // Without these, LangChain runs a handler in the background and ignores what it throws.
  return Object.assign(hooks, { raiseError: true, awaitHandlers: true })
}
