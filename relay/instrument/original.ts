/** One of the project's source files, seen from a script that was built from it. */
export interface Original {
  text: string
  /**
   * Maps an offset in the script to a position in this file, if it comes from this file.
   * Lines start at 1, and columns at 0.
   */
  positionOf(offset: number): { line: number; column?: number | undefined } | undefined
}
