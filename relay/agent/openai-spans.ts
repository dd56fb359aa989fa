/** Reads the spans of the OpenAI Agents SDK by their fields alone, without importing the SDK. */
import { decodeArguments } from '../model/base/agent-calls.ts'
import { fieldsOf } from '../model/base/json.ts'
import { textOf } from '../model/base/messages.ts'
import type { SentDraft } from '../model/line.ts'
import { llmDraft, toolDraft } from './drafts.ts'
import { type Fields, listOf } from './list-of.ts'
import type { LlmCall } from './types.ts'

export interface Span {
  spanId?: string
  parentId?: string | null
  spanData: { type: string }
  startedAt: string | null
  endedAt: string | null
  error: { message: string; data?: unknown } | null
}

export function promptOf(instructions: unknown, input: unknown): unknown[] {
  const messages = typeof input === 'string' ? [{ role: 'user', content: input }] : listOf(input)
  return [...(instructions ? [{ role: 'system', content: instructions }] : []), ...messages]
}

/** A call through the Responses API. */
function responseCall({ _input, _response }: Fields): LlmCall {
  const { model, output, usage, instructions, temperature } = fieldsOf(_response)
  const ofType = (type: string): Fields[] => listOf(output).filter((item) => item.type === type)
  return {
    model: String(model ?? 'model'),
    prompt: promptOf(instructions, _input),
    response: textOf(ofType('message').map((item) => item.content)),
    reasoning: textOf(ofType('reasoning').map((item) => item.summary)) || undefined,
    toolCalls: ofType('function_call'),
    usage,
    temperature: typeof temperature === 'number' ? temperature : undefined,
  }
}

/** A call through Chat Completions, or through a model of the user's own. */
function generationCall({ model, input, output, usage }: Fields): LlmCall {
  const [completion] = listOf(output)
  const [choice] = listOf(completion?.choices)
  const { content, tool_calls, reasoning, reasoning_content } = fieldsOf(choice?.message)
  const reply = choice
    ? {
        response: content,
        reasoning: reasoning ?? reasoning_content,
        toolCalls: listOf(tool_calls),
        stopReason: choice.finish_reason as string,
      }
    : { response: output }
  return { model: String(model ?? 'model'), prompt: input, usage: usage ?? completion?.usage, ...reply }
}

export function draftOf(
  { spanData, startedAt, endedAt, error: failure }: Span,
  tools?: unknown[],
): SentDraft {
  const data = fieldsOf(spanData)
  const cause = fieldsOf(failure?.data).error
  const error = failure ? [failure.message, textOf(cause)].filter(Boolean).join(': ') : undefined
  const outcome = { error, durationMs: Date.parse(endedAt ?? '') - Date.parse(startedAt ?? '') }
  if (spanData.type === 'response') return llmDraft({ ...responseCall(data), tools, ...outcome })
  if (spanData.type === 'generation') return llmDraft({ ...generationCall(data), tools, ...outcome })
  if (spanData.type === 'handoff')
    return toolDraft({ name: 'handoff', args: { from: data.from_agent, to: data.to_agent }, ...outcome })
  return toolDraft({
    name: String(data.name),
    args: decodeArguments(data.input),
    result: data.output,
    ...outcome,
  })
}
