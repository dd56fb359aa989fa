import type { Masker } from './mask.ts'
import { cutMark, headBytes, utf8Length } from './text.ts'
import type { Json, Settings } from './wire.ts'

export type Capture = (value: unknown) => Json

interface CaptureOptions {
  settings: Pick<Settings, 'stringBytes' | 'depth' | 'eventBytes'>
  masker: Masker
  describe(value: object): Json | undefined
}

const TYPED_ARRAY_ITEMS = 64
const ERROR_FIELDS = ['name', 'message', 'stack', 'cause', 'errors']
/** The fields that identify a URL, Response, File, DOMRect, event or the like. They are native getters, not own keys. */
const BUILT_IN_FIELDS =
  `type detail message code reason error data href method url responseURL status statusText
readyState name size byteLength loaded total wasClean filename lineno x y width height target`.split(/\s/)
/** On a keyboard or input event, these fields would reveal what the person typed. */
const KEYSTROKE_FIELDS = ['code', 'data']
const LISTS_OF_PAIRS = ['Headers', 'FormData', 'URLSearchParams']

/**
 * Makes a masked, bounded copy of any value as it is now. It runs none of the app's getters,
 * `toJSON` or `toString` methods, and never throws.
 */
export function createCapture({ settings, masker, describe }: CaptureOptions): Capture {
  return (root) => {
    const ancestors: object[] = []
    // A tenth of the size limit is reserved for "cut" marks and JSON syntax.
    let room = settings.eventBytes * 0.9

    function text(value: string, secret?: boolean, key?: string): string {
      const head = secret ? value : headBytes(value, Math.min(settings.stringBytes, Math.max(room, 64)))
      const kept = secret ? masker.hide(value) : masker.text(head, key)
      room -= utf8Length(kept)
      return head.length < value.length ? `${kept}…${cutMark(utf8Length(value), 'bytes')}` : kept
    }

    function copy(value: unknown, secret?: boolean, key?: string): Json {
      room -= 8
      if (typeof value === 'string') return text(value, secret, key)
      if (value === null || typeof value === 'boolean') return value
      if (typeof value === 'number' || typeof value === 'bigint') {
        if (secret) return masker.hide(String(value))
        if (typeof value === 'bigint') return `[BigInt ${value}]`
        if (Object.is(value, -0)) return '[-0]'
        return Number.isFinite(value) ? masker.number(value, key) : `[${value}]`
      }
      if (typeof value !== 'object' && typeof value !== 'function') return `[${String(value)}]`
      if (ancestors.indexOf(value) >= 0) return '[Circular]'
      ancestors.push(value)
      try {
        return typeof value === 'function'
          ? `[Function ${read(value, 'name')}]`
          : copyObject(value, secret, key)
      } catch {
        return '[Unreadable]'
      } finally {
        ancestors.pop()
      }
    }

    function list(length: number, item: (index: number) => Json, most = length): Json[] {
      const items: Json[] = []
      while (items.length < Math.min(length, most) && room > 0) items.push(item(items.length))
      if (items.length < length) items.push(cutMark(length, 'items'))
      return items
    }

    function copyObject(value: object, secret?: boolean, ownKey?: string): Json {
      if (ancestors.length > settings.depth) return `[cut: deeper than ${settings.depth}]`
      if (Array.isArray(value)) {
        const items = list(value.length, (index) => copy(read(value, index), secret))
        masker.items(items, Array.isArray(ancestors[ancestors.length - 2]))
        return items
      }

      const prototype = Object.getPrototypeOf(value)
      // No prototype, so that a key named __proto__ is a key like any other.
      const fields: Record<string, Json> = Object.create(null)
      let keys: string[] = []
      if (prototype && prototype !== Object.prototype) {
        const described = describe(value)
        if (described !== undefined) return copy(described, secret)
        if (value instanceof Date) return `[Date ${new Date(Date.prototype.getTime.call(value)).toJSON()}]`
        if (value instanceof RegExp) return text(`/${read(value, 'source')}/${read(value, 'flags')}`)

        const maker = read(prototype, 'constructor') as object
        const type = typeof maker === 'function' ? String(read(maker, 'name')) : 'Object'
        if (type !== 'Object') fields['@type'] = type
        if (value instanceof Map || value instanceof Set) {
          const isMap = value instanceof Map
          const entries = (isMap ? Map : Set).prototype.entries.call(value as never)
          fields[isMap ? 'entries' : 'values'] = list(read(value, 'size') as number, () => {
            const [key, item] = entries.next().value as [unknown, unknown]
            const copied = copy(item, secret || (isMap && typeof key === 'string' && masker.isSecretKey(key)))
            return isMap ? [copy(key), copied] : copied
          })
          return fields
        }
        if (ArrayBuffer.isView(value)) {
          const length = (read(value, 'length') || 0) as number
          fields.values = list(length, (index) => copy(read(value, index), secret), TYPED_ARRAY_ITEMS)
          return fields
        }
        const forEach = LISTS_OF_PAIRS.indexOf(type) >= 0 && read(value, 'forEach')
        if (isNative(forEach)) return Object.assign(fields, copy(pairsOf(value, forEach as ForEach), secret))
        keys = standardFields(value).filter((key) => canRead(value, key))
      }

      keys = keys.concat(Object.keys(value))
      for (const key of keys) {
        if (room <= 0) {
          fields['…'] = cutMark(keys.length, 'keys')
          break
        }
        if (key in fields) continue
        const field = read(value, key)
        fields[text(key)] = copy(field, secret || masker.hidesField(key, field, ownKey), key)
      }
      masker.fields(fields, ownKey)
      return fields
    }

    return copy(root)
  }
}

/** The most informative fields of an error or a built-in object, which `Object.keys` does not list. */
function standardFields(value: object): string[] {
  if (isError(value)) return ERROR_FIELDS
  if (!extendsBuiltIn(value)) return []
  const isTyping = 'isComposing' in value || 'initCompositionEvent' in value
  return BUILT_IN_FIELDS.filter((key) => !isTyping || KEYSTROKE_FIELDS.indexOf(key) < 0)
}

function extendsBuiltIn(value: object): boolean {
  const prototype = Object.getPrototypeOf(value)
  // Every prototype chain ends in `Object.prototype`, which does not count as a built-in here.
  if (!prototype || !Object.getPrototypeOf(prototype)) return false
  return isNative(read(prototype, 'constructor')) || extendsBuiltIn(prototype)
}

/** Some of the engine's getters throw until the object is ready. */
function canRead(value: object, key: string): boolean {
  try {
    return read(value, key) !== undefined
  } catch {
    return false
  }
}

type ForEach = (visit: (value: unknown, key: string) => void) => void

/** Turns name-value pairs into an object, so that masking can check the names. A repeated name gets an array. */
export function pairsOf(source: object, forEach: ForEach): Record<string, unknown> {
  const fields: Record<string, unknown> = Object.create(null)
  forEach.call(source, (value, key) => {
    fields[key] = key in fields ? ([] as unknown[]).concat(fields[key], value) : value
  })
  return fields
}

/** Unlike `instanceof`, this also recognises an error from another frame. */
export function isError(value: unknown): value is Error {
  if (value instanceof Error) return true
  const stack = typeof value === 'object' && value && Object.getOwnPropertyDescriptor(value, 'stack')
  return !!stack && !stack.enumerable
}

/** Reads a property without running the app's code. The engine's own getters are safe. */
export function read(object: object, key: string | number): unknown {
  for (let owner: object | null = object; owner; owner = Object.getPrototypeOf(owner)) {
    const property = Object.getOwnPropertyDescriptor(owner, key)
    if (!property) continue
    if (!property.get) return property.value
    return isNative(property.get) ? property.get.call(object) : '[Getter]'
  }
  return undefined
}

function isNative(method: unknown): boolean {
  return (
    typeof method === 'function' &&
    /\[native code\]\s*}\s*$/.test(Function.prototype.toString.call(method)) &&
    // A bound function prints as native too.
    !/^bound /.test(String(read(method, 'name')))
  )
}
