import type { Loc } from './envelope.ts'

/** A function, `catch` or `await` of the app's, in its original source. */
export interface TracedSite {
  type: 'function' | 'catch' | 'await'
  /** The function's name. For a `catch` or an `await`, the name of the enclosing function. */
  name: string
  loc: Loc
  endLine: number
  /** The function's calls are only counted, and their values are never recorded. A generator is an example. */
  isCountedOnly?: boolean
  /** A `catch` that may rethrow the error. */
  mayRethrow?: boolean
}

/** Maps the numbers in a page's trace to the source. The relay keeps one for each script that it has instrumented. */
export interface TracedScript {
  key: string
  /** The project's files whose code is in the script. */
  files: string[]
  /** Indexed by site number. A site that could not be mapped to the source is null. */
  sites: (TracedSite | null)[]
}
