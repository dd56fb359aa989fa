/** Runs that an agent in another language reports over HTTP. They get the same masking and guardrails as a `trace`. */
import { Refusal, UsageError } from '../errors.ts'
import type { JsonObject } from '../ingest/json.ts'
import type { SentDraft } from '../model/line.ts'
import { llmDraft, stateDraft, toolDraft } from './drafts.ts'
import type { GuardrailError } from './guardrail-error.ts'
import { parseEvent, parseStart, type RunEvent } from './http-events.ts'
import type { Release } from './lifetime.ts'
import { openRunRecorder } from './recorder.ts'
import { type OpenCall, openRun, type Recorded, type Scope } from './scope.ts'
import { checkSettings, readSettings } from './settings.ts'
import type { LlmCall, ToolCall, TraceOptions } from './types.ts'

export interface Decision {
  ok: true
  /** Why the agent must stop, or null if it may go on. */
  stop: Pick<GuardrailError, 'guardrail' | 'threshold' | 'actual' | 'message'> | null
  /** The `seq` of the event's line, or 0 if it was not written. */
  seq?: number
  loop?: { pattern: string; repetitions: number } | undefined
  /** The number to send with the outcome of a pending call. */
  call?: number
}

export interface HttpRuns {
  start(body: JsonObject): Decision & { id: string }
  report(id: string, body: JsonObject): Decision
  /** The server is ending. Runs that are still going are left as interrupted. */
  close(): void
}

type CallEvent = Extract<RunEvent, { type: 'llm' | 'tool' }>

interface HttpTrace {
  scope: Scope
  release: Release
  pending: Map<number, { open: OpenCall; began: CallEvent }>
  callCount: number
  /** Restarts the idle timers. Called whenever the client sends something. */
  touch(): void
}

/** A client may die silently. After this long, its run is listed as interrupted until the client sends something again. */
const QUIET_MS = 120_000
const FORGET_MS = 24 * 3600_000

function callDraft({ type, pending: _pending, call: _call, ...fields }: CallEvent): SentDraft {
  return type === 'llm' ? llmDraft(fields as LlmCall) : toolDraft(fields as ToolCall)
}

function errorOf(thrown: NonNullable<Extract<RunEvent, { type: 'end' }>['error']>): Error {
  const { name = 'Error', message, stack } = typeof thrown === 'string' ? { message: thrown } : thrown
  return Object.assign(new Error(message), { name, stack })
}

function decisionOf({ guards: { signal } }: Scope, recorded?: Recorded): Decision {
  const { guardrail, threshold, actual, message } = signal.reason ?? {}
  const loop = recorded?.loop && { pattern: recorded.loop.pattern, repetitions: recorded.loop.repetitions }
  const stop = signal.aborted ? { guardrail, threshold, actual, message } : null
  return { ok: true, stop, ...(recorded && { seq: recorded.seq, loop }) }
}

function reportCall(trace: HttpTrace, event: CallEvent): Decision {
  const { scope, pending } = trace
  if (event.pending) {
    const call = ++trace.callCount
    pending.set(call, { open: scope.begin(() => callDraft(event)), began: event })
    return { ...decisionOf(scope), call }
  }
  if (event.call === undefined)
    return decisionOf(
      scope,
      scope.record(() => callDraft(event)),
    )
  const { open, began } = pending.get(event.call) ?? {}
  if (!open || began?.type !== event.type) {
    const hint = 'Send the "call" from the reply to a pending event of the same type, once.'
    throw new Refusal(400, {
      code: 'unknown_call',
      message: `No ${event.type} call ${event.call} is pending.`,
      hint,
    })
  }
  pending.delete(event.call)
  const whole = { ...began, ...event } as CallEvent
  return decisionOf(
    scope,
    open.finish(() => callDraft(whole)),
  )
}

function reportEvent(trace: HttpTrace, event: RunEvent): Decision {
  const { scope } = trace
  switch (event.type) {
    case 'state': {
      const { type: _type, state, ...options } = event
      return decisionOf(
        scope,
        scope.record(() => stateDraft(state, options as object)),
      )
    }
    case 'error':
      scope.recordError(errorOf(event.error))
      return decisionOf(scope)
    case 'end':
      // A client that was told to stop sends the stop back as its error, which the run has already recorded.
      if (event.error !== undefined && !scope.guards.signal.aborted) scope.fail(errorOf(event.error))
      for (const { open } of trace.pending.values()) open.finish()
      trace.pending.clear()
      trace.release()
      return decisionOf(scope)
    default:
      return reportCall(trace, event)
  }
}

function asRefusal(read: () => TraceOptions): TraceOptions {
  try {
    return read()
  } catch (error) {
    throw error instanceof UsageError ? new Refusal(400, error) : error
  }
}

export function createHttpRuns(folder: string): HttpRuns {
  const traces = new Map<string, HttpTrace>()

  function find(id: string): HttpTrace {
    const trace = traces.get(id)
    if (trace) return trace
    const hint = 'Start one with POST /runs. A run does not outlast a restart of Tapline.'
    throw new Refusal(404, { code: 'unknown_run', message: 'There is no such run.', hint })
  }

  function forget(run: Scope): void {
    run.abandon()
    for (const [id, { scope }] of traces) if (scope.id === run.id) traces.delete(id)
  }

  function openOutermost(name: string, options: object): Pick<HttpTrace, 'scope' | 'touch'> {
    const settings = asRefusal(() => readSettings(options, folder))
    const recorder = openRunRecorder({ name, settings, folder, describe: () => ({ via: 'http' }) })
    const scope = openRun(recorder, settings)
    const timers = [
      setTimeout(() => (scope.lifetime.isEnded() ? forget(scope) : recorder.close()), QUIET_MS).unref(),
      setTimeout(forget, FORGET_MS, scope).unref(),
    ]
    return { scope, touch: () => timers.forEach((timer) => void timer.refresh()) }
  }

  function openNested(outer: HttpTrace, name: string, options: object): Pick<HttpTrace, 'scope' | 'touch'> {
    return {
      scope: outer.scope.nest(
        name,
        asRefusal(() => checkSettings(options)),
      ),
      touch: outer.touch,
    }
  }

  let nestedCount = 0
  return {
    start(body) {
      const { name, parent, ...options } = parseStart(body)
      const outer = parent === undefined ? undefined : find(parent)
      if (outer?.scope.guards.signal.aborted) return { ...decisionOf(outer.scope), id: parent as string }
      const { scope, touch } = outer ? openNested(outer, name, options) : openOutermost(name, options)
      const id = outer ? `${scope.id}.${++nestedCount}` : scope.id
      const release = scope.lifetime.hold()
      // End the trace on a stop, because the client may hang, or never send `end`.
      scope.guards.signal.addEventListener('abort', release)
      traces.set(id, { scope, release, touch, pending: new Map(), callCount: 0 })
      touch()
      return { ...decisionOf(scope), id }
    },
    report(id, body) {
      const trace = find(id)
      trace.touch()
      return reportEvent(trace, parseEvent(body))
    },
    close() {
      for (const { scope } of traces.values()) forget(scope)
    },
  }
}
