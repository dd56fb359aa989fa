/** Reads LangChain's objects by their fields alone, without importing LangChain. */
import { fieldsOf } from '../model/base/json.ts'
import { listOf } from './list-of.ts'
import type { LlmCall, ToolCall } from './types.ts'

const ROLES: Record<string, string> = { human: 'user', ai: 'assistant' }

/** Converts a message to `{role, content}`, without the class's internal fields. Any other value is returned unchanged. */
export function plainMessage(value: unknown): unknown {
  const message = value as { _getType?(): string } | undefined
  if (typeof message?._getType !== 'function') return value
  const type = message._getType()
  const { content, tool_calls: calls, role = ROLES[type] ?? type } = fieldsOf(value)
  return { role, content, ...(Array.isArray(calls) && calls.length > 0 && { toolCalls: calls }) }
}

export function plainUpdate(update: unknown): unknown {
  const { messages } = fieldsOf(update)
  return Array.isArray(messages)
    ? { ...fieldsOf(update), messages: messages.map(plainMessage) }
    : plainMessage(update)
}

export function classOf(serialized: unknown): string {
  const { name, id } = fieldsOf(serialized)
  return String(name ?? (Array.isArray(id) ? id.at(-1) : 'unknown'))
}

export function replyOf(output: unknown): Partial<LlmCall> {
  const { generations, llmOutput } = fieldsOf(output)
  const { text, message, generationInfo } = fieldsOf(
    Array.isArray(generations) ? generations.flat()[0] : undefined,
  )
  const { content, tool_calls, invalid_tool_calls, usage_metadata, response_metadata, additional_kwargs } =
    fieldsOf(message)
  const thoughts = (Array.isArray(content) ? content : []).flatMap(
    (part) => fieldsOf(part).thinking ?? fieldsOf(part).reasoning ?? [],
  )
  const { finish_reason, stop_reason } = { ...fieldsOf(generationInfo), ...fieldsOf(response_metadata) }
  return {
    response: text,
    reasoning: thoughts.join('\n') || fieldsOf(additional_kwargs).reasoning_content,
    toolCalls: [...listOf(tool_calls), ...listOf(invalid_tool_calls)],
    usage: usage_metadata ?? fieldsOf(llmOutput).tokenUsage,
    stopReason: (finish_reason ?? stop_reason) as string | undefined,
  }
}

/** LangGraph also throws to wait for a person, and to hand over to another graph. Neither is a failure. */
export function outcomeOfThrow(error: unknown): Partial<ToolCall> {
  const { name, interrupts, command } = fieldsOf(error)
  if (name === 'ParentCommand') return { result: { goto: fieldsOf(command).goto } }
  if (name === 'GraphInterrupt' || name === 'NodeInterrupt')
    return { result: { interrupted: listOf(interrupts).map(({ value }) => value) } }
  return { error }
}

/** The tool messages in a node's update that report a failure. An update may be a list, or a `Command`. */
export function failedToolMessages(update: unknown): { id: unknown; content: unknown }[] {
  return [update]
    .flat()
    .flatMap((part) => fieldsOf(fieldsOf(part).update ?? part).messages ?? part)
    .map(fieldsOf)
    .filter(({ status, tool_call_id }) => status === 'error' && tool_call_id !== undefined)
    .map(({ tool_call_id: id, content }) => ({ id, content }))
}
