import * as z from 'zod'
import { requireAttempt } from '../attempts/attempt.ts'
import { type Change, compareTimelines, type Difference } from '../attempts/diff.ts'
import { reportOn } from '../attempts/report.ts'
import type { Line } from '../store/line.ts'
import { requireSession } from '../store/project.ts'
import { loadState } from '../store/snapshot.ts'
import { placeOf, summariseLine } from '../text/event.ts'
import { clip, paragraph, plural } from '../text/plain.ts'
import { text } from './inputs.ts'
import { callerOperation } from './operation.ts'

const MAX_CHANGES = 15

interface Side {
  attempt: string
  result: string
  events: number
  /** Nothing was lost, and nothing is left out of the comparison. */
  complete: boolean
}

export const diff = callerOperation({
  name: 'diff',
  input: z.object({ a: text(140), b: text(140) }),
  run(input, caller): Difference & { a: Side; b: Side; origin?: string } {
    const recording = requireSession(caller)
    const state = loadState(recording)
    const read = (id: string): { side: Side; timeline: Line[] } => {
      const report = reportOn(requireAttempt(state, id), state, recording.logFile)
      const { attempt, result, evidence, omitted, timeline } = report
      return {
        timeline,
        side: {
          attempt,
          result: result ?? report.state,
          events: evidence.events,
          complete: evidence.complete && !omitted,
        },
      }
    }
    const [a, b] = [read(input.a), read(input.b)]
    return { a: a.side, b: b.side, origin: state.origin, ...compareTimelines(a.timeline, b.timeline) }
  },
  render({ a, b, changes, unchanged, parting, origin }) {
    const side = ({ attempt, result, events, complete }: Side): string =>
      `${attempt} ${result} (${plural(events, 'event')}${complete ? '' : ', incomplete'})`
    return paragraph(
      `${side(a)} → ${side(b)}`,
      ...changes.slice(0, MAX_CHANGES).map(changeRow),
      changes.length > MAX_CHANGES && `…and ${changes.length - MAX_CHANGES} more, which --json has.`,
      changes.length > 0
        ? `${unchanged} other kinds of event are the same.`
        : 'No difference in counts, values, statuses or errors.',
      parting && partingText(parting, [a.attempt, b.attempt], origin),
    )
  },
})

function changeRow({ kind, what, counts, values }: Change): string {
  const [before, after] = counts
  const count =
    before === after
      ? `${before}×`
      : `${before}× → ${after}×${after === 0 ? ' (gone)' : before === 0 ? ' (new)' : ''}`
  const shown = values?.map((side) => clip(side.join(', '), 100) || 'none').join(' → ')
  return `  ${kind.padEnd(8)} ${clip(what, 100)}: ${count}${shown ? `; ${shown}` : ''}`
}

export function partingText(
  { matched, a, b }: NonNullable<Difference['parting']>,
  names: [string, string],
  origin?: string,
): string {
  const row = (name: string, line: Line | undefined): string =>
    `  ${name}: ${line ? `#${line.seq} ${line.kind} ${summariseLine(line, origin)}  ${placeOf(line)}`.trimEnd() : 'nothing more'}`
  return paragraph(`They part after ${plural(matched, 'matching step')}:`, row(names[0], a), row(names[1], b))
}
