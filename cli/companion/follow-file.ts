import { closeSync, fstatSync, openSync, readSync, statSync } from 'node:fs'
import { decoderFor } from '../../relay/store/text-file.ts'

const CHUNK_BYTES = 256 * 1024
/** The most that one poll reads. The rest is read at the next poll. */
const CHUNKS_PER_POLL = 16
const MARK_BYTES = 64

interface OpenFile {
  descriptor: number
  offset: number
  /** The last bytes before `offset`. If they change, the file was truncated and rewritten. */
  mark: Buffer
  decoder: InstanceType<typeof TextDecoder>
}

/**
 * Returns a function that passes the text added since its last call to `onText`. Follows the path across log rotations.
 */
export function followFile(path: string, onText: (text: string) => void): () => void {
  let file = open(path, 'end')

  function drain(from: OpenFile): void {
    if (!read(from.descriptor, from.offset - from.mark.length, from.mark.length).equals(from.mark))
      Object.assign(from, { offset: 0, mark: Buffer.alloc(0) })
    if (from.offset === 0) from.decoder = decoderFor(read(from.descriptor, 0, 2))
    for (let chunks = 0; chunks < CHUNKS_PER_POLL; chunks++) {
      const bytes = read(from.descriptor, from.offset, CHUNK_BYTES)
      if (bytes.length === 0) return
      from.offset += bytes.length
      from.mark = Buffer.concat([from.mark, bytes.subarray(-MARK_BYTES)]).subarray(-MARK_BYTES)
      onText(from.decoder.decode(bytes, { stream: true }))
    }
  }

  return () => {
    const named = statSync(path, { throwIfNoEntry: false })
    if (file) drain(file)
    // Until there is a new file, the server may still be writing to the one that was moved away.
    if (!named || (file && fstatSync(file.descriptor).ino === named.ino)) return
    if (file) closeSync(file.descriptor)
    file = open(path, 'start')
    if (file) drain(file)
  }
}

function open(path: string, from: 'start' | 'end'): OpenFile | undefined {
  try {
    const descriptor = openSync(path, 'r')
    const offset = from === 'end' ? fstatSync(descriptor).size : 0
    const markBytes = Math.min(offset, MARK_BYTES)
    const mark = read(descriptor, offset - markBytes, markBytes)
    return { descriptor, offset, mark, decoder: decoderFor(read(descriptor, 0, 2)) }
  } catch {
    // The log is being rotated. The next poll tries again.
    return undefined
  }
}

function read(descriptor: number, position: number, length: number): Buffer {
  const bytes = Buffer.allocUnsafe(length)
  return bytes.subarray(0, readSync(descriptor, bytes, 0, length, position))
}
