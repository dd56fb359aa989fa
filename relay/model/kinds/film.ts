import { words } from '../../plain.ts'
import { byName, defineKind } from '../base/kind.ts'
import * as is from '../base/schema.ts'

/** The recorded screen. Every line except a `hole` keeps its contents in a body file. */
export const film = defineKind({
  schema: byName({
    snapshot: is.anyObject,
    changes: is.anyObject,
    /** There is no picture from here to the next snapshot. */
    hole: is.object({ why: is.string }),
    text: is.anyObject,
    /** The body is an image, a style sheet or a font that the film refers to. */
    asset: is.object({ url: is.string }),
  }),
  isEvidence: false,
  text: (line) =>
    words(line.name, line.name === 'hole' && line.data.why, line.name === 'asset' && line.data.url),
})
