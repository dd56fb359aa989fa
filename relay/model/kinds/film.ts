import { words } from '../../plain.ts'
import { byName, defineKind } from '../base/kind.ts'
import * as is from '../base/schema.ts'

/** The screen as it was recorded. All but a `hole` have their contents in a body. */
export const film = defineKind({
  schema: byName({
    snapshot: is.anyObject,
    changes: is.anyObject,
    /** There is no picture from here to the next snapshot. */
    hole: is.object({ why: is.string }),
    text: is.anyObject,
    /** The body is a picture, a style sheet or a font that the film names. */
    asset: is.object({ url: is.string }),
  }),
  isEvidence: false,
  text: (line) =>
    words(line.name, line.name === 'hole' && line.data.why, line.name === 'asset' && line.data.url),
})
