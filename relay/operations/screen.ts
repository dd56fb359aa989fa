import { join, resolve } from 'node:path'
import * as z from 'zod'
import { TaplineError, UsageError } from '../errors.ts'
import { type Attempt, requireAttempt } from '../model/attempt.ts'
import { isMiniProgram } from '../model/base/mini-programs.ts'
import { deepStatusOf } from '../model/deep.ts'
import { cutAt, gestureAt, HOLES } from '../model/film/film.ts'
import { notInMiniProgram } from '../model/mini-program-limits.ts'
import { itemText, type Moment, momentAfter, momentOfAnswer, screenTextAt } from '../model/screen.ts'
import { stepInCase } from '../model/verdict/next-step.ts'
import { clip, duration, paragraph, plural, words } from '../plain.ts'
import { readBodyOf, readDeepLines } from '../store/deep.ts'
import { readFilm } from '../store/film.ts'
import { requireSession } from '../store/project.ts'
import { readLine } from '../store/reader.ts'
import type { Recording } from '../store/recordings.ts'
import { loadState } from '../store/snapshot.ts'
import { deepText } from '../text/deep.ts'
import { nextLine } from '../text/next-line.ts'
import { fittingLines, NOT_PIXELS } from '../text/page-data.ts'
import { artifactsFolder } from './casefile.ts'
import { argument, flag } from './fields.ts'
import { text, whole } from './inputs.ts'
import type { CallerOperation } from './operation.ts'
import { type DrawMoments, type FilmMoment, type Picture, writePicture } from './pictures.ts'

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

const input = z.object({
  id: argument('such as a1', text(20)),
  at: flag('<seq>', 'just after this event', whole.optional(), { note: 'default: at the answer' }),
  image: flag('[path]', 'draw it too', z.union([z.boolean(), text(2000)]).optional(), {
    note: 'a .png file or a folder; default: beside the recording',
  }),
})

export interface Seen {
  attempt: string
  /** Missing if there is only a picture of that moment. */
  text?: string | undefined
  /** The text is a mini program's data. */
  isData?: boolean | undefined
  caveat: string | undefined
  file?: string
  /** What is marked in the picture, and what it lacks. */
  aboutPicture?: string
  next: string | undefined
}

function notRecorded({ id }: Attempt, why: string, look = 'screenshot'): TaplineError {
  return new TaplineError(
    'no_screen',
    `The screen of ${id} was not recorded at that moment. ${why}`,
    `Try another event with --at, or \`tapline ${look}\` while the page is open.`,
  )
}

function pictureFile(given: string, name: string): string {
  if (/\.png$/i.test(given)) return given
  if (!/\.(?:jpe?g|gif|webp|svg|pdf)$/i.test(given)) return join(given, name)
  throw new UsageError(
    'bad_path',
    'The picture is a PNG.',
    'Give --image a path that ends in .png, or a folder.',
  )
}

function aboutPicture({ film, at }: FilmMoment, { missing }: Picture): string {
  const gesture = gestureAt(film, at)
  const lacks = [
    missing.sheets > 0 && plural(missing.sheets, 'style sheet'),
    missing.pictures > 0 && plural(missing.pictures, 'image'),
  ].filter(Boolean)
  return words(
    'Drawn from the recording.',
    gesture &&
      `The pink ring is the ${gesture.points.length > 1 ? 'swipe' : 'tap'} #${gesture.seq}, ${duration(Math.round(at - gesture.at))} earlier.`,
    lacks.length > 0 && `Not kept, so it may have looked different: ${lacks.join(' and ')}.`,
  )
}

function textOf({ attempt, text: seen, isData }: Seen, at: number | undefined): string | undefined {
  if (seen === undefined) return undefined
  return paragraph(
    `${isData ? 'The page’s data' : 'On the screen'} in ${attempt}, ${at === undefined ? 'at the answer' : `just after #${at}`}:`,
    ...(seen ? fittingLines(seen.split('\n')) : ['  (nothing: the page was blank)']),
    isData && NOT_PIXELS,
  )
}

export function screenDrawnBy(draw: DrawMoments): CallerOperation<typeof input, Seen> {
  return {
    name: 'screen',
    input,
    async run({ id, at, image }, caller) {
      const recording = requireSession(caller)
      const state = loadState(recording)
      const attempt = requireAttempt(state, id)
      const moment = momentOf(recording, attempt, at)
      const isData = isMiniProgram(state.devices[moment.device ?? '']?.info) || undefined
      if (isData && image) throw notInMiniProgram('screen --image', 'no_screen')
      const lines = readDeepLines(recording, state, attempt)
      const found = screenTextAt(lines, moment, (line) => readBodyOf(recording, line))
      const caveat = deepText(attempt.id, deepStatusOf(attempt, state))
      const seen = {
        attempt: attempt.id,
        text: found?.items.map(itemText).join('\n'),
        isData,
        caveat,
        next: stepInCase(state),
      }
      const why = caveat ?? 'The page was still loading, or recording was paused.'
      if (!image && !found) throw notRecorded(attempt, why, isData && 'inspect page')
      if (!image) return seen

      const name = `${attempt.id}-screen${at === undefined ? '' : `-${at}`}.png`
      const file = pictureFile(image === true ? artifactsFolder(recording) : resolve(caller.cwd, image), name)
      const film = readFilm(recording, state, attempt, moment.device)
      if (!film) throw notRecorded(attempt, caveat ?? 'No picture of its page was sent.')
      const shown = { film, at: Math.min(moment.at, film.to) }
      const { hole } = cutAt(film, shown.at)
      if (hole) throw notRecorded(attempt, HOLES[hole])
      const [picture] = await draw([shown], caller.cwd)
      if (!picture || picture.isDamaged) throw notRecorded(attempt, HOLES.damaged)
      writePicture(file, picture, image !== true)
      return { ...seen, file, aboutPicture: aboutPicture(shown, picture) }
    },
    render: (seen, { at }) =>
      paragraph(
        textOf(seen, at),
        seen.file,
        seen.aboutPicture,
        seen.caveat && clip(seen.caveat, 250),
        nextLine(seen.next),
      ),
  }
}
