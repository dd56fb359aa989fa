import * as is from './schema.ts'

/** What the `closed` line of a person's attempt says of the code in the phone's pages. */

const copyFields = {
  /** The dev server sent or revalidated the copy between these times. Either time is left out if it is unknown. */
  earliest: is.optional(is.number),
  latest: is.optional(is.number),
  from: is.oneOf(['network', 'cache', 'worker']),
}

const copy = is.object({
  ...copyFields,
  /** The project's files that the copy contains, relative to the project root. */
  files: is.array(is.string),
  /** The copy may contain scripts or styles that it does not name, as a minified bundle does. */
  mayHold: is.optional(is.oneOf(['script', 'style'])),
  /** The `Last-Modified` time of a copy that was built from other files. */
  builtAt: is.optional(is.number),
  /** The dev server hot-updates the copy's modules over a socket, so the proxy cannot see which modules changed. */
  socketUpdates: is.optional(is.boolean),
})
/** One response, as a page got it. */
export type Copy = is.TypeOf<typeof copy>

const page = is.object({
  stream: is.string,
  /** The person touched the page, or had it open when they answered. */
  used: is.boolean,
  document: copy,
  /** Each file is listed only under the last response that contained it. */
  copies: is.array(copy),
  hotUpdatedAt: is.optional(is.number),
  /** When the page last made a request that the dev server, or a mapped server, answered. */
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
  /** Only the most recently saved files are listed. A file that was saved at or before this time may be missing. */
  omittedUpTo: is.optional(is.number),
  /** Set for a mini program, whose `pages` is empty. */
  build: is.optional(
    is.object({
      /** The program's source folder. An edit there renews the build stamp. */
      source: is.string,
      /** A framework builds the program, and may bundle files from outside `source`. */
      isBuilt: is.boolean,
      /**
       * The files in `source` that changed after the phone's stamp. `wasPrompt` means that the stamp was
       * renewed right after the edit.
       */
      edits: is.array(is.object({ file: is.string, savedAt: is.number, wasPrompt: is.boolean })),
    }),
  ),
})
export type Loaded = is.TypeOf<typeof loaded>

export interface SavedFile {
  /** The path from the project's root. */
  file: string
  /** When it was last saved, in epoch ms. */
  savedAt: number
}

export interface CodeRun {
  /** `new` and `old` are said only when the recording shows it. */
  ran: 'new' | 'old' | 'unknown'
  why: string
  /** Flags to add to `checkpoint --again`, or a sentence that begins with a capital letter. */
  remedy?: string
}
