/** One thing that the person did. `at` is when it began, in ms from the first page's load. */
export type Step = { at: number } & ({ do: 'open'; path: string } | { do: 'tap'; selector: string })

/** What the person did. Plain JSON. The first step opens the first page. */
export interface Steps {
  steps: Step[]
  /** When they answered. */
  endAt: number
}
