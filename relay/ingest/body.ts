import { isUtf8 } from 'node:buffer'
import type { IncomingMessage } from 'node:http'
import { brotliDecompressSync, gunzipSync, inflateSync } from 'node:zlib'
import { errorCode, Refusal } from '../errors.ts'

const DECOMPRESSORS = new Map([
  ['gzip', gunzipSync],
  ['x-gzip', gunzipSync],
  ['deflate', inflateSync],
  ['br', brotliDecompressSync],
])

/** `variable` is the setting that raises the limit. */
export interface BodyLimit {
  bytes: number
  variable: string
}

export function tooLarge({ bytes, variable }: BodyLimit): Refusal {
  return new Refusal(413, {
    code: 'too_large',
    message: `The body is larger than ${bytes} bytes.`,
    hint: `Send less at a time, or start Tapline with a higher ${variable}.`,
  })
}

/** Reads and decompresses the whole body. The limit applies both before and after decompression. */
export function readBody(request: IncomingMessage, limit: BodyLimit): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    if (Number(request.headers['content-length']) > limit.bytes) return reject(tooLarge(limit))
    let chunks: Buffer[] = []
    let size = 0
    request.on('error', reject).on('data', (chunk: Buffer) => {
      size += chunk.length
      if (size <= limit.bytes) return void chunks.push(chunk)
      chunks = []
      reject(tooLarge(limit))
    })
    request.on('end', () => {
      try {
        const bytes = chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks)
        resolve(decompress(bytes, request.headers['content-encoding'], limit))
      } catch (error) {
        reject(error)
      }
    })
  })
}

function decompress(bytes: Buffer, header: string | undefined, limit: BodyLimit): Buffer {
  const encoding = header?.trim().toLowerCase()
  // Some clients put the character set in this header.
  if (!encoding || /^(identity|utf-?8)$/.test(encoding)) return bytes
  const hint = 'Send it uncompressed, or as gzip, deflate or br.'
  const decompressor = DECOMPRESSORS.get(encoding)
  if (!decompressor) {
    throw new Refusal(415, { code: 'bad_encoding', message: 'The Content-Encoding is unknown.', hint })
  }
  try {
    return decompressor(bytes, { maxOutputLength: limit.bytes })
  } catch (error) {
    if (errorCode(error) === 'ERR_BUFFER_TOO_LARGE') throw tooLarge(limit)
    throw new Refusal(400, { code: 'bad_encoding', message: `The body is not valid ${encoding}.`, hint })
  }
}

/** Never guess the encoding: a wrong guess would silently store wrong evidence. */
export function decodeUtf8(bytes: Buffer, what = 'The body'): string {
  const isUtf16 =
    (bytes[0] === 0xff && bytes[1] === 0xfe) ||
    (bytes[0] === 0xfe && bytes[1] === 0xff) ||
    bytes[0] === 0 ||
    bytes[1] === 0
  if (isUtf16 || !isUtf8(bytes)) {
    throw new Refusal(400, {
      code: 'not_utf8',
      message: `${what} is not UTF-8${isUtf16 ? ': it looks like UTF-16' : ''}.`,
      hint: 'Encode it as UTF-8. In PowerShell, pass -ContentType "application/json; charset=utf-8".',
    })
  }
  return bytes.toString('utf8', bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf ? 3 : 0)
}
