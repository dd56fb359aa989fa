import { compact, words } from '../../plain.ts'
import { defineKind, withAnyName } from '../base/kind.ts'
import * as is from '../base/schema.ts'

const details = is.object({
  /** These four are the viewport's. */
  width: is.optional(is.number),
  height: is.optional(is.number),
  scale: is.optional(is.number),
  keyboard: is.optional(is.boolean),
  /** These two are a watched element's. */
  selector: is.optional(is.string),
  visibility: is.optional(is.string),
})

export const lifecycle = defineKind({
  schema: withAnyName(is.either(details, is.nothing)),
  isEvidence: true,
  text: ({ name, data }) => words(name, data && compact(data)),
  rank: ({ name }) => (name === 'watch' ? { group: 'watch', subject: name } : 'ordinary'),
  isRoutine({ name, data }, next, previous) {
    // The browser's bars come and go. Zooming in, the keyboard and turning the phone are news.
    if (name === 'viewport') return (data?.scale ?? 1) <= 1 && !data?.keyboard
    // The next page's load, or `restored`, tells of these.
    if (name === 'hidden') return next?.name === 'pagehide' || previous?.name === 'pagehide'
    return name === 'pagehide' || (name === 'visible' && next?.name === 'restored')
  },
  step: ({ name, data }) =>
    name === 'watch' ? { what: `watch ${data?.selector}`, value: String(data?.visibility) } : undefined,
})
