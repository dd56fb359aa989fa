import { isEnclosure } from '../model/attempt.ts'
import type { StoredLine } from '../model/base/envelope.ts'
import type { Tone } from '../model/base/kind.ts'
import { isDeep } from '../model/deep.ts'
import { asStored, kindOf, type Line } from '../model/line.ts'
import { isUnfinished, requestKey } from '../model/timeline.ts'
import { placeOf, summariseLine } from './event.ts'

/** What the viewer's page keeps of each line. The rest is fetched when the row is opened. */
export interface Row
  extends Pick<StoredLine, 'seq' | 'at' | 'kind' | 'name' | 'attempt' | 'device' | 'hypothesis' | 'ms'> {
  text: string
  place?: string
  tone?: Tone
  /** The same for a request's unfinished line and its finished one. */
  request?: string
  unfinished?: boolean
  /** A screenshot that came with an answer. */
  enclosed?: boolean
  /** The line is part of the deep record, so it may have been stored long after it happened. */
  deep?: boolean
}

export function rowOf(line: Line, origin?: string): Row {
  const { seq, at, name, attempt, device, hypothesis, ms } = line
  return {
    seq,
    at,
    kind: asStored(line).kind,
    name,
    attempt,
    device,
    hypothesis,
    ms,
    text: summariseLine(line, origin),
    place: placeOf(line) || undefined,
    tone: kindOf(line).tone?.(line),
    request: requestKey(line),
    enclosed: isEnclosure(line) || undefined,
    deep: isDeep(line) || undefined,
    unfinished: isUnfinished(line) || undefined,
  }
}
