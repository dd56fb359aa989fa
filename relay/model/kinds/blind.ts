import { defineKind, withAnyName } from '../base/kind.ts'
import * as is from '../base/schema.ts'

const spot = is.object({
  /** Identifies what is not recorded, such as a worker's URL. */
  subject: is.string,
  /** Why it is not recorded, in a few words. */
  why: is.string,
})

/** Something in a page that Tapline cannot record. The name says what it is, such as `worker` or `frame`. */
export const blind = defineKind({
  schema: withAnyName(spot),
  // A blind spot lasts as long as its page, so it belongs to no single attempt.
  isEvidence: false,
  text: ({ name, data }) => `${name} ${data.subject} (${data.why})`,
})
