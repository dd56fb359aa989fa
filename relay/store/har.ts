import type { Masker } from '../../probes/core/mask.ts'
import { parseJson } from '../../probes/core/text.ts'
import type { Json } from '../../probes/core/wire.ts'
import { fieldsOf } from '../model/base/json.ts'
import type { Line } from '../model/line.ts'
import { harEntries } from '../model/replay/traffic/har.ts'
import { readBodyOf } from './deep.ts'
import { createPathHider } from './export.ts'
import { createMasking, maskJson } from './masking.ts'
import { readLines } from './reader.ts'
import type { Recording } from './recordings.ts'
import { loadState } from './snapshot.ts'

export const HAR_EXTENSION = '.har'

/** JSON is masked field by field, so that it still parses. */
function maskBody(text: string, masker: Masker): string {
  const value = parseJson<Json>(text)
  if (typeof value !== 'object') return masker.text(text)
  const before = JSON.stringify(value)
  const masked = JSON.stringify(maskJson(value, masker))
  return masked === before ? text : masked
}

/** Yields the text of a HAR file, one request at a time. It is masked in the same way as an export. */
export function* harText(recording: Recording, version: string): Generator<string> {
  const masker = loadState(recording).unmasked && createMasking().masker
  const lines: Line[] = []
  for (const line of readLines(recording.logFile)) {
    if (line.kind !== 'network' && line.kind !== 'replay' && line.kind !== 'navigation') continue
    const fields = fieldsOf(line.data)
    if (masker) {
      for (const name of ['requestBody', 'responseBody', 'body'])
        if (typeof fields[name] === 'string') fields[name] = maskBody(fields[name], masker)
      maskJson(line.data as Json, masker)
    }
    lines.push(line)
  }

  function bodyOf(line: Line): Json | undefined {
    const body = readBodyOf(recording, line)
    if (!masker) return body
    // A binary body cannot be masked, so it is left out.
    const { text } = fieldsOf(body)
    return typeof text === 'string' ? { text: maskBody(text, masker) } : undefined
  }

  const hidePaths = createPathHider(recording)
  yield `{"log":{"version":"1.2","creator":${JSON.stringify({ name: 'Tapline', version })},"entries":[`
  for (const [index, entry] of harEntries(lines, bodyOf).entries())
    yield `${index > 0 ? ',' : ''}\n${hidePaths(JSON.stringify(entry))}`
  yield '\n]}}\n'
}
