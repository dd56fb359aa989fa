import { join } from 'node:path'
import type { Json } from '../../probes/core/wire.ts'
import type { Attempt } from '../model/attempt.ts'
import { streamKey } from '../model/base/envelope.ts'
import { isDeep } from '../model/deep.ts'
import type { Line } from '../model/line.ts'
import type { State } from '../model/state.ts'
import { readJson } from './files.ts'
import { readLines } from './reader.ts'
import { filesFolder, type Recording } from './recordings.ts'

export const BODY_NAME = /^[\da-f]{24}\.json$/

/** The deep record of the pages that took part in an attempt, from their load to the answer, in order of time. */
export function readDeepLines(
  { logFile }: Pick<Recording, 'logFile'>,
  state: State,
  attempt: Attempt,
): Line[] {
  const keys = new Set(attempt.tally.streams)
  const pages = [...keys].flatMap((key) => state.streams[key]?.deep ?? [])
  if (pages.length === 0) return []
  const last = Math.max(...pages.map((page) => page.lastSeq))
  const until = attempt.answer?.at ?? attempt.cancelledAt ?? Infinity
  const lines: Line[] = []
  const first = Math.min(...pages.map((page) => page.firstSeq))
  for (const line of readLines(logFile, first - 1, (text) => text.includes('"deepN"'))) {
    if (line.seq > last) break
    if (isDeep(line) && line.at <= until && keys.has(streamKey(line.device, line.stream ?? '')))
      lines.push(line)
    if (line.seq === last) break
  }
  return lines.sort((a, b) => a.at - b.at || a.seq - b.seq)
}

/** Reads a line's body from `files/`. Returns undefined if the line has none, or the file is missing or damaged. */
export function readBodyOf(recording: Pick<Recording, 'folder'>, { body }: Line): Json | undefined {
  return body && BODY_NAME.test(body) ? readJson<Json>(join(filesFolder(recording), body)) : undefined
}
