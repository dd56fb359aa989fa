/** A file's text, in a form that encodes back to the same bytes whatever the file's encoding is. */
export interface Decoded {
  /** Has no byte order mark. Unless the file is UTF-16, each byte is one character, so only ASCII is readable. */
  text: string
  encode(text: string): Buffer
  /** Decodes a piece of `text` properly, for display. */
  readable(piece: string): string
}

const UTF8_MARK = '\xef\xbb\xbf'

export function decode(bytes: Buffer): Decoded {
  const head = bytes.toString('latin1', 0, 3)
  const isBigEndian = head.startsWith('\xfe\xff')
  if ((isBigEndian || head.startsWith('\xff\xfe')) && bytes.length % 2 === 0) {
    const ordered = (units: Buffer): Buffer => (isBigEndian ? Buffer.from(units).swap16() : units)
    return {
      text: ordered(bytes).toString('utf16le', 2),
      encode: (text) => ordered(Buffer.from(`\ufeff${text}`, 'utf16le')),
      readable: (piece) => piece,
    }
  }
  const mark = head === UTF8_MARK ? UTF8_MARK : ''
  return {
    text: bytes.toString('latin1', mark.length),
    encode: (text) => Buffer.from(mark + text, 'latin1'),
    readable: (piece) => Buffer.from(piece, 'latin1').toString(),
  }
}
