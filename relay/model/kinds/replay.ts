import { defineKind, withAnyName } from '../base/kind.ts'
import * as is from '../base/schema.ts'

/** What only a replay needs, such as a whole response or what was typed. `relay/model/replay` checks each as it reads it. */
export const replay = defineKind({
  schema: withAnyName(is.anyJson),
  isEvidence: false,
  text: ({ name }) => name,
})
