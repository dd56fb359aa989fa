/** Converts an object as Node's `console.log` prints it to JSON. The text is only translated, never run. */

const ESCAPES: Record<string, string> = { b: '\b', t: '\t', n: '\n', v: '\v', f: '\f', r: '\r' }
const STRING = /'[^'\\]*(?:\\.[^'\\]*)*'|"[^"\\]*(?:\\.[^"\\]*)*"|`[^`\\]*(?:\\.[^`\\]*)*`/.source
const OPENS_A_VALUE = /^(?:[[{<]|[A-Z][\w$]* \{)/

function unquote(literal: string): string {
  return literal
    .slice(1, -1)
    .replace(/\\(?:x([\dA-F]{2})|u([\dA-F]{4})|(.))/gi, (_, byte, unit, letter) =>
      letter ? (ESCAPES[letter] ?? letter) : String.fromCharCode(Number.parseInt(byte ?? unit, 16)),
    )
}

const mark = (text: string): string => JSON.stringify(`[${text}]`)

/** Each token, with its translation to JSON. A value that JSON lacks gets the placeholder that a page's probe gives it. */
const TOKENS: [RegExp, (...match: string[]) => string][] = [
  // A string with line breaks is printed in pieces.
  [
    new RegExp(`(?:${STRING})(?: \\+\\s+(?:${STRING}))*`, 'y'),
    (pieces) => JSON.stringify(pieces.match(new RegExp(STRING, 'g'))?.map(unquote).join('')),
  ],
  [/<ref \*\d+> |\[Object: null prototype\] /y, () => ''],
  [/\[(Object|Array|Getter|Circular)(?: \*\d+)?\]/y, (_, name) => mark(name)],
  [
    /\[(?:Async)?Function(?:: ([^\]\n]{1,200})| \(anonymous\))\]/y,
    (_, name = '') => mark(`Function ${name}`),
  ],
  [/\d{4}-\d\d-\d\dT[\d:.]{12}Z/y, (time) => mark(`Date ${time}`)],
  [/(-?\d+)n/y, (_, digits) => mark(`BigInt ${digits}`)],
  [/(?:undefined|NaN|-?Infinity|-0)(?![\w$.:])/y, mark],
  [/([A-Za-z_$][\w$]*):/y, (_, key) => `"${key}":`],
  [/([A-Z][\w$]*) \{(\})?/y, (_, type, end) => `{"@type":"${type}"${end ?? ','}`],
  [/\.\.\. (\d+ more items?)/y, (_, count) => mark(count)],
  [/\s+|[[\]{},:]|-?\d[\d.e+-]*|(?:true|false|null)\b/y, (same) => same],
]

/** Returns undefined for text that is not such an object, or that holds a Map, a Set or an error. */
export function printedToJson(text: string): string | undefined {
  if (!OPENS_A_VALUE.test(text)) return undefined
  let json = ''
  for (let index = 0; index < text.length; ) {
    const isKnown = TOKENS.some(([pattern, translate]) => {
      pattern.lastIndex = index
      const match = pattern.exec(text)
      if (!match) return false
      json += translate(...match)
      index = pattern.lastIndex
      return true
    })
    if (!isKnown) return undefined
  }
  return json
}
