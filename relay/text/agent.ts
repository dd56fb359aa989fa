import { callText } from '../model/base/agent-text.ts'
import { isObject } from '../model/base/json.ts'
import type { Message } from '../model/base/messages.ts'
import { asStored, kindOf, type Line } from '../model/line.ts'
import { clip, plain, plural } from '../plain.ts'

const MESSAGE_BYTES = 1500
const LAST_MESSAGES = 8

export function conversationOf(line: Line): Message[] {
  return kindOf(line).conversation?.(line) ?? []
}

/** The rows are indented, so that nothing a model said can pass for Tapline's own output. */
export function conversationText(messages: Message[]): string[] {
  const leftOut = messages.length - LAST_MESSAGES
  const rows = messages
    .slice(-LAST_MESSAGES)
    .flatMap(({ role, text, calls }) => [
      `  ${clip(role, 40)}:`,
      ...(text ? text.slice(0, MESSAGE_BYTES).split(/\r?\n/) : []).map((row) => `    ${plain(row)}`),
      ...(text.length > MESSAGE_BYTES ? [`    … ${plural(text.length, 'character')} in all`] : []),
      ...calls.map((call) => `    → ${plain(callText(call, 400))}`),
    ])
  return leftOut > 0 ? [`  … ${plural(leftOut, 'earlier message')}`, ...rows] : rows
}

const SPOKEN = /^(prompt|messages|history|userMessage|response|text|reasoning|thinking|toolCalls)$/

/** A line's data without the parts that are shown separately: its conversation and its stack. */
export function remainingData(line: Line): unknown {
  const { data, stack } = asStored(line)
  if (!isObject(data)) return data
  const hasConversation = conversationOf(line).length > 0
  const isShown = (key: string): boolean =>
    (hasConversation && SPOKEN.test(key)) || (key === 'stack' && data.stack === stack)
  return Object.fromEntries(Object.entries(data).filter(([key]) => !isShown(key)))
}
