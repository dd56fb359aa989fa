import { Transform } from 'node:stream'

/** The first byte of an unfragmented text message with no extension. */
const WHOLE_TEXT = 0x81
const MASKED = 0x80
const LENGTH_IN_2_BYTES = 126
const LENGTH_IN_8_BYTES = 127

/**
 * Edits the text messages that a WebSocket server sends. Other frames pass unchanged, as does a message on
 * which `edit` fails.
 */
export function editTextFrames(edit: (text: string) => Promise<string>): Transform {
  let chunks: Buffer[] = []
  let bytes = 0
  let needed = 0

  async function edited(frame: Buffer, headBytes: number): Promise<Buffer> {
    if (frame[0] !== WHOLE_TEXT || frame.readUInt8(1) & MASKED) return frame
    const text = frame.toString('utf8', headBytes)
    const changed = await edit(text).catch(() => text)
    return changed === text ? frame : textFrame(Buffer.from(changed))
  }

  async function write(chunk: Buffer): Promise<Buffer | undefined> {
    chunks.push(chunk)
    bytes += chunk.length
    if (bytes < needed) return undefined
    let unread = Buffer.concat(chunks)
    const output: Buffer[] = []
    let size = sizeOf(unread)
    while (size && size.total <= unread.length) {
      output.push(await edited(unread.subarray(0, size.total), size.head))
      unread = unread.subarray(size.total)
      size = sizeOf(unread)
    }
    chunks = [unread]
    bytes = unread.length
    needed = size?.total ?? 0
    return Buffer.concat(output)
  }

  return new Transform({
    transform: (chunk, _encoding, done) => void write(chunk).then((output) => done(null, output), done),
    flush: (done) => done(null, Buffer.concat(chunks)),
  })
}

/** Returns undefined until the frame's whole header has arrived. */
function sizeOf(data: Buffer): { head: number; total: number } | undefined {
  if (data.length < 2) return undefined
  const short = data.readUInt8(1) & ~MASKED
  const lengthBytes = { [LENGTH_IN_2_BYTES]: 2, [LENGTH_IN_8_BYTES]: 8 }[short] ?? 0
  const head = 2 + lengthBytes + (data.readUInt8(1) & MASKED ? 4 : 0)
  if (data.length < head) return undefined
  if (lengthBytes === 0) return { head, total: head + short }
  return { head, total: head + (lengthBytes === 2 ? data.readUInt16BE(2) : Number(data.readBigUInt64BE(2))) }
}

function textFrame(payload: Buffer): Buffer {
  const { length } = payload
  if (length < LENGTH_IN_2_BYTES) return Buffer.concat([Buffer.of(WHOLE_TEXT, length), payload])
  const isShort = length <= 0xffff
  const head = Buffer.alloc(isShort ? 4 : 10)
  head.set([WHOLE_TEXT, isShort ? LENGTH_IN_2_BYTES : LENGTH_IN_8_BYTES])
  if (isShort) head.writeUInt16BE(length, 2)
  else head.writeBigUInt64BE(BigInt(length), 2)
  return Buffer.concat([head, payload])
}
