import { createWriteStream, mkdirSync, rmSync, statSync } from 'node:fs'
import { basename, dirname, join, resolve } from 'node:path'
import { pipeline } from 'node:stream/promises'
import * as z from 'zod'
import { version } from '../../package.json'
import { errorCode, TaplineError } from '../errors.ts'
import { importExport } from '../ingest/import-export.ts'
import { type Imported, importForeign } from '../ingest/import-foreign.ts'
import { paragraph, plain, plural } from '../plain.ts'
import { EXPORT_EXTENSION, exportText } from '../store/export.ts'
import { moveInPlace, PRIVATE_FILE } from '../store/files.ts'
import { HAR_EXTENSION, harText } from '../store/har.ts'
import { requireSession } from '../store/project.ts'
import type { Recording } from '../store/recordings.ts'
import { loadState } from '../store/snapshot.ts'
import { readTextLines } from '../store/text-file.ts'
import { argument, flag, toggle } from './fields.ts'
import { text } from './inputs.ts'
import { callerOperation } from './operation.ts'

function isFolder(path: string): boolean {
  return !!statSync(path, { throwIfNoEntry: false })?.isDirectory()
}

export const exportSession = callerOperation({
  name: 'sessions export',
  input: z.object({
    id: argument('a recording', text(140).optional()),
    out: flag('<path>', 'a file or a folder', text(2000).default('.'), { note: 'default: this folder' }),
    har: toggle('write only the requests, as a HAR 1.2 file'),
  }),
  async run({ id, out, har }, caller) {
    const recording = requireSession({ ...caller, session: id ?? caller.session })
    let file = resolve(caller.cwd, out)
    let temporary: string | undefined
    try {
      if (isFolder(file) || /[/\\]$/.test(out))
        file = join(file, recording.id + (har ? HAR_EXTENSION : EXPORT_EXTENSION))
      mkdirSync(dirname(file), { recursive: true })
      temporary = `${file}.${process.pid}.tmp`
      const parts = har ? harText(recording, version) : exportText(recording)
      await pipeline(parts, createWriteStream(temporary, { mode: PRIVATE_FILE }))
      moveInPlace(temporary, file)
    } catch (error) {
      if (temporary) rmSync(temporary, { force: true })
      if (!errorCode(error)) throw error
      const message = `${file} could not be written (${errorCode(error)}).`
      throw new TaplineError('write_failed', message, 'Give --out a place that you can write.')
    }
    return { id: recording.id, file, bytes: statSync(file).size, har }
  },
  render: ({ id, file, har }) =>
    har
      ? `Exported the requests of ${id} to ${plain(file)}`
      : `Exported ${id} to ${plain(file)}\nOn another computer: tapline sessions import <file>`,
})

async function importPath(given: string): Promise<Imported> {
  const folder = isFolder(given) ? given : basename(given) === 'run.json' && dirname(given)
  const path = folder ? join(folder, 'events.jsonl') : given
  const texts = readTextLines(path)
  const { value: first } = await texts.next()
  if (first && /^\{\s*"tapline"\s*:\s*"export"/.test(first))
    return { recordings: [await importExport(first, texts, path)], skipped: 0 }
  const all = first ? [first] : []
  for await (const text of texts) all.push(text)
  return importForeign(all, path)
}

export const importSession = callerOperation({
  name: 'sessions import',
  input: z.object({ path: argument('a file, or an AgentDbg run’s folder', text(2000)) }),
  async run(input, caller) {
    const path = resolve(caller.cwd, input.path)
    const { recordings, skipped } = await importPath(path).catch((error) => {
      if (error instanceof TaplineError || !errorCode(error)) throw error
      throw new TaplineError(
        'unreadable_file',
        `${(error as NodeJS.ErrnoException).path ?? path} could not be read (${errorCode(error)}).`,
        'Check the path.',
      )
    })
    const [{ id, meta }, ...more] = recordings as [Recording, ...Recording[]]
    const events = recordings.reduce((sum, recording) => sum + loadState(recording).seq, 0)
    return { id, name: meta.name, events, skipped, others: more.map((other) => other.id) }
  },
  render: ({ id, events, skipped, others }) =>
    paragraph(
      `Imported ${plural(events, 'event')} as ${id}${others.length > 0 ? ` and ${plural(others.length, 'other recording')}` : ''}, read-only.`,
      skipped && `Skipped ${plural(skipped, 'line')} that could not be read.`,
      `Next: tapline view ${id}`,
    ),
})
