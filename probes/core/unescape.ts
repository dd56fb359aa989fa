import { eachMatch } from './secret-shapes.ts'

/** A text with one layer of escapes removed. `offsetBefore` maps an offset back to the escaped text. */
export interface Unescaped {
  text: string
  offsetBefore(offset: number): number
}

const PERCENT = '%[0-7][\\da-f]|%[cd][\\da-f]%[89ab][\\da-f]|%e[\\da-f](?:%[89ab][\\da-f]){2}'
const BACKSLASH = '\\\\u[\\da-f]{4}|\\\\["\'\\\\/nrt]'
const ENTITY = '&(?:quot|amp|lt|gt|#34|#39);'
const HAS_ESCAPE = new RegExp(`${PERCENT}|${BACKSLASH}|${ENTITY}`, 'i')
/** A plus means a space only in form encoding, so it is decoded only in front of a percent escape. */
const ESCAPE = new RegExp(`${HAS_ESCAPE.source}|\\+(?=%|\\+%)`, 'gi')
const MEANINGS: Record<string, string> = {
  '\\n': '\n',
  '\\r': '\r',
  '\\t': '\t',
  '&quot;': '"',
  '&#34;': '"',
  '&#39;': "'",
  '&amp;': '&',
  '&lt;': '<',
  '&gt;': '>',
  '+': ' ',
}

function characterOf(sequence: string): string {
  const meaning = MEANINGS[sequence.toLowerCase()]
  if (meaning) return meaning
  if (sequence.length === 2) return sequence.charAt(1)
  if (sequence[0] === '\\') return String.fromCharCode(parseInt(sequence.slice(2), 16))
  try {
    return decodeURIComponent(sequence)
  } catch {
    return '?'
  }
}

/** Undoes the escapes of URLs, JSON strings and XML. Returns undefined if the text has none. */
export function unescapeOnce(escaped: string): Unescaped | undefined {
  if (!HAS_ESCAPE.test(escaped)) return undefined
  /** The offset at which each escape ends, in the unescaped text and in the escaped text. */
  const ends: number[] = [0]
  const endsBefore: number[] = [0]
  let text = ''
  let copied = 0
  eachMatch(ESCAPE, escaped, ({ 0: sequence, index }) => {
    text += escaped.slice(copied, index) + characterOf(sequence)
    copied = index + sequence.length
    ends.push(text.length)
    endsBefore.push(copied)
  })
  return {
    text: text + escaped.slice(copied),
    offsetBefore(offset) {
      let low = 0
      for (let high = ends.length; high - low > 1; ) {
        const middle = (low + high) >> 1
        if ((ends[middle] as number) <= offset) low = middle
        else high = middle
      }
      return (endsBefore[low] as number) + offset - (ends[low] as number)
    },
  }
}
