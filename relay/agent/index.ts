/** `tapline/agent` records an AI agent's own run. docs/agent-runs.md is its manual. */
import { currentScope, throwIfStopped } from './current.ts'
import { llmDraft, stateDraft, toolDraft } from './drafts.ts'
import { runTraced } from './run-traced.ts'
import type { DraftOf } from './scope.ts'
import type { LlmCall, RunContext, StateOptions, ToolCall, TraceOptions } from './types.ts'

export { GuardrailError } from './guardrail-error.ts'
export type { LlmCall, RunContext, ToolCall, TraceOptions }

/**
 * Runs `fn` and records what it does. Within another `trace` it joins that run. If `fn` returns a stream,
 * the run lasts until the stream ends.
 *
 * @example
 * await trace('refund', ({ signal }) => agent.run(task, { signal }), { stopOnLoop: true })
 */
export function trace<T>(
  name: string,
  fn: (run: RunContext) => T,
  options: TraceOptions = {},
): Promise<Awaited<T>> {
  return runTraced(name, fn, options)
}

function recordHere(draftOf: DraftOf): void {
  const scope = currentScope()
  scope?.record(draftOf)
  throwIfStopped(scope)
}

/** Records a finished call to a model. Throws only a `GuardrailError`. */
export function recordLlmCall(call: LlmCall): void {
  recordHere(() => llmDraft(call))
}

/** Records a finished call to a tool. Throws only a `GuardrailError`. */
export function recordToolCall(call: ToolCall): void {
  recordHere(() => toolDraft(call))
}

function startHere<Call extends object>(
  call: Call,
  draftOf: (call: Call) => ReturnType<DraftOf>,
): (outcome?: Partial<Call>) => void {
  const scope = currentScope()
  throwIfStopped(scope)
  const open = scope?.begin(() => draftOf(call))
  return (outcome) => {
    open?.finish(() => draftOf({ ...call, ...outcome }))
    throwIfStopped(scope)
  }
}

/**
 * Marks the start of a model call, and returns a function that records its outcome. If the run stops first,
 * the call is recorded as unfinished. Both functions throw only a `GuardrailError`.
 */
export function startLlmCall(call: LlmCall): (outcome?: Partial<LlmCall>) => void {
  return startHere(call, llmDraft)
}

/** Does for a tool what `startLlmCall` does for a model. */
export function startToolCall(call: ToolCall): (outcome?: Partial<ToolCall>) => void {
  return startHere(call, toolDraft)
}

/** Records the agent's state as it is now. Throws only a `GuardrailError`. */
export function recordState(state: unknown, options: StateOptions = {}): void {
  recordHere(() => stateDraft(state, options))
}
