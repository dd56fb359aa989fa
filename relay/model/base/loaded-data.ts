import * as is from './schema.ts'

/** What the `closed` line of a person's attempt says of the code in the phone's pages. */

const copyFields = {
  /** The dev server sent or confirmed it between these times. Either is left out when it is not known. */
  earliest: is.optional(is.number),
  latest: is.optional(is.number),
  from: is.oneOf(['network', 'cache', 'worker']),
}

const copy = is.object({
  ...copyFields,
  /** The project's files that it holds, from the project's root. */
  files: is.array(is.string),
  /** It may hold scripts or styles that it does not name, as a minified bundle does. */
  mayHold: is.optional(is.oneOf(['script', 'style'])),
  /** The `Last-Modified` of something that was built from other files. */
  builtAt: is.optional(is.number),
  /** Its dev server replaces its modules over a socket, where the proxy does not see which. */
  socketUpdates: is.optional(is.boolean),
})
/** One response, as a page got it. */
export type Copy = is.TypeOf<typeof copy>

const page = is.object({
  stream: is.string,
  /** The person touched it, or had it open at the answer. */
  used: is.boolean,
  document: copy,
  /** Each file is named only by the last copy that brought it. */
  copies: is.array(copy),
  hotUpdatedAt: is.optional(is.number),
  /** When it last made a request that the dev server, or a mapped one, answered. */
  requestedAt: is.optional(is.number),
})
export type LoadedPage = is.TypeOf<typeof page>

export const loaded = is.object({
  device: is.string,
  pages: is.array(page),
  /** Files that are meant for a browser, and that none of these pages loaded. */
  unloaded: is.array(is.string),
  /** The files in these pages that may have been saved since their copy was sent. */
  edited: is.optional(is.array(is.object({ file: is.string, savedAt: is.number }))),
  /** Only the files that were saved last are named. Any that was saved by this time may be left out. */
  omittedUpTo: is.optional(is.number),
})
export type Loaded = is.TypeOf<typeof loaded>
