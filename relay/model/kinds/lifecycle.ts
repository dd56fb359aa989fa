import { compact, words } from '../../plain.ts'
import { defineKind, withAnyName } from '../base/kind.ts'
import * as is from '../base/schema.ts'

const details = is.object({
  /** The next four fields describe the viewport. */
  width: is.optional(is.number),
  height: is.optional(is.number),
  scale: is.optional(is.number),
  keyboard: is.optional(is.boolean),
  /** The next two fields describe a watched element. */
  selector: is.optional(is.string),
  visibility: is.optional(is.string),
})

export const lifecycle = defineKind({
  schema: withAnyName(is.either(details, is.nothing)),
  isEvidence: true,
  text: ({ name, data }) => words(name, data && compact(data)),
  rank: ({ name }) => (name === 'watch' ? { group: 'watch', subject: name } : 'ordinary'),
  isRoutine({ name, data }, next, previous) {
    // Resizes from the browser's bars are routine. Zooming, the keyboard and rotation are worth showing.
    if (name === 'viewport') return (data?.scale ?? 1) <= 1 && !data?.keyboard
    // These add nothing to the next page's `load` line, or to a `restored` line.
    if (name === 'hidden') return next?.name === 'pagehide' || previous?.name === 'pagehide'
    return name === 'pagehide' || (name === 'visible' && next?.name === 'restored')
  },
  step: ({ name, data }) =>
    name === 'watch' ? { what: `watch ${data?.selector}`, value: String(data?.visibility) } : undefined,
})
