import {
  isCardField,
  isDoubtfulKey,
  isHarmlessValue,
  isHeaderAndValue,
  isOneTimeCode,
  isPersonalKey,
  isWellKnownKey,
  looksRandom,
  mayBeOAuthCode,
  NAMING_KEYS,
  OAUTH_KEYS,
  squash,
} from './secret-keys.ts'
import { findPairs } from './secret-pairs.ts'
import { eachMatch, findKnown, findShapes, type Span } from './secret-shapes.ts'
import { shortHash } from './text.ts'
import { unescapeOnce } from './unescape.ts'
import type { Json, Settings } from './wire.ts'

export interface Masker {
  isSecretKey(key: string): boolean
  /** Returns the mask for a secret. The mask shows the length and a fingerprint, so that a change can still be seen. */
  hide(secret: string): string
  /** Masks the secrets within a URL, a body or a line of text. `key` names the field that holds it. */
  text(text: string, key?: string): string
  /** Whether all of a field's value is to be hidden. */
  hidesField(key: string, value: unknown, parentKey?: string): boolean
  number(value: number, key?: string): number | string
  /** Masks, in place, the fields that are secret only because of a sibling field or the parent's key. */
  fields(fields: Record<string, Json>, parentKey?: string): void
  /** Like `fields`, for a list. `isEntry` means that the list is itself an item of another list. */
  items(items: Json[], isEntry: boolean): void
  /** Values to mask wherever they turn up, such as what a password field holds. */
  known: string[]
  /** Like `known`, for codes that a host issued. Nobody typed them, so their fragments need no masking. */
  issued: string[]
  /** True while the person is entering a secret. Only during that time does `text` also hide fragments of the secret. */
  isEntering(): boolean
  /** The latest long values that were masked, so that they can be recognised where they appear without a secret's key. */
  hidden: Set<string>
}

interface Secret extends Span {
  /** The unescaped secret, so that it has the same fingerprint however it was encoded. */
  value: string
}

const MASK = /^(\w+ )?\[masked \d+ #\w+\]/
const MASKS = /\[masked \d+ #\w+\]/g
/** How many layers of escaping are undone. An example is JSON in a JSON string, in a URL within another URL. */
const MAX_LAYERS = 4
const SMALLEST_CARD_NUMBER = 1e13
const SMALLEST_PHONE_NUMBER = 1e10
const REMEMBERED = { shortest: 8, longest: 300, count: 200 }
const CLEAN = { longest: 1000, count: 500 }

/** Runs `find` on the text, and again after each layer of escapes is removed. Offsets refer to the original text. */
function secretsIn(text: string, find: (text: string) => Span[], layers = MAX_LAYERS): Secret[] {
  const own = find(text).map(({ start, end }) => ({ start, end, value: text.slice(start, end) }))
  const inner = layers > 1 && unescapeOnce(text)
  if (!inner) return own
  const deeper = secretsIn(inner.text, find, layers - 1).map(({ start, end, value }) => ({
    start: inner.offsetBefore(start),
    end: inner.offsetBefore(end),
    value,
  }))
  return deeper.concat(own)
}

/** `salt` differs for each session and is never recorded, so a fingerprint cannot be looked up. */
export function createMasker(salt: string, settings: Pick<Settings, 'mask' | 'maskKeys'>): Masker {
  const known: string[] = []
  const issued: string[] = []
  const remembered = new Set<string>()
  /** Caches the texts in which the rules found nothing, each with its key. Stacks, selectors and labels repeat often. */
  const clean = new Map<string, string>()
  let cleanFor = settings.maskKeys

  function isSecretKey(key: string): boolean {
    return (
      settings.mask && (isWellKnownKey(key) || settings.maskKeys.some((own) => squash(own) === squash(key)))
    )
  }

  function hide(secret: string): string {
    if (MASK.test(secret)) return secret
    // The scheme is left out of the mask, so a token has the same fingerprint in a header and in a body.
    const scheme = (/^(Bearer|Basic) /i.exec(secret) || [''])[0]
    const value = secret.slice(scheme.length)
    // "Bearer undefined" points to a bug, and is no secret. A format string's %s is masked after it is filled in.
    if (/^(\s*|%[sdo]|null|undefined|true|false)$/.test(value)) return secret
    if (value.length >= REMEMBERED.shortest && value.length <= REMEMBERED.longest) remembered.add(value)
    if (remembered.size > REMEMBERED.count) remembered.delete(remembered.values().next().value as string)
    return `${scheme}[masked ${value.length} #${shortHash(salt + value).slice(0, 4)}]`
  }

  function hideAll(value: Json): Json {
    if (typeof value === 'string' || typeof value === 'number') return hide(String(value))
    if (typeof value !== 'object' || value === null) return value
    if (Array.isArray(value)) return value.map(hideAll)
    for (const key of Object.keys(value)) value[key] = hideAll(value[key] as Json)
    return value
  }

  function mask(text: string, find: (text: string) => Span[]): string {
    const secrets = secretsIn(text, find)
    if (secrets.length === 0) return text
    // Protect existing masks, whose digits could otherwise be mistaken for a secret.
    eachMatch(MASKS, text, ({ 0: value, index }) => {
      secrets.push({ start: index, end: index + value.length, value })
    })
    let masked = ''
    let copied = 0
    for (const { start, end, value } of secrets.sort((a, b) => a.start - b.start || b.end - a.end)) {
      if (end <= copied) continue
      const rest = start < copied ? text.slice(copied, end) : value
      const hidden = hide(rest)
      if (hidden === rest && !MASK.test(rest)) continue
      masked +=
        hidden === rest ? text.slice(copied, end) : text.slice(copied, Math.max(start, copied)) + hidden
      copied = end
    }
    return masked + text.slice(copied)
  }

  function isClean(raw: string, key: string): boolean {
    if (clean.size > CLEAN.count || cleanFor !== settings.maskKeys) clean.clear()
    cleanFor = settings.maskKeys
    return clean.get(raw) === key
  }

  function text(raw: string, key = ''): string {
    const wanted = issued.length > 0 ? known.concat(issued) : known
    // Most texts are keys. Skip the rules for a single short word, which none of them can match.
    const usesRules = settings.mask && !/^\w{0,10}$/.test(raw) && !isClean(raw, key)
    if (!usesRules && wanted.length === 0) return raw
    const masked = mask(raw, (layer) => {
      // What was typed stays hidden even when masking is off.
      const typed = wanted.reduce<Span[]>((spans, secret) => spans.concat(findKnown(layer, secret)), [])
      return usesRules ? typed.concat(findPairs(layer, isSecretKey), findShapes(layer, key)) : typed
    })
    if (usesRules && masked === raw && raw.length <= CLEAN.longest) clean.set(raw, key)
    return masked
  }

  function fields(object: Record<string, Json>, parentKey = ''): void {
    if (!settings.mask) return
    const namesSecret = (key: string): boolean => {
      const name = object[key]
      return typeof name === 'string' && isSecretKey(name)
    }
    for (const key of Object.keys(object)) {
      const value = object[key] as Json
      const isOAuthCode =
        key === 'code' && typeof value === 'string' && mayBeOAuthCode(value) && looksLikeOAuth(object)
      const isSecret =
        isOAuthCode ||
        (key === 'code' &&
          isOneTimeCode(value) &&
          ('phone' in object || 'mobile' in object || 'email' in object)) ||
        (key === 'value' && NAMING_KEYS.some(namesSecret)) ||
        isCardField(parentKey, key) ||
        (typeof value === 'string' && isDoubtfulKey(key) && looksRandom(value))
      if (isSecret) object[key] = hideAll(value)
    }
  }

  function items(list: Json[], isEntry: boolean): void {
    for (let index = list.length - 1; index > 0; index--) {
      const name = list[index - 1]
      const value = list[index] as Json
      if (typeof name !== 'string' || name.length > 64) continue
      const isPair =
        (isEntry && list.length === 2) || (typeof value === 'string' && isHeaderAndValue(name, value))
      if (isPair && isSecretKey(name)) list[index] = hideAll(value)
    }
  }

  return {
    isSecretKey,
    hide,
    known,
    issued,
    isEntering: () => false,
    hidden: remembered,
    text,
    fields,
    items,
    hidesField: (key, value, parentKey = '') => isSecretKey(key) && !isHarmlessValue(key, value, parentKey),
    number(value, key) {
      const mayBePhone = value >= SMALLEST_PHONE_NUMBER && !!key && isPersonalKey(key)
      if (known.length === 0 && !mayBePhone && !(value >= SMALLEST_CARD_NUMBER)) return value
      const masked = Number.isInteger(value) ? text(String(value), key) : ''
      return masked.includes('[masked ') ? masked : value
    },
  }
}

function looksLikeOAuth(object: Record<string, Json>): boolean {
  return OAUTH_KEYS.some((key) => typeof object[key] === 'string')
}
