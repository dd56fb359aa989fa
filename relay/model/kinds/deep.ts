import { plural } from '../../plain.ts'
import { byName, defineKind } from '../base/kind.ts'
import * as is from '../base/schema.ts'

const WORDS = {
  paused: 'the deep record stops here, for a pause',
  resumed: 'the deep record goes on',
  left: 'the deep record of this page ends here',
  sent: 'all of the deep record has arrived',
}

/** Status markers in a page's deep record. */
export const deep = defineKind({
  schema: byName({
    /** Events between this line and the one before it were dropped. */
    lost: is.object({ count: is.number }),
    /** Nothing was recorded from here until `resumed`. */
    paused: is.nothing,
    resumed: is.nothing,
    /** The page has closed, and everything that it saved has been sent. */
    left: is.nothing,
    /** Everything that the phone had recorded when the person finished has been sent. */
    sent: is.nothing,
  }),
  isEvidence: false,
  text: ({ name, data }) => (data ? `${plural(data.count, 'event')} of the deep record lost` : WORDS[name]),
})
