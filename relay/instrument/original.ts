/** One of the project's files, as a part of a script that a bundler may have made of it. */
export interface Original {
  text: string
  /** Where an offset of the script comes from, if from this file. Lines start at 1, and columns at 0. */
  positionOf(offset: number): { line: number; column?: number | undefined } | undefined
}
