import { isUtf8 } from 'node:buffer'
import { applyInsertions, type Insertion } from './insertions.ts'

/** A script's text, decoded so that encoding it again gives the original bytes. */
export interface ScriptText {
  code: string
  /** Returns undefined if the insertions are not safe in the script's encoding. */
  withInsertions(insertions: Insertion[]): Buffer | undefined
}

const UTF_8_MARK = 'efbbbf'
const UTF_16_MARK = /^(?:fffe|feff)/
/** In Shift_JIS, GBK and Big5, the second byte of a character may look like a backslash or a backtick. */
const HIDDEN_SYNTAX = /[\x80-\xff][\\`]/

export function isUtf16(body: Buffer): boolean {
  return UTF_16_MARK.test(body.toString('hex', 0, 2))
}

/** JavaScript's syntax is ASCII in every web encoding except UTF-16, so `latin1` round-trips all the others unchanged. */
export function readScriptText(body: Buffer): ScriptText {
  // A browser drops the byte order mark before it counts columns.
  const mark = body.subarray(0, body.toString('hex', 0, 3) === UTF_8_MARK ? 3 : 0)
  const encoding = isUtf8(body) ? 'utf8' : 'latin1'
  const code = body.toString(encoding, mark.length)
  return {
    code,
    withInsertions(insertions) {
      // A non-ASCII name was decoded wrongly, so repeating it in inserted code would name something else.
      const hasMisreadName = () => insertions.some(({ text }) => /\\u|[^ -~]/.test(text))
      if (encoding === 'latin1' && (HIDDEN_SYNTAX.test(code) || hasMisreadName())) return undefined
      return Buffer.concat([mark, Buffer.from(applyInsertions(code, insertions), encoding)])
    },
  }
}
