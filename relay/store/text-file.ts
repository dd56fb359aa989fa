import { createReadStream } from 'node:fs'
import { createInterface } from 'node:readline'
import { Readable } from 'node:stream'

/** Windows PowerShell saves redirected output as UTF-16, with a byte order mark. */
const ENCODING_BY_MARK: Record<string, string> = { fffe: 'utf-16le', feff: 'utf-16be' }

/** Returns a decoder for a file that begins with `start`. Without a byte order mark, the file is read as UTF-8. */
export function decoderFor(start: Buffer): InstanceType<typeof TextDecoder> {
  return new TextDecoder(ENCODING_BY_MARK[start.toString('hex', 0, 2)] ?? 'utf-8')
}

async function* decoded(path: string): AsyncGenerator<string> {
  let decoder: InstanceType<typeof TextDecoder> | undefined
  for await (const bytes of createReadStream(path)) {
    decoder ??= decoderFor(bytes)
    yield decoder.decode(bytes, { stream: true })
  }
}

/**
 * Reads the lines of a file that other tools may have rewritten.
 * Ignores byte order marks, line endings and blank lines.
 */
export async function* readTextLines(path: string): AsyncGenerator<string, undefined> {
  for await (const line of createInterface({ input: Readable.from(decoded(path)), crlfDelay: Infinity })) {
    // `trim` removes a byte order mark too.
    if (line.trim()) yield line.trim()
  }
}
