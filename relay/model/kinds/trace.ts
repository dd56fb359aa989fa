import { plural, words } from '../../plain.ts'
import { byName, defineKind } from '../base/kind.ts'
import * as is from '../base/schema.ts'

/** A batch of the call trace. The calls themselves are in its body. */
export const trace = defineKind({
  schema: byName({
    calls: is.object({
      calls: is.number,
      described: is.number,
      /** How many of the project's files began to run with tracing. */
      loaded: is.optional(is.number),
      /** How many calls could not be mapped to the source. They are not in the body. */
      unplaced: is.optional(is.number),
      /** The batch is from a mini program, where only registered methods are traced. */
      methodsOnly: is.optional(is.boolean),
    }),
  }),
  isEvidence: false,
  text: ({ data: { calls, described, loaded, unplaced } }) =>
    words(
      `${plural(calls, 'call')}, ${described} with values`,
      !!loaded && `(${plural(loaded, 'file')} loaded)`,
      !!unplaced && `(${unplaced} more not placed in the source)`,
    ),
})
