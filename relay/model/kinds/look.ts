import { words } from '../../plain.ts'
import { defineKind, withAnyName } from '../base/kind.ts'
import * as is from '../base/schema.ts'

const reply = is.object({
  /** The command that it answers. What the person attached answers none. */
  id: is.optional(is.either(is.string, is.nothing)),
  error: is.anyJson,
  /** A screenshot's name in `files/`. */
  file: is.optional(is.string),
  drawn: is.optional(is.boolean),
  /** A reload went past service workers and caches. */
  hard: is.optional(is.boolean),
  /** These three are what `inspect` found. */
  count: is.optional(is.number),
  viewport: is.anyJson,
  elements: is.optional(is.array(is.anyObject)),
})

export const look = defineKind({
  schema: withAnyName(reply),
  isEvidence: true,
  text: ({ name, data }) =>
    words(name, data.file, data.drawn === false && '(attached by the person)', data.error),
  rank: ({ name }) => ({ group: 'look', subject: name }),
})
