import { quote, words } from '../../plain.ts'
import { answer, attemptSpec, codeState, evidence } from '../base/attempt-data.ts'
import { type BodyIn, byName, defineKind } from '../base/kind.ts'
import { loaded } from '../base/loaded-data.ts'
import * as is from '../base/schema.ts'

const schema = byName({
  opened: attemptSpec,
  code: codeState,
  seen: is.nothing,
  started: is.nothing,
  answered: answer,
  closed: is.object({
    result: is.optional(is.string),
    via: is.optional(is.string),
    evidence,
    /** Describes any changes that the proxy made to the app which could have affected the answer. */
    proxy: is.optional(is.string),
    loaded: is.optional(loaded),
    /** A page was connected, and had been silent for this long. */
    blockedMs: is.optional(is.number),
  }),
  cancelled: is.either(is.object({ reason: is.optional(is.string) }), is.nothing),
  withdrawn: is.object({ reason: is.string }),
  /** An action of the person's on the card that did not count. */
  ignored: is.object({ action: is.string, why: is.string, sent: is.anything }),
})

function detailOf(line: BodyIn<typeof schema>): string | undefined {
  switch (line.name) {
    case 'opened':
      return quote(line.data.title)
    case 'answered':
      return words(line.data.result, line.data.note && quote(line.data.note))
    case 'closed':
      return line.data.result
    case 'cancelled':
    case 'withdrawn':
      return line.data?.reason
    case 'ignored':
      return line.data.why
    default:
      return undefined
  }
}

export const attempt = defineKind({
  schema,
  isEvidence: false,
  text: (line) => words(line.attempt, line.name, detailOf(line)),
})
