import { clip, compact } from '../../plain.ts'
import { agentFields, type ToolRequest, toolRequestsOf } from './agent-calls.ts'
import { failureText } from './app-errors.ts'
import { fieldsOf, type JsonFields } from './json.ts'
import type { Tone } from './kind.ts'
import { type Message, messagesOf } from './messages.ts'

/** Text helpers shared by the kinds of line in an agent's run. */

type AgentLine = { data: JsonFields }

export function callText({ name, args }: ToolRequest, room = 100): string {
  if (args === undefined || args === null) return `${name}()`
  return `${name}(${clip(typeof args === 'string' ? args : compact(args, room), room)})`
}

/** The nested trace that a line belongs to, such as "research/reader". Empty for the run's top-level trace. */
export function traceOf({ data }: { data: unknown }): string {
  const { trace } = fieldsOf(data)
  // A conversation's event may have a stack trace under that name.
  return typeof trace === 'string' && /^.{1,1000}$/.test(trace) ? trace : ''
}

export function traceLabel(line: { data: unknown }): string {
  const trace = traceOf(line)
  return trace && `[${clip(trace, 40)}]`
}

/** Why a call has no result. */
export function failedText(line: AgentLine): string | undefined {
  if (line.data.unfinished === true) return 'unfinished'
  const { error } = agentFields(line)
  return error ? `failed: ${failureText(error)}` : undefined
}

export function callTone(line: AgentLine): Tone | undefined {
  if (agentFields(line).error) return 'error'
  return line.data.unfinished === true ? 'warning' : undefined
}

export function replyOf(line: AgentLine): Message[] {
  const calls = toolRequestsOf(line.data.toolCalls)
  const messages = messagesOf(agentFields(line).response, 'assistant')
  if (calls.length === 0) return messages
  const last = messages.pop() ?? { role: 'assistant', text: '', calls: [] }
  return [...messages.map((message) => ({ ...message, calls: [] })), { ...last, calls }]
}

export function conversationIn(line: AgentLine): Message[] {
  const { prompt, reasoning } = agentFields(line)
  const thoughts = messagesOf(reasoning, 'assistant').map((message) => ({ ...message, role: 'reasoning' }))
  return [...messagesOf(prompt, 'user'), ...thoughts, ...replyOf(line)]
}
