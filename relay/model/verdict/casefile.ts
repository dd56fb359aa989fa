import type { Attempt } from '../attempt.ts'
import type { Hypothesis } from '../notes.ts'
import type { AttemptReport } from './report.ts'
import type { Verdict } from './verdict.ts'

export interface FileChange {
  file: string
  /** Left out for a file that is binary, too changed to compare, likely to hold secrets, or not under git. */
  patch?: string
  /** The file had uncommitted edits when the bug was reproduced, and the patch includes those too. */
  hasEarlierEdits: boolean
}

export interface CaseAttempt
  extends Omit<AttemptReport, 'timeline' | 'trigger' | 'kinds' | 'preexisting' | 'omitted' | 'origin'> {
  trigger: Attempt['trigger']
  steps: string[]
  keyEvidence: string[]
}

export interface Casefile extends Pick<Verdict, 'verdict' | 'reasons' | 'next'> {
  session: string
  title: string
  hypotheses: Hypothesis[]
  before?: CaseAttempt
  after?: CaseAttempt
  rootCause?: string
  change: FileChange[]
  wider: CaseAttempt[]
  approvals: string[]
  risks: string[]
  remarks: string[]
}
