import { read } from '../../core/capture.ts'
import type { Json } from '../../core/wire.ts'

/**
 * Makes fast, truncated copies of values, called sketches.
 * A sketch is not masked yet, so it must never leave the phone as it is.
 */
export interface Sketcher {
  sketch(value: unknown): Json
  /** The total work spent on sketches so far. One small value counts as 1. */
  cost: number
  /** Whether the value is `NaN` or an invalid date. */
  isOdd(value: unknown): boolean
  isPromise(value: unknown): value is Promise<unknown>
  /** Returns undefined if reading the stack would run the app's code. */
  stackOf(error: unknown): string | undefined
}

/** What a sketcher needs to know about the values of its platform: a browser, or a mini program's host. */
export interface PlatformValues {
  /** Returns a Proxy's target, or undefined for any other value. */
  targetOf(value: object): object | undefined
  describe?(value: object): Json | undefined
  /** Whether to show only the value's type. */
  isOpaque?(value: object): boolean
  /** Whether the engine made the error, so that its name and message are safe to read although they are getters. */
  isEnginesError?(error: Error): boolean
}

const MAX_DEPTH = 4
const MAX_VALUES = 40
const MAX_ITEMS = 6
const MAX_KEYS = 12
/** Longer than what is displayed, so that a secret can still be recognised by its shape. */
const MAX_CHARACTERS = 300
const MAX_STACK_CHARACTERS = 2000

/**
 * A sketcher runs none of the app's code: no getter, and no Proxy trap, through which a framework would track the read.
 */
export function createSketcher({ targetOf, describe, isOpaque, isEnginesError }: PlatformValues): Sketcher {
  const { getTime } = Date.prototype
  const ownValue = (object: object, key: string | number): unknown => {
    const property = Object.getOwnPropertyDescriptor(object, key)
    return property?.get ? '[Getter]' : property?.value
  }
  let room = 0

  function unwrapped(value: object): object {
    const target = targetOf(value)
    return target ? unwrapped(target) : value
  }

  function copy(value: unknown, depth: number): Json {
    room--
    if (typeof value === 'string') return cut(value)
    if (typeof value === 'number') return Number.isFinite(value) ? value : `[${value}]`
    if (typeof value === 'boolean' || value === null) return value
    if (typeof value === 'function') return '[Function]'
    if (typeof value !== 'object') return `[${String(value)}]`
    try {
      return copyObject(unwrapped(value), depth)
    } catch {
      return '[Unreadable]'
    }
  }

  function copyObject(object: object, depth: number): Json {
    const isFull = depth >= MAX_DEPTH || room <= 0
    if (Array.isArray(object)) {
      const items: Json[] = []
      while (!isFull && room > 0 && items.length < Math.min(object.length, MAX_ITEMS))
        items.push(copy(ownValue(object, items.length), depth + 1))
      return items.length < object.length ? [...items, `[${object.length} items in all]`] : items
    }
    // A virtual DOM node references the whole tree, and an event's fields reveal what was typed.
    if (ownValue(object, '$$typeof') || ownValue(object, '__v_isVNode')) return '[element]'
    if (ownValue(object, 'nativeEvent')) return '[Event]'
    if (ownValue(object, '__v_isRef')) return copy(ownValue(object, '_value'), depth + 1)

    const prototype = Object.getPrototypeOf(object)
    const fields: Record<string, Json> = Object.create(null)
    if (prototype && prototype !== Object.prototype) {
      const maker = ownValue(unwrapped(prototype), 'constructor')
      const type = typeof maker === 'function' ? String(ownValue(unwrapped(maker), 'name')) : 'Object'
      if (object instanceof Date)
        return isOdd(object) ? '[Invalid Date]' : `[Date ${new Date(getTime.call(object)).toJSON()}]`
      if (object instanceof Error) return `[${type}: ${cut(messageOf(object))}]`
      if (isOpaque?.(object) || ArrayBuffer.isView(object)) return `[${type}]`
      const described = describe?.(object)
      if (described !== undefined) return described
      // A plain object from another realm also gets here, since it has another `Object.prototype`.
      if (type !== 'Object') fields['@type'] = type
    }
    if (isFull) return `[${fields['@type'] || 'Object'}]`
    const keys = Object.keys(object)
    sketcher.cost += keys.length >> 4
    let count = 0
    for (; count < Math.min(keys.length, MAX_KEYS) && room > 0; count++) {
      const key = keys[count] as string
      fields[key] = copy(ownValue(object, key), depth + 1)
    }
    if (count < keys.length) fields['…'] = `[${keys.length} keys in all]`
    return count === 0 && fields['@type'] ? `[${fields['@type']}]` : fields
  }

  function messageOf(error: Error): string {
    const message = isEnginesError?.(error) ? `${error.name} ${error.message}` : ownValue(error, 'message')
    return typeof message === 'string' ? message : ''
  }

  function isOdd(value: unknown): boolean {
    if (typeof value !== 'object' || value === null) return Number.isNaN(value) || value === 'Invalid Date'
    return isMadeBy(value, Date.prototype) && Number.isNaN(getTime.call(value))
  }

  function isMadeBy(value: object, prototype: object): boolean {
    return !targetOf(value) && Object.getPrototypeOf(value) === prototype
  }

  const sketcher: Sketcher = {
    cost: 0,
    isOdd(value) {
      try {
        return isOdd(value)
      } catch {
        // The value inherits from `Date.prototype`, but is not a date.
        return false
      }
    },
    isPromise: (value): value is Promise<unknown> =>
      typeof value === 'object' && value !== null && isMadeBy(value, Promise.prototype),
    stackOf(error) {
      if (typeof error !== 'object' || !error || targetOf(error) || ownValue(Error, 'prepareStackTrace'))
        return undefined
      // V8 formats a stack when it is first read, and reads the error's name and message at that time.
      const isPlain =
        error instanceof Error && read(error, 'name') !== '[Getter]' && read(error, 'message') !== '[Getter]'
      const stack = isPlain && read(error, 'stack')
      return typeof stack === 'string' ? stack.slice(0, MAX_STACK_CHARACTERS) : undefined
    },
    sketch(value) {
      room = MAX_VALUES
      const copied = copy(value, 0)
      sketcher.cost += MAX_VALUES - room
      return copied
    },
  }
  return sketcher
}

function cut(text: string): string {
  // `join` allocates a new string, whereas a slice would keep the whole original in memory.
  return text.length > MAX_CHARACTERS ? [text.slice(0, MAX_CHARACTERS), '…'].join('') : text
}
