import { clip, duration, plural, quote, words } from '../../plain.ts'
import { tokensOf } from '../base/agent-calls.ts'
import { callText, callTone, conversationIn, failedText, replyOf, traceLabel } from '../base/agent-text.ts'
import { comparableCall, lastingText } from '../base/agent-values.ts'
import { defineKind, withAnyName } from '../base/kind.ts'
import * as is from '../base/schema.ts'

export const llm = defineKind({
  schema: withAnyName(is.anyObject),
  isEvidence: false,
  text(line) {
    const reply = replyOf(line)
    const said = reply
      .map((message) => message.text)
      .join(' ')
      .trim()
    const calls = reply.flatMap((message) => message.calls).map((call) => callText(call, 60))
    const asked = calls.length > 0 && `→ ${clip(calls.join(', '), 90)}`
    const tokens = tokensOf(line.data.usage)
    return words(
      traceLabel(line),
      line.name,
      failedText(line),
      said && quote(said, asked ? 60 : 140),
      asked,
      tokens && plural(tokens.total, 'token'),
      tokens?.cached && `(${tokens.cached} cached)`,
      line.ms !== undefined && duration(line.ms),
    )
  },
  // A model's wording differs on every run, so only its choice of tool calls is compared.
  step(line) {
    const calls = replyOf(line).flatMap((message) => message.calls.map((call) => comparableCall(call, line)))
    const choice = calls.length > 0 ? `called ${calls.sort().join('+')}` : 'answered'
    return { what: line.name, value: lastingText(failedText(line) ?? choice, line) }
  },
  tone: callTone,
  conversation: conversationIn,
})
