import { createHash } from 'node:crypto'
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import type { Json } from '../../probes/core/wire.ts'
import { asStored } from '../model/line.ts'
import { BODY_NAME } from './deep.ts'
import { readJson } from './files.ts'
import { maskLate } from './late-masking.ts'
import { createMasking } from './masking.ts'
import { readLines } from './reader.ts'
import { FORMAT, filesFolder, type Recording } from './recordings.ts'
import { loadState } from './snapshot.ts'

export const EXPORT_EXTENSION = '.tapline.ndjson'
export const IMAGE_NAME = /^[\w-]{1,128}\.(?:png|jpg)$/

const BATCH_CHARACTERS = 256 * 1024

/** Replaces this computer's folders in JSON text, whether written as a POSIX path, a Windows path or part of a URL. */
export function createPathHider({ meta, folder }: Recording): (json: string) => string {
  const folders = [
    [folder, '<recording>'],
    [meta.root ?? '', '<project>'],
    [homedir(), '~'],
  ] as const
  const rules = folders.flatMap(([path, label]) => {
    // A root such as / or C:\ reveals nothing, and would match every path.
    if (path.length <= 3) return []
    const slashed = path.replaceAll('\\', '/')
    const spellings = [JSON.stringify(path).slice(1, -1), slashed, encodeURI(slashed)]
    const any = spellings.map((text) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')).join('|')
    // A top-level folder such as /app could also be the end of a route, so match it only at the start of a path.
    const start = slashed.lastIndexOf('/') === 0 ? String.raw`(?<=\W|@fs|\\[nrt])` : ''
    // Windows ignores letter case, and tools disagree on the case of the drive letter.
    const flags = /^[a-z]:/i.test(path) ? 'gi' : 'g'
    return { pattern: new RegExp(String.raw`${start}(?:${any})(?![\w-])`, flags), label }
  })
  return (json) => rules.reduce((text, { pattern, label }) => text.replace(pattern, label), json)
}

function* records(recording: Recording): Generator<string> {
  const { id, name, type, createdAt } = recording.meta
  const hidePaths = createPathHider(recording)
  const { seq, unmasked } = loadState(recording)
  const masker = (unmasked || type === 'conversation') && createMasking().masker
  const meta = { id, name: masker ? masker.text(name) : name, type, createdAt }
  yield hidePaths(JSON.stringify({ tapline: 'export', format: FORMAT, meta }))
  for (const read of readLines(recording.logFile)) {
    const line = asStored(read)
    if (line.seq > seq) break
    if (masker) {
      line.data = maskLate(line.data as Json, masker)
      line.stack &&= masker.text(line.stack)
      line.sent = undefined
    }
    yield hidePaths(JSON.stringify(line))
  }
  const folder = filesFolder(recording)
  for (const file of existsSync(folder) ? readdirSync(folder) : []) {
    const path = join(folder, file)
    if (IMAGE_NAME.test(file)) yield JSON.stringify({ file, base64: readFileSync(path, 'base64') })
    if (!BODY_NAME.test(file)) continue
    const text = masker
      ? JSON.stringify(maskLate(readJson<Json>(path) ?? null, masker))
      : readFileSync(path, 'utf8')
    yield JSON.stringify({ file, base64: Buffer.from(hidePaths(text)).toString('base64') })
  }
}

/** Yields the text of an export in chunks. docs/recordings.md gives the format. */
export function* exportText(recording: Recording): Generator<string> {
  const hash = createHash('sha256')
  let batch = ''
  for (const record of records(recording)) {
    hash.update(`${record}\n`)
    batch += `${record}\n`
    if (batch.length < BATCH_CHARACTERS) continue
    yield batch
    batch = ''
  }
  yield `${batch}${JSON.stringify({ tapline: 'end', sha256: hash.digest('hex') })}\n`
}
