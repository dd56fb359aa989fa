import { setMaxListeners } from 'node:events'
import { LOOP_DEFAULTS, type Loop, type LoopSettings, loopLine } from '../model/agent-runs/loops.ts'
import type { SentDraft } from '../model/line.ts'
import { errorDraft, timedDraft, unfinishedDraft } from './drafts.ts'
import { type Guards, startGuards } from './guards.ts'
import { type Lane, openLane } from './lanes.ts'
import { type Lifetime, type Release, startLifetime } from './lifetime.ts'
import { type RunRecorder, reportOnce, type TraceWriter } from './recorder.ts'
import type { TraceOptions } from './types.ts'

/** Drafts are built lazily, inside a `try`, so that a fault in Tapline never reaches the agent. */
export type DraftOf = () => SentDraft

export interface Recorded {
  /** 0 if the line was not written. */
  seq: number
  loop?: Loop | undefined
}

export interface OpenCall {
  /** Records how the call ended. Without a draft, the call is recorded as unfinished. */
  finish(draftOf?: DraftOf): Recorded
}

/**
 * One `trace`. Nested traces share a recording, but each has its own limits,
 * masking and loop detection. No method throws.
 */
export interface Scope {
  /** The recording's id. */
  id: string
  guards: Guards
  lane: Lane
  lifetime: Lifetime
  /** Records a line and counts it against the limits. If a guardrail trips, `guards.signal` aborts. */
  record(draftOf: DraftOf, lane?: Lane): Recorded
  /** Marks the start of a call. If the run stops first, `draftOf` is called and its draft is recorded as unfinished. */
  begin(draftOf: DraftOf, lane?: Lane): OpenCall
  recordError(error: unknown, name?: string): void
  /** Makes the trace end with the status `error`. */
  markFailed(): void
  /** Records the error, and marks the trace as failed. */
  fail(error: unknown): void
  nest(name: string, options: TraceOptions): Scope
  /** Whether the traced function, a call or a stream is still running, in this trace or a nested one. */
  isBusy(): boolean
  /**
   * Closes the trace early, as when its process exits.
   * A busy trace is then listed as interrupted, unless it had failed.
   */
  abandon(): void
}

interface Run {
  recorder: RunRecorder
  /** The errors that are already recorded. An error propagates through nested traces, and only the first records it. */
  errors: Set<unknown>
  /** Called each time that the run begins, resumes or ends. */
  onLive(root: Scope, isLive: boolean): void
}

interface Place {
  run: Run
  traceWriter: TraceWriter
  lane: Lane
  outer?: Pick<Scope, 'guards' | 'lifetime'> & { nested: Set<Scope> }
}

const NOT_RECORDED: Recorded = { seq: 0 }

function loopSettings(options: TraceOptions, usual: LoopSettings): LoopSettings {
  const { loopRepetitions = usual.loopRepetitions, loopLength = usual.loopLength, stopOnLoop } = options
  const stopAt = typeof stopOnLoop === 'number' ? stopOnLoop : Infinity
  return { loopRepetitions: Math.min(loopRepetitions, stopAt), loopLength }
}

/** A trace with its own loop settings, such as one that polls, is kept out of the outer trace's loop detection. */
function nestedLane(outer: Lane, options: TraceOptions): Lane {
  const settings = loopSettings(options, outer.settings)
  const isSame =
    settings.loopRepetitions === outer.settings.loopRepetitions &&
    settings.loopLength === outer.settings.loopLength
  return isSame ? outer.branch() : openLane(settings)
}

function openScope(options: TraceOptions, { run, traceWriter, lane, outer }: Place): Scope {
  const openCalls = new Set<OpenCall>()
  const nested = new Set<Scope>()
  let status: 'ok' | 'error' | 'interrupted' = 'ok'
  let releaseOuter: Release | undefined

  const guards = startGuards(options, {
    outer: outer?.guards,
    onStop(error) {
      // Record the failure first, since finishing the last open call may end the trace.
      scope.fail(error)
      for (const call of openCalls) call.finish()
    },
  })
  // Any number of calls may listen to the signal at once.
  setMaxListeners(0, guards.signal)

  function enter(): void {
    releaseOuter = outer?.lifetime.hold()
    outer?.nested.add(scope)
    if (outer) traceWriter.write({ kind: 'run', name: 'entered', data: { mask: options.mask && undefined } })
    else run.onLive(scope, true)
  }

  function leave(): void {
    guards.release()
    lane.close()
    if (outer) {
      traceWriter.write({ kind: 'run', name: 'left', data: { status } })
      outer.nested.delete(scope)
      releaseOuter?.()
      return
    }
    if (status !== 'interrupted')
      traceWriter.write({ kind: 'run', name: 'ended', data: { status, ...guards.totals } })
    run.recorder.close()
    run.onLive(scope, false)
  }

  const lifetime = startLifetime({
    onEnd: leave,
    onResume() {
      if (status === 'interrupted') status = 'ok'
      if (!outer) traceWriter.write({ kind: 'run', name: 'resumed', data: {} })
      enter()
    },
  })

  function guarded(work: () => Recorded): Recorded {
    const release = lifetime.hold()
    try {
      return work()
    } catch (error) {
      reportOnce(error)
      return NOT_RECORDED
    } finally {
      release()
    }
  }

  function record(draftOf: DraftOf, inLane = lane, startedAt?: number): Recorded {
    const isStopped = guards.signal.aborted
    if (isStopped && !guards.allowLateLine()) return NOT_RECORDED
    return guarded(() => {
      const draft = draftOf()
      const seq = traceWriter.write({
        ...draft,
        data: { ...(draft.data as object), batch: inLane.batchWithin(lane) },
      })
      const loop = draft.kind === 'state' || isStopped ? undefined : inLane.detect(draft, seq, startedAt)
      if (loop?.isNew) traceWriter.write(loopLine(loop))
      guards.count(draft, loop)
      return { seq, loop }
    })
  }

  const scope: Scope = {
    id: run.recorder.id,
    guards,
    lane,
    lifetime,
    record,
    begin(draftOf, inLane) {
      if (guards.signal.aborted) return { finish: (finished) => (finished ? record(finished) : NOT_RECORDED) }
      const startedAt = performance.now()
      const releases = [guards.keepAwake(), lifetime.hold()]
      const call: OpenCall = {
        finish(finished) {
          if (!openCalls.delete(call)) return NOT_RECORDED
          const recorded = finished
            ? record(() => timedDraft(finished(), startedAt), inLane, startedAt)
            : guarded(() => ({ seq: traceWriter.write(unfinishedDraft(draftOf(), startedAt)) }))
          for (const release of releases) release()
          return recorded
        },
      }
      openCalls.add(call)
      return call
    },
    recordError(error, name) {
      if (run.errors.has(error)) return
      run.errors.add(error)
      guarded(() => ({ seq: traceWriter.write(errorDraft(error, name)) }))
    },
    markFailed() {
      status = 'error'
    },
    fail(error) {
      scope.markFailed()
      scope.recordError(error)
    },
    nest: (name, own) =>
      openScope(own, {
        run,
        traceWriter: traceWriter.nest(name, own),
        lane: nestedLane(lane, own),
        outer: { guards, lifetime, nested },
      }),
    isBusy: () => lifetime.countHolds() > nested.size || [...nested].some((inner) => inner.isBusy()),
    abandon() {
      if (status === 'ok' && scope.isBusy()) status = 'interrupted'
      for (const inner of nested) inner.abandon()
      for (const call of openCalls) call.finish()
      lifetime.end()
    },
  }
  enter()
  return scope
}

/** The outermost trace of a run. The caller holds its lifetime. */
export function openRun(
  recorder: RunRecorder,
  settings: TraceOptions,
  onLive: Run['onLive'] = () => {},
): Scope {
  const lane = openLane(loopSettings(settings, LOOP_DEFAULTS))
  return openScope(settings, {
    run: { recorder, errors: new Set(), onLive },
    traceWriter: recorder.traceWriter,
    lane,
  })
}
