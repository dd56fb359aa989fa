import { compact, words } from '../../plain.ts'
import { defineKind, withAnyName } from '../base/kind.ts'
import * as is from '../base/schema.ts'

export const storage = defineKind({
  schema: withAnyName(is.anyObject),
  isEvidence: true,
  text: ({ name, data }) => words(name, compact(data)),
})
