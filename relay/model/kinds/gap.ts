import { plural, words } from '../../plain.ts'
import { thrownText } from '../base/app-errors.ts'
import { defineKind, withAnyName } from '../base/kind.ts'
import * as is from '../base/schema.ts'

const loss = is.object({
  lost: is.optional(is.number),
  /** The first and last event numbers that are missing from the stream. */
  from: is.optional(is.number),
  to: is.optional(is.number),
  /** What the probe itself threw. */
  fault: is.anyJson,
})

export function countLost({ lost = 1 }: is.TypeOf<typeof loss>): number {
  return Math.max(1, lost)
}

export const gap = defineKind({
  schema: withAnyName(loss),
  isEvidence: true,
  text: ({ name, data }) =>
    `${plural(countLost(data), 'event')} lost (${words(name, data.fault && thrownText(data.fault))})`,
  rank: ({ name }) => ({ group: 'gap', subject: name }),
  tone: () => 'warning',
})
