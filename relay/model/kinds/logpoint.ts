import { words } from '../../plain.ts'
import { byName, defineKind } from '../base/kind.ts'
import * as is from '../base/schema.ts'

const point = is.object({
  name: is.string,
  /** Relative to the project root. */
  file: is.string,
  line: is.number,
  expressions: is.array(is.string),
  when: is.optional(is.string),
  hypothesis: is.optional(is.string),
  /**
   * A short hash of each line of the file when the point was added. The point uses them to follow its line after edits.
   */
  lineHashes: is.string,
})
export type LogPoint = is.TypeOf<typeof point>

export const logpoint = defineKind({
  schema: byName({
    added: point,
    removed: is.object({ name: is.string }),
    /** A script that contains the file was sent to a page, with the log point (`placed`) or without it (`unplaced`). */
    placed: is.object({ name: is.string, line: is.number }),
    unplaced: is.object({ name: is.string, why: is.string }),
  }),
  isEvidence: false,
  text: (line) =>
    words(
      line.name,
      line.data.name,
      line.name === 'added' && `${line.data.file}:${line.data.line}`,
      line.name === 'unplaced' && `(${line.data.why})`,
    ),
})
