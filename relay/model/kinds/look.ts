import { clip, compact, duration, plural, words } from '../../plain.ts'
import { thrownText } from '../base/app-errors.ts'
import { defineKind, withAnyName } from '../base/kind.ts'
import * as is from '../base/schema.ts'

const reply = is.object({
  /** The command that this line answers. Missing for a screenshot that the person attached. */
  id: is.optional(is.either(is.string, is.nothing)),
  error: is.anyJson,
  /** A screenshot's name in `files/`. */
  file: is.optional(is.string),
  drawn: is.optional(is.boolean),
  /** The reload bypassed service workers and caches. */
  hard: is.optional(is.boolean),
  /** These three are what `inspect` found. */
  count: is.optional(is.number),
  viewport: is.anyJson,
  elements: is.optional(is.array(is.anyObject)),
  /** A mini program's page, and the part of its data that `inspect` asked for. */
  page: is.optional(is.string),
  within: is.anyJson,
  /** The key that was passed to `storage`, or the path that was passed to `inspect`. */
  asked: is.optional(is.string),
  /** The code that `eval` ran, followed by its three possible outcomes. */
  expression: is.optional(is.string),
  value: is.anyJson,
  threw: is.anyJson,
  pendingAfterMs: is.optional(is.number),
})

function evaluatedText({ expression, value, threw, pendingAfterMs }: is.TypeOf<typeof reply>): string {
  return words(
    clip(expression ?? '', 100),
    value !== undefined && `gave ${compact(value)}`,
    threw !== undefined && `threw ${thrownText(threw)}`,
    pendingAfterMs !== undefined && `had not settled after ${duration(pendingAfterMs)}`,
  )
}

export const look = defineKind({
  schema: withAnyName(reply),
  isEvidence: true,
  text: ({ name, data }) =>
    words(
      name,
      data.hard && '(hard)',
      name === 'eval' && evaluatedText(data),
      name === 'storage' && data.count !== undefined && words(data.asked, `(${plural(data.count, 'item')})`),
      data.page && words(data.asked, 'of', data.page),
      data.file,
      data.drawn === false && '(attached by the person)',
      data.error,
    ),
  rank: ({ name }) => ({ group: 'look', subject: name }),
})
