import { defineKind, withAnyName } from '../base/kind.ts'
import * as is from '../base/schema.ts'

const path = is.object({
  /** Relative to the project root, with forward slashes. */
  path: is.string,
  /** The path is ignored by git or is outside the project, so earlier attempts did not record its files. */
  isSeparate: is.boolean,
})
export type TrackedPath = is.TypeOf<typeof path>

export const tracked = defineKind({
  schema: withAnyName(path),
  isEvidence: false,
  text: ({ data }) => `${data.path} counts as code`,
})

export function separatePlaces(paths: TrackedPath[]): string[] {
  return paths.filter(({ isSeparate }) => isSeparate).map(({ path }) => path)
}
