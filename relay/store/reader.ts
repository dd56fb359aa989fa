import { closeSync, fstatSync, openSync, readSync } from 'node:fs'
import type { Line } from '../model/line.ts'
import { parseLine } from '../model/parse-line.ts'

const CHUNK_BYTES = 256 * 1024
const SEEK_BYTES = 4096
const NEWLINE = 10

/** Whole lines, still as bytes, and the offset that follows them. */
export interface Chunk {
  bytes: Buffer
  end: number
}

function readAt(fd: number, offset: number, length: number): Buffer {
  const buffer = Buffer.allocUnsafe(length)
  return buffer.subarray(0, readSync(fd, buffer, 0, length, offset))
}

/**
 * Reads about `size` bytes of whole lines from `offset`, or more if one line is longer.
 * Skips an unterminated last line.
 */
function chunkAt(fd: number, offset: number, size: number): Chunk | undefined {
  for (let length = size; ; length *= 4) {
    const bytes = readAt(fd, offset, length)
    const whole = bytes.lastIndexOf(NEWLINE) + 1
    if (whole > 0) return { bytes: bytes.subarray(0, whole), end: offset + whole }
    if (bytes.length < length) return undefined
  }
}

export function* readChunks(file: string, offset = 0, size = CHUNK_BYTES): Generator<Chunk> {
  const fd = openSync(file, 'r')
  try {
    for (let chunk = chunkAt(fd, offset, size); chunk; chunk = chunkAt(fd, chunk.end, size)) yield chunk
  } finally {
    closeSync(fd)
  }
}

export function textLines(bytes: Buffer): string[] {
  return bytes.toString('utf8', 0, bytes.length - 1).split('\n')
}

/**
 * Yields the lines after `afterSeq`, in order, skipping any that are incomplete. `mayMatter` can reject a line by its
 * text, which saves parsing it.
 */
export function* readLines(
  file: string,
  afterSeq = 0,
  mayMatter?: (text: string) => boolean,
): Generator<Line> {
  for (const { bytes } of readChunks(file, offsetAfter(file, afterSeq))) {
    for (const text of textLines(bytes)) {
      if (mayMatter && !mayMatter(text)) continue
      const line = parseLine(text)
      if (line) yield line
    }
  }
}

/** Yields chunks of whole lines from `end` back to the file's start. `end` must follow a newline or be the file's end. */
export function* readChunksBackwards(file: string, end = Infinity): Generator<Buffer> {
  const fd = openSync(file, 'r')
  try {
    let stop = Math.min(end, fstatSync(fd).size)
    // The first read is small, as most callers want only a few lines.
    for (let length = 4 * SEEK_BYTES; stop > 0; length = Math.max(CHUNK_BYTES, length)) {
      const start = Math.max(0, stop - length)
      const bytes = readAt(fd, start, stop - start)
      const first = start === 0 ? 0 : bytes.indexOf(NEWLINE) + 1
      const last = bytes.lastIndexOf(NEWLINE) + 1
      if (last > first) yield bytes.subarray(first, last)
      if (last > first || start === 0) stop = start + first
      else length *= 4
    }
  } finally {
    closeSync(fd)
  }
}

/** The lines up to and including `lastSeq`, newest first. */
export function* readLinesBackwards(file: string, lastSeq?: number): Generator<Line> {
  for (const bytes of readChunksBackwards(
    file,
    lastSeq === undefined ? undefined : offsetAfter(file, lastSeq),
  )) {
    for (const text of textLines(bytes).reverse()) {
      const line = parseLine(text)
      if (line) yield line
    }
  }
}

export function readLine(file: string, seq: number): Line | undefined {
  const fd = openSync(file, 'r')
  try {
    const line = firstLineFrom(fd, seek(fd, seq - 1))?.line
    return line?.seq === seq ? line : undefined
  } finally {
    closeSync(fd)
  }
}

/** Where the first line after `seq` starts, or the end of the last whole line. */
export function offsetAfter(file: string, seq: number): number {
  if (seq <= 0) return 0
  const fd = openSync(file, 'r')
  try {
    return seek(fd, seq)
  } finally {
    closeSync(fd)
  }
}

/** Lines are in order of `seq`, so a binary search needs no index. */
function seek(fd: number, seq: number): number {
  let low = 0
  let high = fstatSync(fd).size
  while (low < high) {
    const middle = high - low > SEEK_BYTES ? Math.floor((low + high) / 2) : low
    // `middle` may fall inside a line, and the rest of that line could parse as a whole one,
    // so skip to the next newline.
    const start = middle === low ? low : endOfLine(fd, middle)
    const found = start === undefined ? undefined : firstLineFrom(fd, start)
    if (found && found.line.seq <= seq) low = found.end
    else high = middle
  }
  return low
}

function endOfLine(fd: number, offset: number): number | undefined {
  const chunk = chunkAt(fd, offset, SEEK_BYTES)
  return chunk && offset + chunk.bytes.indexOf(NEWLINE) + 1
}

function firstLineFrom(fd: number, offset: number): { line: Line; end: number } | undefined {
  for (let start = offset; ; ) {
    const chunk = chunkAt(fd, start, SEEK_BYTES)
    if (!chunk) return undefined
    const length = chunk.bytes.indexOf(NEWLINE) + 1
    const line = parseLine(chunk.bytes.toString('utf8', 0, length))
    start += length
    if (line) return { line, end: start }
  }
}

/** Reads no further than the first match. */
export function firstOf<Found extends Line>(
  lines: Iterable<Line>,
  matches: (line: Line) => line is Found,
): Found | undefined
export function firstOf(lines: Iterable<Line>, matches: (line: Line) => boolean): Line | undefined
export function firstOf(lines: Iterable<Line>, matches: (line: Line) => boolean): Line | undefined {
  for (const line of lines) if (matches(line)) return line
  return undefined
}

export function endsMidLine(file: string): boolean {
  const fd = openSync(file, 'r')
  try {
    const { size } = fstatSync(fd)
    return size > 0 && readAt(fd, size - 1, 1)[0] !== NEWLINE
  } finally {
    closeSync(fd)
  }
}

/** The `seq` of the last whole line, or 0 if there is none. */
export function newestSeq(file: string): number {
  const [newest] = readLinesBackwards(file)
  return newest?.seq ?? 0
}
