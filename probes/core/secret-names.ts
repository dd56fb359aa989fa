/** Decides from the name of a field or keypad whether the person enters a secret there. */

export type SecretKind = 'password' | 'card' | 'cvc' | 'code'

const KINDS: [SecretKind, RegExp][] = [
  ['cvc', /\b(cv[cvn]|csc|ccv|security ?code|card (code|verification))\b|安全码/],
  ['password', /\b(pass ?(word|code|phrase)|passwd|pwd|m?pin|pincode)\b|密码/],
  [
    'code',
    /\b(t?otp|mfa|2 fa|one time|two factor|(sms|verif\w*|auth\w*|confirm\w*|login|digit|recovery|backup) ?code)\b|验证码|校验码|动态码/,
  ],
  ['card', /\b((card|cc) ?(number|num|no)|(credit|debit|bank) ?card|pan)\b|卡号/],
]
/** Harmless fields that often stand next to a secret field, or share a word with its name. */
const OTHER_FIELD =
  /\b(zip|postal|post ?code|country|area|promo|coupon|discount|holder|name|exp\w*|month|year|search|hint)\b/
const OTHER_KEYPAD =
  /\b(calc\w*|quantity|qty|amount|price|count|rating|score|dial\w*|tabs?)\b|计算器|数量|金额/

/** Normalises names into lower-case words. `cardNo`, `card_no2` and "Card no." all contain `card no`. */
export function wordsOf(names: unknown[]): string {
  return names
    .filter((name) => typeof name === 'string')
    .join(' | ')
    .replace(/([a-z])(?=[A-Z\d])|(\d)(?=[A-Za-z])/g, '$1$2 ')
    .replace(/[_.\s-]+/g, ' ')
    .toLowerCase()
}

export function secretKindIn(words: string): SecretKind | undefined {
  return KINDS.find(([, pattern]) => pattern.test(words))?.[0]
}

/**
 * `isNumeric` means that the field takes digits. That distinguishes a plain "code" or "card" field from a coupon field.
 */
export function secretKindOfField(names: unknown[], isNumeric: boolean): SecretKind | undefined {
  // Judge each name separately, so that a hint such as "sent to your area" does not cancel the name `otp`.
  const each = names.map((name) => wordsOf([name]))
  const kind = secretKindIn(each.filter((words) => !OTHER_FIELD.test(words)).join(' | '))
  const all = each.join(' | ')
  if (kind || !isNumeric || OTHER_FIELD.test(all)) return kind
  if (/\bcard\b/.test(all)) return 'card'
  return /\b(code|token)\b/.test(all) ? 'code' : undefined
}

export function namesOtherKeypad(words: string): boolean {
  return OTHER_KEYPAD.test(words)
}

export function namesDeleteKey(words: string): boolean {
  return /\b(del|delete|back ?space|erase)\b|[⌫←]|删除/.test(words)
}
