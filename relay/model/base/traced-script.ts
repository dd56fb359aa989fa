import type { Loc } from './envelope.ts'

/** A function, `catch` or `await` of the app's, in its original source. */
export interface TracedSite {
  type: 'function' | 'catch' | 'await'
  /** The function's name. For the others, that of the function around them. */
  name: string
  loc: Loc
  endLine: number
  /** A function whose calls are counted and never described, such as a generator. */
  isCountedOnly?: boolean
  /** A `catch` that may pass the error on. */
  mayRethrow?: boolean
}

/** What the numbers in a page's trace stand for. The relay keeps one for each script that it has changed. */
export interface TracedScript {
  key: string
  /** The project's files whose code it holds. */
  files: string[]
  /** By number. One that could not be placed in the source is null. */
  sites: (TracedSite | null)[]
}
