/**
 * The probe cannot read a mini program's elements,
 * so it recognises a secret only by the names in an event and its route.
 */
import {
  namesDeleteKey,
  namesOtherKeypad,
  secretKindIn,
  secretKindOfField,
  wordsOf,
} from '../core/secret-names.ts'
import { DELETE, type TypedSecrets } from '../core/typed-secrets.ts'
import { noteTypedText } from './typed-texts.ts'
import type { Untyped } from './vendors.ts'

const KEYPAD = /\b(keys?|keypad|keyboard|numpad|digit|num|number)\b/
/** Stricter than `KEYPAD`, for when no digit is visible: `changeNum` is more likely a quantity button than a key. */
const KEY_HANDLER = /\b(keys?|keypad|keyboard|numpad|digit|(press|tap|click|input|enter) num(ber)?)\b/
const SIGN_IN = /\b(log ?[io]n|sign ?(in|up)|register)\b/

/** An event, with what is known about its element and its handler. */
export interface Heard {
  event: Untyped
  handler: string
  dataset: Record<string, unknown>
  /** Other names for the key or field. Set only under a framework, where a handler may not need a `dataset`. */
  hints?: unknown[]
  /** The element's text, if it is short enough to be a label. */
  text?: string
}

function dataOf({ event, dataset }: Heard): Record<string, unknown> {
  return Object.assign({}, dataset, event.target?.dataset)
}

function namesOf(heard: Heard): unknown[] {
  const { handler, event, hints = [] } = heard
  const data = dataOf(heard)
  const keys = Object.keys(data)
  const values = keys.map((key) => data[key])
  return [handler, event.currentTarget.id, event.target?.id, ...keys, ...values, ...hints]
}

/** Tells the masker about any secret in the event of a field or a form. */
export function noteTyping(secrets: TypedSecrets, route: string, heard: Heard): void {
  function note(names: unknown[], value: unknown): void {
    if (typeof value !== 'string') return
    if (event.type !== 'change') noteTypedText(value)
    const kind = secretKindOfField(names, /^[\d ]+$/.test(value))
    if (kind) secrets.type(names.join(), kind, value)
  }
  const { event, hints, handler } = heard
  // A library's field, such as Vant's, gives its text as the whole `detail`.
  const value = typeof event.detail === 'string' ? event.detail : event.detail?.value
  if (event.type === 'submit') for (const name of Object.keys(value || {})) note([name], value[name])
  // A minified build leaves a field without a name, so judge it by the route: any field may be the page's secret.
  else if (hints?.length === 0)
    note([...namesOf(heard), route, SIGN_IN.test(wordsOf([route])) && `${handler} password`], value)
  else note(namesOf(heard), value)
}

/** Returns undefined unless the tap may be part of a PIN. `key` is a digit or `DELETE`, if the event reveals which. */
export function secretKeypadTap(route: string, heard: Heard): { key: string | undefined } | undefined {
  const names = namesOf(heard)
  const words = wordsOf([route, ...names])
  const isSecret = !!secretKindIn(words)
  if (!isSecret && (!KEYPAD.test(words) || namesOtherKeypad(words))) return undefined
  if (namesDeleteKey(`${words} ${heard.text}`)) return isSecret ? { key: DELETE } : undefined
  const data = dataOf(heard)
  // Ignore these fields. A key's index is not its digit, although it reveals the digit,
  // and `sid` is Taro's element number.
  const values = Object.keys(data).map((key) => (/^(index|idx|i|sid)$/.test(key) ? '' : data[key]))
  const digitIn = (name: unknown): string | undefined => /^\D*(\d)$/.exec(String(name))?.[1]
  const key = [heard.text, ...values, ...names.slice(heard.hints ? 1 : 0, 3)].map(digitIn).find(Boolean)
  const mayHideKey = !!heard.hints && !heard.text && (isSecret || KEY_HANDLER.test(wordsOf([heard.handler])))
  const isKey = !!key || mayHideKey || (isSecret && (names.some(digitIn) || 'index' in data))
  return isKey ? { key } : undefined
}
