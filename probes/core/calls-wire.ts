/** The interface between traced code and the tracer, and the format in which a page sends its trace. See docs/calls.md. */
import type { Json } from './wire.ts'

/** The one global that traced code uses. Where it is missing, that code runs as if it had not been changed. */
export const TRACER = '__taplineCall'

/** The global that a log point's code calls. Where it is missing, the log point does nothing. */
export const POINT_LOGGER = '__taplinePoint'

/** Identifies a function, `catch` or `await` in the app: its script's key, and its number within that script. */
export type SiteId = [script: string, site: number]

/** A "described" call: one whose values were kept, and not just counted. */
export interface WireCall {
  /** `id` and `end` order the call's start and end on one counter per page. An unsettled call has no `end`. */
  id: number
  end?: number | undefined
  /** The nearest caller that was described. An async caller may arrive in a later batch. */
  parent?: number | undefined
  site: SiteId
  /** When the call began, on the device's clock. */
  t: number
  /** The duration, if the call was timed. An async call is timed until its promise settles. */
  ms?: number | undefined
  /** The arguments, keyed by parameter name. */
  args?: Json | undefined
  /** The arguments were read when the call ended, so the function may have changed them. */
  isLate?: boolean | undefined
  returned?: Json | undefined
  /** What the call threw or rejected with. It is null if none of the app's code saw the value. */
  threw?: Json | undefined
  /** The type of the DOM event that was being handled, for a call with no parent. */
  event?: string | undefined
  isAsync?: boolean | undefined
  /** For an unsettled call: the `await` that it has reached, in its own script, and for how long it has waited. */
  waiting?: { site?: number | undefined; ms: number } | undefined
}

/** A `catch` clause or a promise's rejection handler got an error. */
export interface WireCatch {
  /** Taken from the same counter as the ids of calls. */
  id: number
  parent?: number | undefined
  site: SiteId
  t: number
  error: Json
  stack?: string | undefined
}

/** A period in which the page's code ran without yielding, for long enough that a person would notice. */
export interface WireStall {
  t: number
  ms: number
  /** The busiest functions. `ms` is the total for the calls that were `timed`, including their callees. */
  functions: { site: SiteId; count: number; timed: number; ms: number }[]
}

/** Methods that a mini program registered together. The relay never sees their script, so the batch lists them. */
export interface Registration {
  /** Takes the place of a script's key in the methods' `SiteId`s. */
  key: string
  /** The methods' names, indexed by site number. */
  names: string[]
  /** The stack of the call that registered the methods. */
  stack?: string | undefined
  /** The host's name for the page or component, such as `pages/cart`. */
  path?: string | undefined
}

/** The body of a `trace` event. A batch never spans a tap, or the opening of a checkpoint. */
export interface CallBatch {
  /** The scripts that have begun to run since the last batch. */
  loaded: string[]
  /**
   * The calls, in the order in which they ended. An unsettled call is sent again, with the same id, at each
   * answer and when it settles.
   */
  calls: WireCall[]
  catches: WireCatch[]
  stalls: WireStall[]
  /** How often each function was called since the last batch, including calls that were not described. */
  counts: [...SiteId, count: number][]
  /** Only in a mini program, where no other function is traced. */
  registrations?: Registration[]
}

/** The types of event that a person causes. */
export const BY_PERSON =
  /^(?:pointer|touch|mouse|key|click|tap|long(?:tap|press)|dblclick|submit|change|input)/
