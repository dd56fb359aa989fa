import { isOrderKey, personalPart } from './secret-keys.ts'

/** Finds secrets by their format alone. Every pattern here scans in linear time. */

export interface Span {
  start: number
  end: number
}

/** The prefixes of well-known services' API keys. */
const KEY_PREFIXES = [
  'sk-|[sr]k_(?:live|test|prod)_|whsec_|sq0(?:atp|csp)-|shp(?:at|ca|pa|ss)_|xkeysib-',
  'gh[oprsu]_|github_pat_|gl(?:pat|dt|rt|ptt|oas|cbt)-|npm_(?=[A-Za-z\\d]{30})|pypi-Ag|rubygems_|hf_(?=[A-Za-z]{30})',
  'xox[abeprs]-|xapp-|lin_api_|ntn_|sntry[su]_|glsa_|PMAK-|pplx-',
  'AIza|GOCSPX-|ya29\\.|A[KS]IA(?=[A-Z\\d]{16})|LTAI|AKID|do[opr]_v1_|HRKU-|hv[sb]\\.|pscale_(?:pw|tkn)_|AGE-SECRET-KEY-',
]

/** In each pattern, the first group is what comes before the secret, and the second group is the secret. */
const SHAPES = [
  /(\bBearer +)([\w.~+/=-]{8,})/gi,
  /(\bBasic +)((?=[a-zA-Z]{0,99}[\d+/=]|[A-Z]?[a-z]+[A-Z][a-z]*[A-Z])[A-Za-z\d+/]{12,}=*)/g,
  /(:\/\/[^\s/:@]*:)([^\s/"']+(?=@))/g,
  /( (?:-u|--user) ["']?[^\s:]{1,100}:)([^\s"']+)/g,
  /(:\/\/)([\w.-]{20,200}(?=@))/g,
  new RegExp(
    `\\b()(eyJ[\\w-]{8,}(?:\\.[\\w-]*){0,4}|SG\\.[\\w-]{16,32}\\.[\\w-]{16,}|(?:${KEY_PREFIXES.join('|')})[\\w-]{16,})`,
    'g',
  ),
  /(hooks\.slack\.com\/\w+\/|discord\.com\/api\/webhooks\/|api\.telegram\.org\/bot)([\w:/-]{20,})/g,
  // The END line is not required, because a truncated text lacks it.
  /(-----BEGIN [A-Z\d ]{0,40}PRIVATE KEY(?: BLOCK)?-----)((?:[^-]|-(?!----))+)/g,
]

const LONG_NUMBER = /\d(?:[ -]?\d){13,}/g
/** The prefixes and lengths of each card network's numbers. Most ids, and all timestamps, fail to match. */
const CARD_NUMBER = /^(?:(?:4\d|5[1-5]|2[2-7]|35|6[045])\d{14}|62\d{14,17}|3[47]\d{13}|3[068]\d{12})$/

function passesLuhn(digits: string): boolean {
  const doubled = (digit: number): number => (digit < 5 ? digit * 2 : digit * 2 - 9)
  const fromRight = digits.split('').reverse().map(Number)
  return fromRight.reduce((sum, digit, index) => sum + (index % 2 ? doubled(digit) : digit), 0) % 10 === 0
}

/** A mainland Chinese identity number: a region, a date of birth, a serial number and a check digit. */
const IDENTITY_NUMBER = /\b[1-8]\d{5}(?:19|20)\d\d(?:0[1-9]|1[0-2])[0-3]\d{4}[\dX]\b/gi

function passesIdentityCheck(number: string): boolean {
  const digits = number.split('').map((digit) => (/x/i.test(digit) ? 10 : Number(digit)))
  return digits.reduce((sum, digit) => (sum * 2 + digit) % 11, 0) === 1
}

export function eachMatch(pattern: RegExp, text: string, visit: (match: RegExpExecArray) => void): void {
  pattern.lastIndex = 0
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) visit(match)
}

/** Returns the card number that a run of digits starts with. The expiry date or CVC may follow in the same run. */
function cardNumberAtStart(run: string): string | undefined {
  const groups = /^\d{4}([ -])(?:\d{6}\1\d{4,5}|\d{4}\1\d{4}\1\d{4})\b|^\d+/.exec(run) || ['']
  return [run, groups[0]].find((candidate) => {
    const digits = candidate.replace(/\D/g, '')
    return CARD_NUMBER.test(digits) && passesLuhn(digits)
  })
}

/** `key` names the field that holds the text, if any does. */
export function findShapes(text: string, key: string): Span[] {
  const spans: Span[] = []
  for (const shape of SHAPES) {
    eachMatch(shape, text, ({ 1: before = '', 2: secret = '', index }) => {
      spans.push({ start: index + before.length, end: index + before.length + secret.length })
    })
  }
  const personal = personalPart(key, text)
  if (personal) spans.push(personal)
  eachMatch(IDENTITY_NUMBER, text, ({ 0: number, index }) => {
    if (passesIdentityCheck(number)) spans.push({ start: index, end: index + number.length })
  })
  eachMatch(LONG_NUMBER, text, ({ 0: run, index }) => {
    const card = cardNumberAtStart(run)
    if (!card) return
    const before = text.slice(Math.max(0, index - 32), index)
    const label = index === 0 ? key : before.replace(/["'\s:=#]+$/, '')
    const isPartOfMore =
      /([A-Za-z]|\d\.)$/.test(before) || /^([A-Za-z]|\.\d)/.test(text.substr(index + card.length, 2))
    if (!isPartOfMore && !isOrderKey(label)) spans.push({ start: index, end: index + card.length })
  })
  return spans
}

/**
 * Finds each occurrence of a known secret.
 * Digits must match a whole number, or a CVC would be found inside prices and ids.
 */
export function findKnown(text: string, secret: string): Span[] {
  const isNumber = /^\d+$/.test(secret)
  const joins = secret.length < 6 ? /[A-Za-z\d]/ : /\d/
  const spans: Span[] = []
  for (
    let start = text.indexOf(secret);
    secret && start >= 0;
    start = text.indexOf(secret, start + secret.length)
  ) {
    const end = start + secret.length
    if (!isNumber || !joins.test(text.charAt(start - 1) + text.charAt(end))) spans.push({ start, end })
  }
  return spans
}
