import { compact, words } from '../../plain.ts'
import { defineKind, withAnyName } from '../base/kind.ts'
import * as is from '../base/schema.ts'

export const call = defineKind({
  schema: withAnyName(is.anyObject),
  isEvidence: false,
  text: ({ name, data }) => words(name, compact(data)),
})
