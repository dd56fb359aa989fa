import { mkdirSync } from 'node:fs'
import { basename, dirname, join, resolve, sep } from 'node:path'
import * as z from 'zod'
import type { Masker } from '../../probes/core/mask.ts'
import { errorCode, problemOf, TaplineError } from '../errors.ts'
import { findAttempt } from '../model/attempt.ts'
import type { CodeState } from '../model/base/attempt-data.ts'
import { cutAt, HOLES } from '../model/film/film.ts'
import { separatePlaces } from '../model/kinds/tracked.ts'
import { hypothesesOf, noteTexts } from '../model/notes.ts'
import type { CaseAttempt, Casefile, FileChange } from '../model/verdict/casefile.ts'
import type { Case } from '../model/verdict/history.ts'
import { judge } from '../model/verdict/verdict.ts'
import { codeComparer } from '../model/versions.ts'
import { paragraph, words } from '../plain.ts'
import { readChange } from '../project/change.ts'
import { readReport } from '../store/attempts.ts'
import { makePrivateFolder, writeAtomically } from '../store/files.ts'
import { readFilm } from '../store/film.ts'
import { temporaryHome, writeRefusal } from '../store/home.ts'
import { createMasking, maskingOf } from '../store/masking.ts'
import { requireSession } from '../store/project.ts'
import type { Recording } from '../store/recordings.ts'
import { loadState } from '../store/snapshot.ts'
import { type CasePictures, renderCasefile } from '../text/casefile.ts'
import { digest } from '../text/digest.ts'
import { flag, toggle } from './fields.ts'
import { text } from './inputs.ts'
import type { CallerOperation } from './operation.ts'
import { type DrawMoments, type FilmMoment, type Picture, writePicture } from './pictures.ts'
import { recordedCase, withCodeNow } from './read-case.ts'

const KEY_EVIDENCE_BYTES = 1500

async function changeSince(
  before: CodeState | undefined,
  facts: Case,
  { meta }: Recording,
  masker: Masker,
): Promise<FileChange[]> {
  if (!before || !meta.root || meta.readOnly) return []
  const now = facts.codeNow ?? facts.attempts.findLast(({ code }) => code)?.code
  const { app, tests } = codeComparer(facts.attempts, facts.tracked)(before, now)
  return readChange(
    meta.root,
    before,
    [...app.map(({ file }) => file), ...tests],
    separatePlaces(facts.tracked),
    masker,
  )
}

async function readCase(recording: Recording): Promise<Casefile> {
  const { root, name } = recording.meta
  const state = loadState(recording)
  const facts = await withCodeNow(recording, recordedCase(recording, state))
  const { before, after, wider, verdict, reasons, next } = judge(facts)
  const describe = (id: string | undefined): CaseAttempt | undefined => {
    const attempt = findAttempt(state, id)
    if (!attempt) return undefined
    const {
      timeline,
      kinds: _kinds,
      omitted: _omitted,
      preexisting,
      origin,
      ...report
    } = readReport(attempt, state, recording.logFile)
    const { rows } = digest(timeline, {
      bytes: KEY_EVIDENCE_BYTES,
      origin,
      preexisting,
      senders: report.senders,
      expected: attempt.expect,
    })
    // The casefile is meant for a pull request, so remove this computer's paths.
    const keyEvidence = rows.map((row) => (root ? row.replaceAll(root + sep, '') : row))
    return { ...report, trigger: attempt.trigger, steps: attempt.steps, keyEvidence }
  }
  const first = findAttempt(state, before)
  // The casefile is meant for a pull request, so it is masked even if the recording is not.
  const { masker } = createMasking({ mask: true, maskKeys: maskingOf(recording).maskKeys })
  const found: Casefile = {
    session: recording.id,
    title: first?.title ?? name,
    verdict,
    reasons,
    next,
    hypotheses: hypothesesOf(state.notes),
    before: describe(before),
    after: describe(after),
    rootCause: noteTexts(state.notes, 'root-cause').at(-1),
    change: [],
    wider: wider.flatMap((id) => describe(id) ?? []),
    approvals: noteTexts(state.notes, 'approval'),
    risks: noteTexts(state.notes, 'risk'),
    remarks: noteTexts(state.notes, 'remark'),
  }
  const masked: Casefile = JSON.parse(JSON.stringify(found), (_key, value) =>
    typeof value === 'string' ? masker.text(value) : value,
  )
  return { ...masked, change: await changeSince(first?.code, facts, recording, masker) }
}

/** The folder for files that a command makes for the developer. It is outside the project, and exports leave it out. */
export function artifactsFolder(recording: Recording): string {
  const isWritable = !writeRefusal(recording.folder)
  return makePrivateFolder(
    isWritable ? join(recording.folder, 'artifacts') : join(temporaryHome(), 'artifacts', recording.id),
  )
}

const input = z.object({
  out: flag('<path>', 'a .md file or a folder', text(2000).optional(), {
    note: 'default: beside the recording',
  }),
  pictures: toggle('draw the screens of before and after, as is the default', { off: 'leave them out' }),
})

interface Written {
  verdict: Casefile['verdict']
  file: string
  jsonFile: string
  markdown: string
  pictures: CasePictures
  /** Why a recorded screen is missing from `pictures`. */
  notDrawn?: string | undefined
}

/** Draws the screen at each answer. The pictures are optional, so a missing browser is reported and is no error. */
async function drawCase(
  recording: Recording,
  found: Casefile,
  draw: (moments: FilmMoment[]) => Promise<Picture[]>,
): Promise<{ drawn: [side: keyof CasePictures, Picture][]; notDrawn?: string }> {
  const state = loadState(recording)
  const moments = (['before', 'after'] as const).flatMap((side) => {
    const attempt = findAttempt(state, found[side]?.attempt)
    const film = attempt && readFilm(recording, state, attempt)
    return film ? { side, film, at: film.to, hole: cutAt(film, film.to).hole } : []
  })
  const whole = moments.filter(({ hole }) => !hole)
  try {
    const pictures = whole.length > 0 ? await draw(whole) : []
    const drawn: [keyof CasePictures, Picture][] = []
    const reasons: string[] = []
    for (const moment of moments) {
      const picture = pictures[whole.indexOf(moment)]
      if (picture && !picture.isDamaged) drawn.push([moment.side, picture])
      else reasons.push(`No picture of ${moment.film.attempt}: ${HOLES[moment.hole ?? 'damaged']}`)
    }
    return { drawn, notDrawn: reasons.join(' ') || undefined }
  } catch (error) {
    const { message, hint } = problemOf(error)
    return { drawn: [], notDrawn: words('No pictures:', message, hint) }
  }
}

/** Without `draw`, the casefile has no pictures. */
export function casefileDrawnBy(draw?: DrawMoments): CallerOperation<typeof input, Written> {
  return {
    name: 'casefile',
    input,
    async run({ out, pictures: wantsPictures = true }, caller) {
      const recording = requireSession(caller)
      const found = await readCase(recording)
      const given = out && resolve(caller.cwd, out)
      const file =
        given && /\.md$/i.test(given) ? given : join(given || artifactsFolder(recording), 'casefile.md')
      const jsonFile = file.replace(/md$/i, 'json')
      const { drawn = [], notDrawn } =
        draw && wantsPictures ? await drawCase(recording, found, (moments) => draw(moments, caller.cwd)) : {}
      const fileOf = (side: string): string => file.replace(/\.md$/i, `-${side}.png`)
      const pictures = Object.fromEntries(drawn.map(([side]) => [side, fileOf(side)]))
      const markdown = renderCasefile(found, pictures)
      try {
        mkdirSync(dirname(file), { recursive: true })
        writeAtomically(file, markdown, given ? 0o666 : undefined)
        writeAtomically(jsonFile, `${JSON.stringify(found, null, 2)}\n`, given ? 0o666 : undefined)
      } catch (error) {
        throw new TaplineError(
          'write_failed',
          `${file} could not be written (${errorCode(error)}).`,
          'Give --out another place.',
        )
      }
      for (const [side, picture] of drawn) writePicture(fileOf(side), picture, !!given)
      return { verdict: found.verdict, file, jsonFile, markdown, pictures, notDrawn }
    },
    render({ verdict, file, jsonFile, pictures, notDrawn }) {
      const names = Object.values(pictures).map((picture) => basename(picture))
      return paragraph(
        `${verdict}. Wrote ${file}, and ${jsonFile} beside it.`,
        names.length > 0 &&
          `Drew ${names.join(' and ')} there too. Pictures may show personal data: look before you share them, or use --no-pictures.`,
        notDrawn,
      )
    },
  }
}

export const casefile = casefileDrawnBy()
