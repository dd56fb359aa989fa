export function utf8Length(text: string): number {
  let bytes = text.length
  for (let i = 0; i < text.length; i++) {
    const unit = text.charCodeAt(i)
    // Each half of a surrogate pair counts for two of its four bytes.
    if (unit > 0x7f) bytes += unit < 0x800 || (unit & 0xf800) === 0xd800 ? 1 : 2
  }
  return bytes
}

/** Returns the longest prefix of `text` that fits in `maxBytes`, without splitting a character. */
export function headBytes(text: string, maxBytes: number): string {
  if (text.length * 3 <= maxBytes) return text
  let bytes = 0
  let end = 0
  while (end < text.length) {
    const point = text.codePointAt(end) as number
    bytes += bytesOfCodePoint(point)
    if (bytes > maxBytes) break
    end += point < 0x10000 ? 1 : 2
  }
  return text.slice(0, end)
}

function bytesOfCodePoint(point: number): number {
  if (point < 0x80) return 1
  if (point < 0x800) return 2
  return point < 0x10000 ? 3 : 4
}

export function cutMark(size: number, unit: string): string {
  return `[cut: ${size} ${unit} in all]`
}

/** FNV-1a. It distinguishes values, but is not a cryptographic hash. */
export function shortHash(text: string): string {
  let hash = 0x811c9dc5
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x1000193)
  return ((hash >>> 0) + 0x100000000).toString(16).slice(1)
}

export function doNothing(): void {}

export function parseJson<T>(text: string | undefined): T | undefined {
  try {
    return JSON.parse(text as string)
  } catch {
    return undefined
  }
}
