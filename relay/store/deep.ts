import { join } from 'node:path'
import type { Json } from '../../probes/core/wire.ts'
import type { Line } from '../model/line.ts'
import { readJson } from './files.ts'
import { filesFolder, type Recording } from './recordings.ts'

export const BODY_NAME = /^[\da-f]{24}\.json$/

/** The large part of a line, which is kept in `files/`. Nothing if it has none, or the file is missing or damaged. */
export function readBodyOf(recording: Recording, { body }: Line): Json | undefined {
  return body && BODY_NAME.test(body) ? readJson<Json>(join(filesFolder(recording), body)) : undefined
}
