import type { IncomingMessage } from 'node:http'
import { promisify } from 'node:util'
import { brotliDecompress, unzip } from 'node:zlib'

/**
 * Copies a body as it streams to the phone, without changing or delaying it. Resolves to undefined if the
 * body is truncated or too large.
 */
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
  return decompress(Buffer.concat(chunks.splice(0)), response.headers['content-encoding'], maxBytes)
}

/** Resolves to undefined if the body is damaged, too large or in an unknown encoding. */
export async function decompress(
  body: Buffer,
  encoding: string | undefined,
  maxBytes: number,
): Promise<Buffer | undefined> {
  if (!encoding || encoding === 'identity') return body
  const decode = encoding === 'br' ? promisify(brotliDecompress) : promisify(unzip)
  return decode(body, { maxOutputLength: maxBytes }).catch(() => undefined)
}
