import type { Json } from '../../probes/core/wire.ts'
import { textOf, tokensOf } from '../model/base/agent-calls.ts'
import { fieldsOf } from '../model/base/json.ts'
import type { SentDraft } from '../model/line.ts'
import { createMasking, maskJson } from '../store/masking.ts'
import type { JsonObject } from './json.ts'

export function isAgentDbgEvent(value: unknown): value is JsonObject {
  const { event_type, ts } = fieldsOf(value)
  return typeof event_type === 'string' && !Number.isNaN(Date.parse(textOf(ts)))
}

function errorOf(error: Json | undefined): Json | undefined {
  const { error_type: name, ...rest } = fieldsOf(error)
  return name === undefined ? (error ?? undefined) : ({ name, ...rest } as Json)
}

function translate(
  { event_type: type, name: given, payload }: JsonObject,
  seqs: Map<unknown, number>,
): SentDraft {
  const name = textOf(given ?? type)
  const { status, error, ...fields } = fieldsOf(payload)
  const failure = errorOf(error) ?? (status === 'error' ? 'failed' : undefined)
  switch (type) {
    case 'RUN_START': {
      const { run_name, ...rest } = fields
      return { kind: 'run', name: 'started', data: { name: run_name, ...rest } }
    }
    case 'RUN_END':
      return { kind: 'run', name: 'ended', data: payload }
    case 'LLM_CALL': {
      const { model: _model, usage, stop_reason: stopReason, ...rest } = fields
      // AgentDbg may have masked its own token counts, which leaves no numbers to read.
      return { kind: 'llm', name, data: { ...rest, stopReason, usage: tokensOf(usage), error: failure } }
    }
    case 'TOOL_CALL':
      return { kind: 'tool', name, data: { args: fields.args, result: fields.result, error: failure } }
    case 'STATE_UPDATE':
      return { kind: 'state', name, data: payload }
    case 'ERROR': {
      const stack = typeof fields.stack === 'string' ? fields.stack : undefined
      return {
        kind: 'error',
        name: fields.guardrail ? 'guardrail' : 'exception',
        data: errorOf(payload),
        stack,
      }
    }
    case 'LOOP_WARNING': {
      const { evidence_event_ids: ids, ...rest } = fields
      const evidence = (Array.isArray(ids) ? ids : []).flatMap((id) => seqs.get(id) ?? [])
      return { kind: 'loop', name, data: { ...rest, evidence } }
    }
    default:
      return { kind: 'probe', name, data: payload }
  }
}

/** Returns one line for each event, in order. The events are masked again, since AgentDbg misses keys such as `apiKey`. */
export function agentDbgDrafts(events: JsonObject[]): SentDraft[] {
  const own = createMasking().masker
  const masker = { ...own, hide: (secret: string) => (secret === '__REDACTED__' ? secret : own.hide(secret)) }
  const seqs = new Map<unknown, number>(events.map((event, index) => [event.event_id, index + 1]))
  return events.map((event) => {
    const at = Date.parse(textOf(event.ts))
    const { duration_ms: ms, meta, parent_id: parent } = maskJson(event, masker) as JsonObject
    const draft = translate(event, seqs)
    const more = {
      meta: Object.keys(fieldsOf(meta)).length > 0 ? meta : undefined,
      parent: seqs.get(parent ?? ''),
    }
    return {
      at,
      ...draft,
      ms: typeof ms === 'number' ? ms : undefined,
      data: { ...fieldsOf(draft.data), ...more },
    }
  })
}
