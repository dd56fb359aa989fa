import type { Kernel } from '../kernel.ts'
import type { KeyValueStore } from '../platform.ts'
import { isSignIn } from '../secret-keys.ts'
import { findKnown } from '../secret-shapes.ts'
import { textOfValue } from '../stored-wire.ts'
import { parseJson } from '../text.ts'
import type { Json } from '../wire.ts'
import { finish, type Task } from './steps.ts'

export interface StoredMasker {
  /** Masks a value of any size. A text that holds no secret is returned unchanged. */
  value(key: string, value: Json): Json
  /** Masks a large value in steps, and caches the result for `value`. */
  prepare(key: string, value: Json): Task
  /** Saves which fields of the item contain a typed secret, because the next page will not know what was typed. */
  noteTyped(key: string, value: Json): void
  hasTypedPlaces(): boolean
  /**
   * Reads the typed secrets from the fields that an earlier page noted,
   * and gives them to the masker to hide everywhere.
   */
  learnTyped(key: string, value: Json): void
}

interface Prepared {
  key: string
  value: Json
  masked: Json
  /** The typed secrets that were known when the value was masked. */
  known: string[]
}

/** A mini program has no `atob`, so the call may throw. */
declare function atob(text: string): string

const TYPED_PLACES_KEY = 'tapline:secret-items'
/** Matches any item. It is used where the item's key is not known. */
export const ANY_KEY = '*'
const BASE64 = /[A-Za-z\d+/]{8,400}={0,2}/g
const MAX_DECODED_CHARACTERS = 20000
const SHORTEST_LEARNT = 4
const MAX_TYPED_PLACES = 100
const MAX_PREPARED = 8
const MAX_DEPTH = 200
const TOO_DEEP = `[cut: deeper than ${MAX_DEPTH}]`

export function createStoredMasker(
  { masker, settings }: Pick<Kernel, 'masker' | 'settings'>,
  storage: Pick<KeyValueStore, 'read' | 'write'>,
): StoredMasker {
  let prepared: Prepared[] = []
  const typedPlaces = (): string[] => parseJson<string[]>(storage.read(TYPED_PLACES_KEY)) || []
  const isTypedPlace = (places: string[], key: string, field: string): boolean =>
    places.some((place) => place === `${key}\n${field}` || place === `${ANY_KEY}\n${field}`)

  /** `isTyped` is called for each string and number, with the name of its field. */
  function mask(itemKey: string, root: Json, isTyped: (field: string, text: string) => boolean): Task {
    function* text(value: string, key: string, isSecret: boolean, depth: number): Task {
      // Apps store JSON as a string, and often nest JSON strings inside it.
      const parsed = /^\s*["[{]/.test(value) ? parseJson<Json>(value) : undefined
      if (parsed === undefined) {
        const isHidden = isSecret || isTyped(key, value) || (settings.mask && isSignIn(key, value))
        return isHidden ? masker.hide(value) : masker.text(value, key)
      }
      const masked = JSON.stringify(yield copy(parsed, key, isSecret, depth + 1))
      return masked.includes('[masked ') || masked.includes(TOO_DEEP) ? masked : value
    }

    function* copy(value: Json, key: string, isSecret: boolean, depth: number): Task {
      if (depth > MAX_DEPTH) return TOO_DEEP
      if (typeof value === 'string') return yield text(value, key, isSecret, depth)
      if (typeof value === 'number') {
        const isHidden = isSecret || isTyped(key, String(value))
        return isHidden ? masker.hide(String(value)) : masker.number(value, key)
      }
      if (typeof value !== 'object' || value === null) return value
      if (Array.isArray(value)) {
        const items: Json[] = []
        for (const item of value) items.push(yield copy(item, key, isSecret, depth + 1))
        masker.items(items, true)
        return items
      }
      const fields: Record<string, Json> = Object.create(null)
      for (const name of Object.keys(value)) {
        const field = value[name] as Json
        const hides = name !== '$type' && (isSecret || masker.hidesField(name, field, key))
        fields[masker.text(name)] = yield copy(field, name, hides, depth + 1)
      }
      masker.fields(fields, key)
      return fields
    }

    // Check each part of the key, so that a prefix as in `shop:pin` does not disguise a secret's name.
    const names = [itemKey, ...itemKey.split(/[:/|@]/)].filter(masker.isSecretKey)
    const whole = (names.length > 0 && typeof root === 'string' && parseJson<Json>(root)) || root
    return copy(
      root,
      itemKey,
      names.some((name) => masker.hidesField(name, whole)),
      0,
    )
  }

  function masking(key: string, value: Json): Task {
    const places = typedPlaces()
    return mask(key, value, (field) => isTypedPlace(places, key, field))
  }

  /** The cached masking of a value. Undefined if the value contains something typed into a secret field since then. */
  function findPrepared(key: string, value: Json): Prepared | undefined {
    const found = prepared.find((one) => one.key === key && one.value === value)
    const typedSince = masker.known.filter((typed) => found?.known.indexOf(typed) === -1)
    return typedSince.length > 0 && holdsAny(textOfValue(value), typedSince) ? undefined : found
  }

  return {
    value: (key, value) => findPrepared(key, value)?.masked ?? finish(masking(key, value)),
    *prepare(key, value) {
      if (findPrepared(key, value)) return null
      const known = masker.known.slice()
      const masked = yield masking(key, value)
      prepared = [{ key, value, masked, known }, ...prepared].slice(0, MAX_PREPARED)
      return null
    },
    hasTypedPlaces: () => typedPlaces().length > 0,
    learnTyped(key, value) {
      const places = typedPlaces()
      if (!places.some((place) => place.startsWith(`${key}\n`))) return
      const learn = (field: string, text: string): boolean =>
        text.length >= SHORTEST_LEARNT && isTypedPlace(places, key, field) && !!masker.known.unshift(text)
      finish(mask(key, value, learn))
    },
    noteTyped(key, value) {
      const holdsTyped = (text: string): boolean => holdsAny(text, masker.known)
      if (masker.known.length === 0 || !holdsTyped(textOfValue(value))) return
      const places = new Set(typedPlaces())
      finish(mask(key, value, (field, text) => holdsTyped(text) && !!places.add(`${key}\n${field}`)))
      storage.write(TYPED_PLACES_KEY, JSON.stringify(Array.from(places).slice(-MAX_TYPED_PLACES)))
    },
  }
}

/** Also looks inside base64, because apps store `user:password` that way for Basic authentication. */
function holdsAny(text: string, typed: string[]): boolean {
  const decoded = text.length < MAX_DECODED_CHARACTERS ? (text.match(BASE64) || []).map(fromBase64) : []
  return [text, ...decoded].some((form) => typed.some((one) => findKnown(form, one).length > 0))
}

function fromBase64(text: string): string {
  try {
    return atob(text)
  } catch {
    return ''
  }
}
