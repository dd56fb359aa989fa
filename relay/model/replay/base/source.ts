import type { Attempt } from '../../attempt.ts'
import type { DeepStatus } from '../../deep.ts'
import type { Line, LineOf } from '../../line.ts'
import type { Phone } from '../../phone.ts'
import type { BodyOf } from '../../screen.ts'

/** The input to a replay: everything that one phone recorded, from the load of the page on which the person began. */
export interface ReplaySource {
  attempt: Attempt
  phone: Phone
  /** Ordinary lines and the deep record, in order of time, up to the answer. A request has only its last line. */
  lines: Line[]
  bodyOf: BodyOf
  /** When the first page was loaded. Every time in a plan is relative to this. */
  startedAt: number
  endedAt: number
  /** The origin at which the phone reached the app. This computer usually reaches it at another. */
  origin: string
  /** The dev server behind that origin. Its own address appears in its redirects. */
  devServer: string | undefined
  deep: DeepStatus
}

/** One part of a plan, with a sentence for each thing that it could not restore. */
export interface Restored<Part> {
  part: Part
  caveats: string[]
}

export function isPageLoad(line: Line): line is LineOf<'navigation'> {
  return line.kind === 'navigation' && line.name === 'load' && !line.data.frame
}

export function hasDeepRecord({ lines }: Pick<ReplaySource, 'lines'>): boolean {
  return lines.some(({ deepN }) => deepN !== undefined)
}
