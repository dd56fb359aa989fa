import { compact, words } from '../../plain.ts'
import { defineKind, withAnyName } from '../base/kind.ts'
import * as is from '../base/schema.ts'

const start = is.object({
  /** The dev server's origin. */
  target: is.optional(is.string),
  exposure: is.optional(is.string),
  /** Given only when it is off. */
  mask: is.optional(is.boolean),
  light: is.optional(is.boolean),
})

export const session = defineKind({
  schema: withAnyName(is.either(start, is.nothing)),
  isEvidence: false,
  text: ({ name, data }) => words(name, data && compact(data)),
})
