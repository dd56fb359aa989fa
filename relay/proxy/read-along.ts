import type { IncomingMessage } from 'node:http'
import { promisify } from 'node:util'
import { brotliDecompress, unzip } from 'node:zlib'

/** Reads a body along with the phone, and neither changes it nor holds it back. Nothing if it is cut short or too large. */
export async function readAlong(response: IncomingMessage, maxBytes: number): Promise<Buffer | undefined> {
  let chunks: Buffer[] = []
  let bytes = 0
  response.on('data', (chunk: Buffer) => {
    bytes += chunk.length
    if (bytes <= maxBytes) chunks.push(chunk)
    else chunks = []
  })
  await new Promise((resolve) => response.once('close', resolve))
  if (!response.complete || bytes > maxBytes) return undefined
  const body = Buffer.concat(chunks.splice(0))
  const encoding = response.headers['content-encoding'] ?? 'identity'
  if (encoding === 'identity') return body
  const decompress = encoding === 'br' ? promisify(brotliDecompress) : promisify(unzip)
  return decompress(body, { maxOutputLength: maxBytes }).catch(() => undefined)
}
