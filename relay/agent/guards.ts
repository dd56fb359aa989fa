import type { Loop } from '../model/agent-runs/loops.ts'
import { tokensOf } from '../model/base/agent-calls.ts'
import { fieldsOf } from '../model/base/json.ts'
import type { SentDraft } from '../model/line.ts'
import { GuardrailError } from './guardrail-error.ts'
import type { Release } from './lifetime.ts'
import type { TraceOptions } from './types.ts'

export interface Totals {
  llmCalls: number
  toolCalls: number
  events: number
  tokens: number
}

/** The limits of one `trace`. */
export interface Guards {
  signal: AbortSignal
  totals: Totals
  /** Counts a call against this trace and every enclosing trace. */
  count(draft: SentDraft, loop: Loop | undefined): void
  /**
   * Makes the time limit's timer keep the process alive, while something awaits the run.
   * An unread stream does not call this.
   */
  keepAwake(): Release
  /**
   * Whether one more line may be recorded after a stop. Calls that were in progress may still report, but an
   * agent that ignores the stop must not fill the disk.
   */
  allowLateLine(): boolean
  release(): void
}

interface Surroundings {
  /** The guards of the enclosing trace. */
  outer: Guards | undefined
  /** Called before the signal aborts, whether the stop began in this trace or in an enclosing one. */
  onStop(error: unknown): void
}

const COUNTED = [
  ['maxLlmCalls', 'llmCalls'],
  ['maxToolCalls', 'toolCalls'],
  ['maxEvents', 'events'],
  ['maxTokens', 'tokens'],
] as const

const MAX_LATE_LINES = 20

export function startGuards(limits: TraceOptions, { outer, onStop }: Surroundings): Guards {
  const { maxDurationS, stopOnLoop } = limits
  const controller = new AbortController()
  const totals = { llmCalls: 0, toolCalls: 0, events: 0, tokens: 0 }
  const startedAt = performance.now()
  const seconds = (): number => Math.round(performance.now() - startedAt) / 1000
  const waiters = new Set<object>()
  let lateLines = 0

  function stop(error: unknown): void {
    if (controller.signal.aborted) return
    onStop(error)
    controller.abort(error)
  }
  const trip = (...cause: ConstructorParameters<typeof GuardrailError>): void =>
    stop(new GuardrailError(...cause))
  const follow = (): void => stop(outer?.signal.reason)
  const timeUp = (limit: number): void => trip('maxDurationS', limit, Math.max(limit, seconds()))
  const timer =
    maxDurationS === undefined ? undefined : setTimeout(timeUp, maxDurationS * 1000, maxDurationS).unref()
  outer?.signal.addEventListener('abort', follow)

  return {
    signal: controller.signal,
    totals,
    count(draft, loop) {
      totals.events++
      if (draft.kind === 'tool') totals.toolCalls++
      if (draft.kind === 'llm') totals.llmCalls++
      totals.tokens += tokensOf(fieldsOf(draft.data).usage)?.total ?? 0
      if (loop && stopOnLoop) {
        const turns = stopOnLoop === true ? loop.repetitions : stopOnLoop
        if (loop.repetitions >= turns) trip('stopOnLoop', turns, loop.repetitions, loop.pattern)
      }
      for (const [guardrail, total] of COUNTED) {
        const limit = limits[guardrail] ?? Infinity
        if (totals[total] > limit) trip(guardrail, limit, totals[total])
      }
      // Check the time here too, because a run that never yields to the event loop keeps the timer from firing.
      if (maxDurationS !== undefined && seconds() >= maxDurationS) timeUp(maxDurationS)
      outer?.count(draft, loop)
      // A trace that has ended no longer listens to the outer one.
      if (outer?.signal.aborted) follow()
    },
    keepAwake() {
      const waiter = {}
      const releaseOuter = outer?.keepAwake()
      waiters.add(waiter)
      timer?.ref()
      return () => {
        waiters.delete(waiter)
        if (waiters.size === 0) timer?.unref()
        releaseOuter?.()
      }
    },
    allowLateLine: () => ++lateLines <= MAX_LATE_LINES,
    release() {
      clearTimeout(timer)
      outer?.signal.removeEventListener('abort', follow)
    },
  }
}
