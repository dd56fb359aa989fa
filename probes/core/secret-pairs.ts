import {
  isCardField,
  isDoubtfulKey,
  isHarmlessValue,
  isHeaderAndValue,
  isOneTimeCode,
  isPersonalKey,
  looksRandom,
  mayBeOAuthCode,
  NAMING_KEYS,
  OAUTH_KEYS,
  personalPart,
} from './secret-keys.ts'
import { eachMatch, type Span } from './secret-shapes.ts'

/** Finds the values that follow a secret's name in JSON, forms, headers, XML and prose, even if the text is truncated. */

type IsSecretKey = (key: string) => boolean

const WORD = '[\\w.\\u4e00-\\u9fff-]+'
// The separator is optional so that every word is consumed once, which keeps the scan linear.
const KEY_AND_SEPARATOR = new RegExp(
  `(${WORD}(?:\\[\\w{0,40}\\]){0,5})(["']\\]?\\s{0,200}(?::|=>?)\\s{0,200}|[ \\t]{0,40}(?::(?!:)|：|=>|=(?!=))[ \\t]{0,40}|"\\r?\\n(?:Content-.{0,100}\\r?\\n)?\\r?\\n)?|[{}<>]`,
  'g',
)
const ELEMENT = new RegExp(
  `<(?:\\w{1,20}:)?(${WORD})(\\s[^<>]{0,200})?>(?:<!\\[CDATA\\[([^<]*)\\]\\]>|([^<]+))(?=</[\\w:]{0,21}\\1>)`,
  'g',
)
/** A fast filter: every form of key-value pair contains one of these characters. */
const SIGN_OF_PAIR = /[:：="'<]/
const NAME_ATTRIBUTE = /\b(?:name|key)=["']([^"']+)/
const LISTED_PAIR = /([[\]]\s{0,40},?\s{0,40}\[|[[,])\s{0,40}["']([\w-]{1,64})["']\s{0,40},\s{0,40}(?=["'])/g
const OAUTH_PARAMETER = new RegExp(`\\b(${OAUTH_KEYS.join('|')})["']?\\s?[:=]`)
const BARE = {
  word: /((Bearer|Basic) )?(\[masked .{6,16}?\]|[^\s&,;"'})<，。]*)/iy,
  parameter: /\[masked .{6,16}?\]|[^\s&#"<]*/y,
  credentials: /([A-Za-z]{1,20} )?(\[masked .{6,16}?\]|[^\s"'})]*)/y,
  phrase: /[^\r\n,;]*/y,
  line: /.*/y,
}
const LONGEST_NAME = 100
const LONGEST_DOUBTFUL_VALUE = 2000

/** What is known of the object or tag that the scan is in. */
interface Scope {
  parentKey: string
  /** One of the scope's fields names a secret, so its `value` field is secret. */
  namesSecret?: boolean
  /** Where the `value` field's value starts, in case a later field shows that it is a secret. */
  valueAt?: number
}

export function findPairs(text: string, isSecretKey: IsSecretKey): Span[] {
  if (!SIGN_OF_PAIR.test(text)) return []
  return findKeyedValues(text, isSecretKey).concat(
    findElements(text, isSecretKey),
    findListedPairs(text, isSecretKey),
  )
}

function findKeyedValues(text: string, isSecretKey: IsSecretKey): Span[] {
  const spans: Span[] = []
  let scope: Scope = { parentKey: '' }
  let lastKey = ''
  let isOAuth: boolean | undefined
  let hasOAuthCode = false
  const states: number[] = []
  const peek = (from: number, most: number): string => {
    const near = text.substr(from, most)
    const { start, end } = valueSpan(near, 0)
    return near.slice(start, end)
  }

  function isDoubtfulSecret(key: string, keyAt: number, from: number): boolean {
    const isParameter = /[?&]/.test(text.charAt(keyAt - 1))
    if (!isDoubtfulKey(key) && !(key === 'key' && isParameter)) return false
    const value = peek(from, LONGEST_DOUBTFUL_VALUE)
    if (key !== 'code') return looksRandom(value)
    if (isOneTimeCode(value))
      return /\b(phone|mobile|email)\b/.test(text.slice(Math.max(0, keyAt - 200), from + 200))
    isOAuth ??= OAUTH_PARAMETER.test(text)
    hasOAuthCode ||= isOAuth && mayBeOAuthCode(value)
    return looksRandom(value) || (isOAuth && mayBeOAuthCode(value))
  }

  function isHarmless(key: string, keyAt: number, from: number): boolean {
    if (/unexpected $/i.test(text.slice(Math.max(0, keyAt - 11), keyAt))) return true
    return isHarmlessValue(key, text[from] === '{' ? {} : peek(from, LONGEST_NAME), scope.parentKey)
  }

  eachMatch(KEY_AND_SEPARATOR, text, ({ 1: key, 2: separator, index }) => {
    if (!key) scope = { parentKey: text[index] === '{' ? lastKey : '' }
    lastKey = (separator && key) || ''
    if (!key || !separator) return
    const from = KEY_AND_SEPARATOR.lastIndex
    const isValue = /^(value|content)$/i.test(key)
    const isSecret =
      (isSecretKey(key) && !isHarmless(key, index, from)) ||
      (isValue && scope.namesSecret) ||
      isCardField(scope.parentKey, key) ||
      isDoubtfulSecret(key, index, from)
    if (isSecret) {
      const span = valueSpan(text, from, barePatternFor(key, separator, text.charAt(index - 1)))
      spans.push(span)
      KEY_AND_SEPARATOR.lastIndex = span.end
    } else if (isPersonalKey(key)) spans.push(...personalSpan(text, key, from))
    else if (isValue) scope.valueAt = from
    else if (key === 'state' && separator === '=') states.push(from)
    else if (NAMING_KEYS.indexOf(key.toLowerCase()) >= 0 && /["']/.test(text.charAt(from))) {
      scope.namesSecret ||= isSecretKey(peek(from, LONGEST_NAME))
      if (scope.namesSecret && scope.valueAt) spans.push(valueSpan(text, scope.valueAt))
      if (scope.namesSecret) scope.valueAt = undefined
    }
  })
  if (hasOAuthCode) for (const from of states.slice(0, 20)) spans.push(valueSpan(text, from))
  return spans
}

function personalSpan(text: string, key: string, from: number): Span[] {
  const whole = valueSpan(text.substr(from, LONGEST_NAME), 0)
  const start = from + whole.start
  const part = personalPart(key, text.slice(start, from + whole.end))
  if (!part) return []
  // A number in JSON is masked whole, as other numbers are, so that a replay can still read the body.
  const isJsonNumber = whole.start === 0 && /":\s*$/.test(text.slice(Math.max(0, from - 4), from))
  return [
    isJsonNumber ? { start, end: from + whole.end } : { start: start + part.start, end: start + part.end },
  ]
}

function findElements(text: string, isSecretKey: IsSecretKey): Span[] {
  const spans: Span[] = []
  eachMatch(
    ELEMENT,
    text,
    ({ 0: whole, 1: tag = '', 2: attributes = '', 3: data, 4: content = '', index }) => {
      const end = index + whole.length - (data === undefined ? 0 : ']]>'.length)
      const name = NAME_ATTRIBUTE.exec(attributes)?.[1]
      if (isSecretKey(tag) || (name && isSecretKey(name)))
        spans.push({ start: end - (data ?? content).length, end })
    },
  )
  return spans
}

/** Finds secrets in `[["password", "…"]]`, and in a flat list of headers. A plain list of field names is left alone. */
function findListedPairs(text: string, isSecretKey: IsSecretKey): Span[] {
  const spans: Span[] = []
  eachMatch(LISTED_PAIR, text, ({ 1: opening = '', 2: name = '' }) => {
    const from = LISTED_PAIR.lastIndex
    // The comma between two items may also begin the next pair.
    LISTED_PAIR.lastIndex = text.lastIndexOf(',', from)
    if (!isSecretKey(name)) return
    const span = valueSpan(text, from)
    const isEntry = opening.length > 1 && /^\s*\]/.test(text.substr(span.end + 1, 40))
    if (isEntry || isHeaderAndValue(name, text.slice(span.start, span.end))) spans.push(span)
  })
  return spans
}

/** Returns the pattern that matches an unquoted value. `before` is the character in front of the key. */
function barePatternFor(key: string, separator: string, before: string): RegExp {
  if (/\n\r?\n$/.test(separator) || (/cookie$/i.test(key) && separator[0] === ':')) return BARE.line
  if (separator === '=' && /[?&#]/.test(before)) return BARE.parameter
  if (separator[0] !== ':') return BARE.word
  if (/authorization$/i.test(key)) return BARE.credentials
  return /pass(word|phrase)$/i.test(key) && /^\n?$/.test(before) ? BARE.phrase : BARE.word
}

/** Returns the span of the value that starts at `from`, without its quotes. A truncated text may end inside the value. */
function valueSpan(text: string, from: number, bare = BARE.word): Span {
  const first = text[from]
  // Skip a string prefix, as in Python's b'…'.
  if (/^[bru]["']/.test(text.substr(from, 2)) && /[\w[]/.test(text.charAt(from + 2)))
    return valueSpan(text, from + 1)
  if (first === '"' || first === "'") {
    let end = from + 1
    while (end < text.length && text[end] !== first) end += text[end] === '\\' ? 2 : 1
    return { start: from + 1, end: Math.min(end, text.length) }
  }
  if (first === '[' || first === '{') {
    let depth = 0
    let end = from
    do {
      const character = text[end++] as string
      if ('[{'.includes(character)) depth++
      else if (']}'.includes(character)) depth--
    } while (depth > 0 && end < text.length)
    return { start: from, end }
  }
  // A value in escaped quotes is found later, once the text has been unescaped.
  if (/^(\\+["']|%22)/.test(text.substr(from, 16))) return { start: from, end: from }
  bare.lastIndex = from
  return { start: from, end: bare.test(text) ? bare.lastIndex : from }
}
