import { compact, words } from '../../plain.ts'
import { defineKind, withAnyName } from '../base/kind.ts'
import * as is from '../base/schema.ts'

const details = is.object({
  /** The dev server's origin. */
  target: is.optional(is.string),
  exposure: is.optional(is.string),
  /** Set only when masking is off. */
  mask: is.optional(is.boolean),
  light: is.optional(is.boolean),
  /** Set when a relay that served conversations stops: their port, and whether the relay served nothing else. */
  conversations: is.optional(is.object({ port: is.number, only: is.boolean })),
})

export const session = defineKind({
  schema: withAnyName(is.either(details, is.nothing)),
  isEvidence: false,
  text: ({ name, data }) => words(name, data && compact(data)),
})
