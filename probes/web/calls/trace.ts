import type { CallBatch, SiteId, WireCall } from '../../core/calls-wire.ts'

/** What the tracer has gathered since the last `take`. */
export interface Gathered extends Omit<CallBatch, 'calls' | 'counts'> {
  calls: DescribedCall[]
  /** The functions that have a `count`. */
  ran: Counted[]
  /** When the earliest of these calls happened. */
  since: number
}

export interface DescribedCall extends WireCall {
  /** The function's own name, which says whether its result is a secret. */
  name?: string
  /** The person was entering a secret, so any value of the call may be a piece of it. */
  isSecret: boolean
}

export interface Counted {
  site: SiteId
  /** How often the function has been called since the last batch. */
  count: number
}

/** The probe's side of the tracer. Traced code sees only the hooks. */
export interface Trace {
  /** Returns what has been gathered, and starts a new batch. `withUnsettled` adds the async calls that still wait. */
  take(withUnsettled?: boolean): Gathered
  /** Resets each function's budget of described calls, because the person has done something new. */
  renew(): void
  /** Drops what has been gathered, but still reports every script that has loaded. */
  forget(): void
  /** Ends the current task, so that the next call begins a new one. */
  endTask(): void
  /** Gives an uncaught error's value to the calls that it unwound. */
  explain(error: unknown): void
  /** When the app's code last handled a tap, a key or other input from the person. */
  handledAt: number
  /** Called at the end of each task that added a call. */
  onDescribed?(): void
}

export function nothingGathered(): Gathered {
  return { loaded: [], calls: [], catches: [], stalls: [], ran: [], since: 0 }
}
