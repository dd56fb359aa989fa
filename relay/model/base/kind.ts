import type { Envelope } from './envelope.ts'
import type { Message } from './messages.ts'
import type { Schema, TypeOf } from './schema.ts'

/** The part of a line that depends on its kind. */
export interface Body {
  name: string
  data: unknown
}

export interface BodySchema<Own extends Body> {
  /** Returns undefined for a name that the kind does not have. */
  dataFor(name: string): Schema<Own['data']> | undefined
}

export type BodyIn<Of> = Of extends BodySchema<infer Own> ? Own : never

/** A line that an engineer would look at first. */
export interface Finding {
  /** Groups share a summary's space in turn, so that many findings in one group cannot crowd out the others. */
  group: string
  /** Equal for two occurrences of the same thing. A summary keeps the first of every subject before any repeats. */
  subject: string
}

/** A line's priority when a summary cannot fit all lines: findings first, and routine lines last. */
export type Rank = Finding | 'context' | 'ordinary' | 'chatter'

/** One thing that happened, described without details that vary between runs. */
export interface Step {
  what: string
  /** Such as a probe's data or a request's status. */
  value?: string
}

/** How long something took. `what` has no details that vary between runs. */
export interface Timing {
  what: string
  ms: number
  /** If a run has no such line, its duration counts as zero. */
  isZeroIfAbsent?: boolean
}

/** The line beside another in a timeline. */
export type Neighbour = { kind: string; name: string; at: number } | undefined

export type Tone = 'error' | 'warning'

/** A part of a line's data that the viewer shows in a separate panel. */
export interface Panel {
  title: string
  value: unknown
}

/** All that Tapline knows of one kind of line. */
export interface Kind<Own extends Body> {
  schema: BodySchema<Own>
  /** The line records what the app did, a command printed or the person showed, and so counts towards an attempt. */
  isEvidence: boolean
  /** What happened, in a few words. `origin` is the app's origin, which may be left out of URLs. */
  text(line: Envelope & Own, origin?: string): string
  rank?(line: Envelope & Own): Rank
  /** A summary leaves out a routine line, even when there is room. */
  isRoutine?(line: Envelope & Own, next: Neighbour, previous?: Neighbour): boolean
  /** The data that a summary compares to detect a repeat. The default is all of the line's data. */
  identity?(line: Envelope & Own): unknown
  /** What `diff` compares. A line with no step is not compared. */
  step?(line: Envelope & Own): Step | undefined
  /** The duration that `diff` compares, with a tolerance. */
  timing?(line: Envelope & Own): Timing | undefined
  /** `diff` lists kinds with a lower order first, and kinds with no order last. */
  diffOrder?: number
  tone?(line: Envelope & Own): Tone | undefined
  panels?(line: Envelope & Own): Panel[] | undefined
  /** What a model was given, thought and said. */
  conversation?(line: Envelope & Own): Message[]
}

/** Infers the type of a kind's lines from its schema. */
export function defineKind<Own extends Body>(kind: Kind<Own>): Kind<Own> {
  return kind
}

/** For a kind whose data has one shape, whatever the line's name. */
export function withAnyName<Data>(data: Schema<Data>): BodySchema<{ name: string; data: Data }> {
  return { dataFor: () => data }
}

/** For a kind with a fixed set of names, each with data of its own. */
export function byName<Schemas extends Record<string, Schema<unknown>>>(
  schemas: Schemas,
): BodySchema<
  { [Name in keyof Schemas & string]: { name: Name; data: TypeOf<Schemas[Name]> } }[keyof Schemas & string]
> {
  const byItsName = new Map(Object.entries(schemas))
  return { dataFor: (name) => byItsName.get(name) as Schema<never> | undefined }
}
