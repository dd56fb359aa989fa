/** Decides which keys name a secret. Masking too much hides bugs, so each rule here is as narrow as it can be. */

// Keys are compared in lower case with separators removed, so `x-api-key` and `apiKey` both match. Most words
// must end the key, which keeps `total_tokens`, `tokenizer` and `token_type` unmasked.
const ENDINGS = [
  'token|secret|authorization|cookie|credential|signature|jwt|pwd|otp|mnemonic|seedphrase|sess(ion)?id',
  '(api|access|private|secret|session|signing|encryption|account|master|license)key|secretkeybase|(access|refresh|auth|api)tokens',
  'codeverifier|clientassertion|samlresponse',
  'jscode|anonymouscode|paysign|encrypteddata|(id|identity)card|certno|身份[证證]号?',
  'cv[vc]|(card|cc)(number|num|no)|(credit|debit|bank)card',
  '(sms|verify|verification|auth|authorization|otp|mfa|2fa|onetime|security|recovery|reset|oob|pin)code',
  '(db|user|admin|root|login|smtp|mail|redis|mysql|pg|ftp|store|new|old|confirm|pay|payment|card)(pass|pw|pin)',
  '密[码碼钥鑰]|秘钥|口令|令牌|[验驗][证證][码碼]|卡[号號]',
]
const SECRET_KEY = new RegExp(
  [
    `(${ENDINGS.join('|')})(value|\\d*)$`,
    '(secret|cookie|credential|apikey|recoverycode|backupcode)s$',
    '^(auth|pass|pw|pin|ssn|id(no|num|number))$',
    'pass(wd|word|phrase|code)(?!.*(length|count|type|valid|error|strength|policy|label|edat|required|visible)$)',
  ].join('|'),
)
/** An environment variable that ends in `_PASS` is a password, unlike a key such as `boardingPass`. */
const PASSWORD_VARIABLE = /^[A-Z\d_]+_PASS$/

/** These keys often name something harmless, so they are masked only if the value looks like a secret. */
const DOUBTFUL_KEY = /^((wx|login|phone)?code|sig|sign|ticket|sid|session)$/i
const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i
/** Such as SUMMER10 or ERR_NOT_FOUND. */
const READABLE_CODE = /^([A-Z\d_-]{0,16}|[A-Z_]+)$/
const SHORTEST_OAUTH_CODE = 6

/** Fields that may hold the name of a sibling `value` field, as in `{ name: 'password', value: '…' }`. */
export const NAMING_KEYS = ['name', 'key', 'field', 'header', 'id', 'type']
/** A `code` field next to one of these fields is an OAuth code. */
export const OAUTH_KEYS = ['state', 'grant_type', 'code_verifier', 'redirect_uri', 'client_id']

export function squash(key: string): string {
  return key.toLowerCase().replace(/[\s_.[\]-]/g, '')
}

const MAX_REMEMBERED_KEYS = 1000
/** Caches the result for each key. An app uses the same few keys over and over, and the pattern is slow. */
let remembered: Record<string, boolean> = Object.create(null)
let rememberedCount = 0

export function isWellKnownKey(key: string): boolean {
  const ending = key.slice(-80)
  const known = remembered[ending]
  if (known !== undefined) return known
  if (++rememberedCount % MAX_REMEMBERED_KEYS === 0) remembered = Object.create(null)
  remembered[ending] = SECRET_KEY.test(squash(ending)) || PASSWORD_VARIABLE.test(ending)
  return remembered[ending]
}

/** Values that stay visible under a secret's key, because they point to a bug and are not secret. */
export function isHarmlessValue(key: string, value: unknown, parentKey = ''): boolean {
  const isMessage = Array.isArray(value) || (typeof value === 'string' && /^\[|\s/.test(value))
  if (isMessage && /^errors$/i.test(parentKey)) return true
  // An `auth` object is not masked whole. Each of its fields is judged by its own key.
  if (typeof value === 'object') return key === 'auth'
  if (typeof value !== 'string' && typeof value !== 'number') return false
  if (/^(auth|pass)$/.test(key) && /^\d{1,3}$/.test(`${value}`)) return true
  return /^(omit|include|same-origin|[A-Z][A-Za-z]{0,30}(Error|Exception):?)$/.test(`${value}`)
}

export function isOneTimeCode(value: unknown): boolean {
  return typeof value === 'string' && /^\d{4,8}$/.test(value)
}

export function isCardField(parentKey: string, key: string): boolean {
  return /card$/i.test(parentKey) && /^(number|num|no|pan)$/i.test(key)
}

const PHONE_KEY = /(phone|mobile|tel|手机号?|电话)(no|num|number)?$/
const PHONE_NUMBER = /^\+?\d[\d -]{9,16}\d$/
const PERSON_KEY = /(open|union)id$/
const PERSON_ID = /^[\w-]{16,}$/

/** Whether a key may name a phone number or an `openid`, which are masked in part. The first test is a fast filter. */
export function isPersonalKey(key: string): boolean {
  return (
    /ph|mob|tel|id$|[机话]/i.test(key) && [PHONE_KEY, PERSON_KEY].some((pattern) => pattern.test(squash(key)))
  )
}

/**
 * Returns the middle of a phone number or an `openid`, to be masked. The ends stay visible, since they show
 * whose it is and how it was formatted.
 */
export function personalPart(key: string, value: string): { start: number; end: number } | undefined {
  if (value.length < 11 || !isPersonalKey(key)) return undefined
  const end = value.length - 4
  if (PERSON_KEY.test(squash(key))) return PERSON_ID.test(value) ? { start: 4, end } : undefined
  return PHONE_NUMBER.test(value) ? { start: end - 4, end } : undefined
}

/** An order id may pass the checksum for card numbers by chance. */
export function isOrderKey(key: string): boolean {
  return /(order|trade|transaction|invoice|tracking)(id|no|number)$/.test(squash(key))
}

export function isDoubtfulKey(key: string): boolean {
  return DOUBTFUL_KEY.test(key) || /^[A-Z\d_]+_KEY$/.test(key)
}

export function looksRandom(value: string): boolean {
  if (!/^[\w/.~+=%:-]{20,}$/.test(value) || UUID.test(value) || !/\d/.test(value)) return false
  return /^[\da-f]*[a-f][\da-f]*$/i.test(value.slice(0, 64)) || (/[a-z]/.test(value) && /[A-Z]/.test(value))
}

export function mayBeOAuthCode(value: string): boolean {
  return (
    value.length >= SHORTEST_OAUTH_CODE &&
    !READABLE_CODE.test(value) &&
    !/\s/.test(value) &&
    /\d|[A-Z]{2}/.test(value)
  )
}

/** Whether two neighbours in a flat list are a header's name and its value, as opposed to two header names. */
export function isHeaderAndValue(name: string, next: string): boolean {
  const isName = /^([A-Z][a-z]*|[a-z]+(?=-))(-[A-Za-z]+)*$/.test(next)
  return /^(x-|(proxy-)?authorization$|(set-)?cookie$)/i.test(name) && !isName
}

/** Such as `connect.sid`, `_shop_session` and `remember_me`. */
const SIGN_IN_KEY = /sess|sid\b|auth|token|[cx]srf|remember|login/i

/** Whether a stored item keeps the person signed in: its key says so, and its value looks random. */
export function isSignIn(key: string, value: string): boolean {
  return SIGN_IN_KEY.test(key) && looksRandom(value.replace(/[|"]/g, ''))
}
