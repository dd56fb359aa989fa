import { createHash } from 'node:crypto'
import * as z from 'zod'
import { parseJson } from '../../probes/core/text.ts'
import { TaplineError } from '../errors.ts'
import { fieldsOf } from '../model/base/json.ts'
import { BODY_NAME } from '../store/deep.ts'
import { IMAGE_NAME } from '../store/export.ts'
import { isReservedName } from '../store/files.ts'
import { checkFormat, type Recording } from '../store/recordings.ts'
import { stageRecording } from './staging.ts'

const BATCH_CHARACTERS = 1024 * 1024

const header = z.object({
  format: z.int(),
  meta: z.object({
    id: z.string(),
    name: z.string(),
    type: z.enum(['debug', 'agent', 'conversation']),
    createdAt: z.string(),
  }),
})

/** The records that follow the header: a line of the log, a file (an image or a line's body), or the final checksum. */
const record = z.union([
  z.object({ seq: z.int(), kind: z.string(), at: z.number() }),
  z.object({ file: z.string().regex(IMAGE_NAME).or(z.string().regex(BODY_NAME)), base64: z.string() }),
  z.object({ tapline: z.literal('end'), sha256: z.unknown().optional() }),
])

/** `first` is the export's header line, and `texts` are its remaining lines. */
export function importExport(first: string, texts: AsyncIterable<string>, path: string): Promise<Recording> {
  const damaged = (why: string): TaplineError =>
    new TaplineError(
      'damaged_export',
      `${path} is damaged: ${why}.`,
      'Nothing was imported. Export it again.',
    )
  checkFormat(fieldsOf(parseJson(first)).format, path)
  const meta = header.safeParse(parseJson(first)).data?.meta
  if (!meta) throw damaged('its first line does not describe a recording')

  return stageRecording(meta, async (writer) => {
    const hash = createHash('sha256').update(`${first}\n`)
    const batch: string[] = []
    let characters = 0
    let lastSeq = 0
    let isEnded = false

    function flush(): void {
      characters = 0
      try {
        writer.copyLines(batch.splice(0))
      } catch (error) {
        throw error instanceof TaplineError ? error : damaged('its events are inconsistent')
      }
    }

    for await (const text of texts) {
      if (isEnded) throw damaged('something follows its last line')
      const next = record.safeParse(parseJson(text)).data
      if (!next || ('seq' in next && next.seq <= lastSeq))
        throw damaged(`the line after event #${lastSeq} cannot be read`)
      if ('seq' in next) {
        lastSeq = next.seq
        batch.push(text)
        characters += text.length
      } else if ('file' in next) {
        if (isReservedName(next.file)) throw damaged(`${next.file} cannot be an image’s name`)
        writer.saveFile(next.file, Buffer.from(next.base64, 'base64'))
      } else {
        if (next.sha256 !== hash.copy().digest('hex')) throw damaged('its checksum does not match')
        isEnded = true
      }
      hash.update(`${text}\n`)
      if (isEnded || characters > BATCH_CHARACTERS) flush()
    }
    if (!isEnded) throw damaged('it is cut short')
  })
}
