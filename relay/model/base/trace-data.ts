/** The body of a `trace` line. It is self-contained: each place in the code is given by name, file and line. */
import { CODE, LOC } from './envelope.ts'
import * as is from './schema.ts'

const site = is.object({
  /** The function's name. For a `catch` or an `await`, the name of the enclosing function. */
  name: is.string,
  loc: LOC,
  endLine: is.number,
  /** The site's first lines of source. Missing if the file may have been saved since the page loaded it. */
  code: is.optional(CODE),
  mayRethrow: is.optional(is.boolean),
})
export type Site = is.TypeOf<typeof site>

/** Like a `WireCall`, except that `site` is an index into `sites`, and times are on the relay's clock. */
const call = is.object({
  id: is.number,
  end: is.optional(is.number),
  parent: is.optional(is.number),
  site: is.number,
  at: is.number,
  ms: is.optional(is.number),
  args: is.anyJson,
  isLate: is.optional(is.boolean),
  returned: is.anyJson,
  threw: is.anyJson,
  event: is.optional(is.string),
  isAsync: is.optional(is.boolean),
  waiting: is.optional(is.object({ site: is.optional(is.number), ms: is.number, since: is.number })),
})
export type StoredCall = is.TypeOf<typeof call>

const caught = is.object({
  id: is.number,
  parent: is.optional(is.number),
  site: is.number,
  at: is.number,
  error: is.anyJson,
})
export type StoredCatch = is.TypeOf<typeof caught>

const stall = is.object({
  at: is.number,
  ms: is.number,
  functions: is.array(is.object({ site: is.number, count: is.number, timed: is.number, ms: is.number })),
})
export type StoredStall = is.TypeOf<typeof stall>

export const storedBatch = is.object({
  sites: is.array(site),
  /** The files that began to run, each with the line numbers at which its traced functions start. */
  loaded: is.array(is.object({ file: is.string, lines: is.array(is.number) })),
  calls: is.array(call),
  catches: is.array(caught),
  stalls: is.array(stall),
  counts: is.array(is.object({ site: is.number, count: is.number })),
})
export type StoredBatch = is.TypeOf<typeof storedBatch>
