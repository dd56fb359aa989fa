import { LOC } from './envelope.ts'
import * as is from './schema.ts'

/** What a replay adds to its answer. docs/replay.md explains each. */

const text = is.optional(is.string)

/** How the bug shows itself. Exactly one of the fields is set. */
export const symptom = is.object({ shows: text, lacks: text, freezes: is.optional(is.number) })
export type Symptom = is.TypeOf<typeof symptom>

const ASPECTS = ['screen', 'errors', 'requests', 'probes', 'calls'] as const
export type Aspect = (typeof ASPECTS)[number]

const parting = is.object({
  in: is.oneOf(ASPECTS),
  /** Describes what the phone and the replay each had. Missing for a side that had nothing. */
  phone: text,
  replay: text,
  /** The phone's line. */
  seq: is.optional(is.number),
  loc: is.optional(LOC),
})
export type Parting = is.TypeOf<typeof parting>

export const match = is.object({
  same: is.boolean,
  /** The aspects that both sides recorded. */
  compared: is.array(is.oneOf(ASPECTS)),
  partedAt: is.optional(parting),
  /** The first difference in each aspect, earliest first. */
  partings: is.optional(is.array(parting)),
})
export type Match = is.TypeOf<typeof match>

/** One way in which the phone differs from this computer, such as `storage` with a `key`, or `locale` with its `value`. */
export const need = is.object({ what: is.string, key: text, area: text, value: text })
export type Need = is.TypeOf<typeof need>
