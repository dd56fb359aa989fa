import { type ToolRequest, toolRequestsOf } from './agent-calls.ts'
import { fieldsOf, type JsonFields } from './json.ts'

export interface Message {
  role: string
  text: string
  calls: ToolRequest[]
}

/** Maps the role names of each provider and framework to the standard ones. */
const ROLES = new Map(
  Object.entries({
    system: ['system', 'developer'],
    user: ['user', 'human'],
    assistant: ['assistant', 'ai', 'model'],
    tool: ['tool'],
  }).flatMap(([role, names]) => names.map((name) => [name, role])),
)
const CALL_PARTS = new Set<unknown>(['tool_use', 'tool-call', 'tool_call', 'toolCall'])
const RESULT_ITEMS = new Set<unknown>(['function_call_output', 'function_call_result'])

/** The text of a message, whether it is a string or a list of parts. Anything else is returned as JSON. */
export function textOf(content: unknown): string {
  if (content === undefined || content === null) return ''
  if (typeof content === 'string') return content
  const { text } = fieldsOf(content)
  if (typeof text === 'string') return text
  return Array.isArray(content) ? content.map(textOf).join('\n') : JSON.stringify(content)
}

/** Anthropic, Gemini and the AI SDK put tool calls among the parts of a message's content. */
function callsAmong(parts: unknown): ToolRequest[] {
  const callIn = (part: JsonFields): unknown =>
    part.functionCall ?? (CALL_PARTS.has(part.type) ? { name: part.toolName, ...part } : [])
  return toolRequestsOf(Array.isArray(parts) ? parts.map(fieldsOf).flatMap(callIn) : [])
}

/** Parses a chat message in any library's format, and normalises its role. Returns undefined for any other value. */
export function chatMessageOf(value: unknown): Message | undefined {
  const { lc, id, kwargs, '@type': className } = fieldsOf(value)
  const fields = fieldsOf(lc ? kwargs : value)
  const { role, type, output, toolCalls, tool_calls, content = fields.parts } = fields
  if (type === 'function_call') return { role: 'assistant', text: '', calls: toolRequestsOf([fields]) }
  if (type === 'reasoning' && Array.isArray(fields.summary ?? content))
    return { role: 'assistant', text: '', calls: [] }
  if (RESULT_ITEMS.has(type)) return { role: 'tool', text: textOf(output), calls: [] }
  // A LangChain message's role is given by its class name.
  const name = role ?? (lc && Array.isArray(id) ? id.at(-1) : (className ?? type))
  const usual = typeof name === 'string' && ROLES.get(name.replace(/Message(Chunk)?$/, '').toLowerCase())
  const listed = toolRequestsOf(toolCalls ?? tool_calls)
  const calls = listed.length > 0 ? listed : callsAmong(content)
  if (!usual || (content === undefined && calls.length === 0)) return undefined
  return { role: usual, text: textOf(content), calls }
}

function messageOf(item: unknown, usualRole: string): Message {
  const { role, content, output, toolCalls, tool_calls } = fieldsOf(item)
  if (output !== undefined && role === undefined) return { role: 'tool', text: textOf(output), calls: [] }
  const [call] = callsAmong([item])
  if (call) return { role: 'assistant', text: '', calls: [call] }
  const known = chatMessageOf(item)
  if (known?.text || known?.calls.length) return { ...known, role: role === 'developer' ? role : known.role }
  if (typeof role !== 'string') return { role: usualRole, text: textOf(item), calls: [] }
  const calls = toolRequestsOf(toolCalls ?? tool_calls)
  return { role, text: textOf(content === undefined && calls.length === 0 ? item : content), calls }
}

/** A prompt or a response, in whichever shape it was recorded, as a conversation. */
export function messagesOf(value: unknown, usualRole: 'user' | 'assistant'): Message[] {
  if (value === undefined || value === null || value === '') return []
  return (Array.isArray(value) ? value : [value]).map((item) => messageOf(item, usualRole))
}
