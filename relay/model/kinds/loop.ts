import { words } from '../../plain.ts'
import { traceLabel } from '../base/agent-text.ts'
import { defineKind, withAnyName } from '../base/kind.ts'
import * as is from '../base/schema.ts'

export const loop = defineKind({
  schema: withAnyName(
    is.object({
      pattern: is.optional(is.string),
      trace: is.optional(is.string),
      repetitions: is.optional(is.number),
      /** The `seq` of each call in the loop's latest repetitions. */
      evidence: is.optional(is.array(is.number)),
    }),
  ),
  isEvidence: false,
  text: ({ name, data }) =>
    words(
      traceLabel({ data }),
      name,
      `repeated ${data.repetitions} times`,
      data.evidence && `(#${data.evidence.join(', #')})`,
    ),
  // Parallel calls finish in any order, so sort them.
  step: ({ name }) => ({ what: name.split(' → ').sort().join(', ') }),
  diffOrder: 2,
  tone: () => 'warning',
})
