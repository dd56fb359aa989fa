import { words } from '../../plain.ts'
import { byName, defineKind } from '../base/kind.ts'
import * as is from '../base/schema.ts'

/** Where the server's output comes from: the command that `start` runs, or the files of `--log`. */
export const OUTPUT_SOURCES = ['command', 'logs'] as const
export type OutputSource = (typeof OUTPUT_SOURCES)[number]

const followed = is.object({
  source: is.oneOf(OUTPUT_SOURCES),
  /** The command, or the files' names. */
  what: is.string,
  /** Why the source is no longer followed. */
  ending: is.optional(is.string),
})
export type Followed = is.TypeOf<typeof followed>

export const server = defineKind({
  schema: byName({ followed, ended: followed }),
  isEvidence: false,
  text: ({ name, data }) => words(name, data.what, data.ending && `(${data.ending})`),
})
