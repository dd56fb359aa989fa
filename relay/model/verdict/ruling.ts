import type { Attempt } from '../attempt.ts'

export type VerdictName =
  | 'FIX_PROVEN'
  | 'FIX_UNVERIFIED'
  | 'REGRESSION_DETECTED'
  | 'STILL_BROKEN'
  | 'REPRODUCED'
  | 'REJECTED'
  | 'NO_DEFECT_FOUND'
  | 'INCONCLUSIVE'

/** A verdict, with the attempts that it rests on. */
export interface Ruling {
  verdict: VerdictName
  reasons: string[]
  /** What is still needed for a better verdict. */
  next: string[]
  before?: Attempt
  after?: Attempt
  wider?: Attempt[]
  change?: string[]
}
