import * as z from 'zod'
import { TaplineError } from '../errors.ts'
import { type Attempt, requireAttempt } from '../model/attempt.ts'
import { deepStatusOf } from '../model/deep.ts'
import { itemText, type Moment, momentAfter, momentOfAnswer, screenTextAt } from '../model/screen.ts'
import { clip, paragraph, plural } from '../plain.ts'
import { readBodyOf, readDeepLines } from '../store/deep.ts'
import { requireSession } from '../store/project.ts'
import { readLine } from '../store/reader.ts'
import type { Recording } from '../store/recordings.ts'
import { loadState } from '../store/snapshot.ts'
import { deepText } from '../text/deep.ts'
import { argument, flag } from './fields.ts'
import { text, whole } from './inputs.ts'
import { callerOperation } from './operation.ts'

const MAX_BYTES = 3500
const LINE_BYTES = 300

function momentOf(recording: Recording, attempt: Attempt, seq: number | undefined): Moment {
  if (seq === undefined) return momentOfAnswer(attempt)
  const line = readLine(recording.logFile, seq)
  const end = momentOfAnswer(attempt).at
  if (line && line.at <= end) {
    const moment = momentAfter(line, attempt)
    return { ...moment, at: Math.min(moment.at, end) }
  }
  throw new TaplineError(
    'unknown_event',
    line ? `#${seq} came after the end of ${attempt.id}.` : `There is no event #${seq}.`,
    `Give the number of a row of \`tapline await ${attempt.id}\`.`,
  )
}

export const screen = callerOperation({
  name: 'screen',
  input: z.object({
    id: argument('such as a1', text(20)),
    at: flag('<seq>', 'just after this event', whole.optional(), { note: 'default: at the answer' }),
  }),
  run({ id, at }, caller) {
    const recording = requireSession(caller)
    const state = loadState(recording)
    const attempt = requireAttempt(state, id)
    const lines = readDeepLines(recording, state, attempt)
    const found = screenTextAt(lines, momentOf(recording, attempt, at), (line) => readBodyOf(recording, line))
    const caveat = deepText(attempt.id, deepStatusOf(attempt, state))
    if (found) return { attempt: attempt.id, text: found.items.map(itemText).join('\n'), caveat }
    throw new TaplineError(
      'no_screen',
      `The screen of ${attempt.id} was not recorded at that moment. ${caveat ?? 'The page was still loading, or recording was paused.'}`,
      'Try another event with --at, or `tapline screenshot` while the page is open.',
    )
  },
  render({ attempt, text: seen, caveat }, { at }) {
    let room = MAX_BYTES
    const lines = seen ? seen.split('\n').map((line) => `  ${clip(line, LINE_BYTES)}`) : []
    const shown = lines.filter((line) => {
      room -= Buffer.byteLength(line) + 1
      return room >= 0
    })
    return paragraph(
      `On the screen in ${attempt}, ${at === undefined ? 'at the answer' : `just after #${at}`}:`,
      ...shown,
      lines.length === 0 && '  (nothing: the page was blank)',
      shown.length < lines.length &&
        `Left out: ${plural(lines.length - shown.length, 'line')}. --json has them all.`,
      caveat && clip(caveat, 250),
    )
  },
})
