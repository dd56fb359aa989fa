import { isError } from '../../probes/core/capture.ts'
import { tokensOf, toolRequestsOf } from '../model/base/agent-calls.ts'
import type { SentDraft } from '../model/line.ts'
import type { GuardrailError } from './guardrail-error.ts'
import type { LlmCall, StateOptions, ToolCall } from './types.ts'

/** A call's line is timestamped at the call's start, as a request's line is. */
function timing(ms: number | undefined): Pick<SentDraft, 'at' | 'ms'> {
  return ms !== undefined && Number.isFinite(ms) && ms >= 0
    ? { at: Date.now() - Math.round(ms), ms: Math.round(ms) }
    : {}
}

/**
 * Converts the `DOMException` that a timeout or an abort throws. Node keeps its name and message in getters,
 * and capturing never runs getters.
 */
function readable(error: unknown): unknown {
  if (!(error instanceof DOMException)) return error
  return Object.assign(new Error(error.message), { name: error.name, stack: error.stack })
}

export function llmDraft({ model, durationMs, usage, toolCalls, error, ...rest }: LlmCall): SentDraft {
  const data = {
    ...rest,
    error: readable(error),
    toolCalls: toolCalls?.length ? toolRequestsOf(toolCalls) : undefined,
    usage: tokensOf(usage),
  }
  return { kind: 'llm', name: String(model ?? 'model'), ...timing(durationMs), data }
}

export function toolDraft({ name, durationMs, error, ...rest }: ToolCall): SentDraft {
  const data = { ...rest, error: readable(error) }
  return { kind: 'tool', name: String(name ?? 'tool'), ...timing(durationMs), data }
}

/** Sets a call's duration to the time since `startedAt`, unless the call already has a duration. */
export function timedDraft(draft: SentDraft, startedAt: number): SentDraft {
  return { ...timing(performance.now() - startedAt), ...draft }
}

export function unfinishedDraft(draft: SentDraft, startedAt: number): SentDraft {
  const data = { ...(draft.data as object), unfinished: true }
  return { ...draft, ...timing(performance.now() - startedAt), data }
}

export function errorDraft(error: unknown, usualName = 'exception'): SentDraft {
  if (!isError(error)) return { kind: 'error', name: usualName, data: { value: error } }
  const { name, message, stack, cause, guardrail, threshold, actual } = error as Partial<GuardrailError>
  const data = { name, message, stack, cause: readable(cause), guardrail, threshold, actual }
  return { kind: 'error', name: guardrail ? 'guardrail' : usualName, data }
}

export function stateDraft(state: unknown, { name = 'state', ...rest }: StateOptions): SentDraft {
  return { kind: 'state', name: String(name), data: { state: state ?? null, ...rest } }
}
