import { defineKind, withAnyName } from '../base/kind.ts'
import * as is from '../base/schema.ts'

/** Data that only a replay needs, such as a whole response or typed text. `relay/model/replay` validates it on reading. */
export const replay = defineKind({
  schema: withAnyName(is.anyJson),
  isEvidence: false,
  text: ({ name }) => name,
})
