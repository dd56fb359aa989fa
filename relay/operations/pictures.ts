/** Pictures of a film. Drawing needs a browser, so the command line passes one in. */
import { mkdirSync } from 'node:fs'
import { dirname } from 'node:path'
import { errorCode, TaplineError } from '../errors.ts'
import type { Film } from '../model/film/film.ts'
import { writeAtomically } from '../store/files.ts'

export interface FilmMoment {
  film: Film
  at: number
}

export interface Picture {
  png: Uint8Array
  isDamaged: boolean
  missing: { pictures: number; sheets: number }
}

export type DrawMoments = (moments: FilmMoment[], projectFolder: string) => Promise<Picture[]>

/** Set `isShared` for a path that the caller chose. Files in Tapline's own folders are private. */
export function writePicture(file: string, { png }: Picture, isShared: boolean): void {
  try {
    mkdirSync(dirname(file), { recursive: true })
    writeAtomically(file, png, isShared ? 0o666 : undefined)
  } catch (error) {
    throw new TaplineError(
      'write_failed',
      `${file} could not be written (${errorCode(error)}).`,
      'Give another place for it.',
    )
  }
}
