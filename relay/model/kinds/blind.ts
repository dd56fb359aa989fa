import { defineKind, withAnyName } from '../base/kind.ts'
import * as is from '../base/schema.ts'

const spot = is.object({
  /** Which one, such as a worker's address. */
  subject: is.string,
  /** Why it is not recorded, in a few words. */
  why: is.string,
})

/** Something in a page that Tapline cannot record. The name says what it is, such as `worker` or `frame`. */
export const blind = defineKind({
  schema: withAnyName(spot),
  // It holds for as long as its page lives, so it belongs to no one attempt.
  isEvidence: false,
  text: ({ name, data }) => `${name} ${data.subject} (${data.why})`,
})
