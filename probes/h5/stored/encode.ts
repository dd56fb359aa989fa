import { read } from '../../core/capture.ts'
import type { Json } from '../../core/wire.ts'

export interface Encoded {
  value: Json
  /** The value's approximate size. */
  bytes: number
}

const MAX_DEPTH = 100
const CHARACTERS_AT_ONCE = 8192

/**
 * Encodes an IndexedDB value as JSON from which it can be rebuilt. A type that JSON lacks becomes `{$type,
 * value}`. After `room` bytes, lists and objects are truncated. None of the app's getters are run.
 */
export function encode(root: unknown, room = Infinity): Encoded {
  const ancestors: unknown[] = []
  let bytes = 0

  function copy(value: unknown): Json {
    bytes += typeof value === 'string' ? value.length : 8
    if (typeof value === 'string' || typeof value === 'boolean' || value === null) return value
    if (typeof value === 'number') {
      if (Object.is(value, -0)) return { $type: 'Number', value: '-0' }
      return Number.isFinite(value) ? value : { $type: 'Number', value: String(value) }
    }
    if (typeof value === 'bigint') return { $type: 'BigInt', value: String(value) }
    if (value === undefined) return { $type: 'undefined' }
    if (ancestors.indexOf(value) >= 0) return { $type: 'Circular' }
    if (ancestors.length > MAX_DEPTH) return { $type: 'TooDeep' }
    ancestors.push(value)
    const copied = copyObject(value as object)
    ancestors.pop()
    return copied
  }

  function list(length: number, item: (index: number) => unknown): Json[] {
    const items: Json[] = []
    while (items.length < length && bytes < room) items.push(copy(item(items.length)))
    return items
  }

  function fields(value: object, keys: string[]): Record<string, Json> {
    const copied: Record<string, Json> = Object.create(null)
    for (const key of keys) {
      if (bytes >= room) break
      bytes += key.length
      copied[key] = copy(read(value, key))
    }
    return copied
  }

  function copyObject(value: object): Json {
    if (Array.isArray(value)) return list(value.length, (index) => read(value, index))
    const $type = Object.prototype.toString.call(value).slice(8, -1)
    if ($type === 'Date') return { $type, value: (value as Date).toJSON() }
    if ($type === 'Map' || $type === 'Set') {
      const items = Array.from(value as Set<unknown>)
      return { $type, value: list(items.length, (index) => items[index]) }
    }
    if ($type === 'ArrayBuffer' || ArrayBuffer.isView(value))
      return { $type, value: copy(binaryText(value as ArrayBuffer, room)) }
    if (/^(RegExp|String|Number|Boolean)$/.test($type)) return { $type, value: copy(String(value)) }
    if ($type === 'Blob' || $type === 'File') return { $type, value: fields(value, ['type', 'size']) }
    if ($type === 'Error') return { $type, value: fields(value, ['name', 'message']) }
    const own = fields(value, Object.keys(value))
    return $type === 'Object' && !('$type' in own) ? own : { $type, value: own }
  }

  return { value: copy(root), bytes }
}

/** Encodes each byte as one character. Unlike base64, this lets a secret in the data be found and masked. */
function binaryText(data: ArrayBuffer | ArrayBufferView, room: number): string {
  const bytes = ArrayBuffer.isView(data)
    ? new Uint8Array(data.buffer, data.byteOffset, data.byteLength)
    : new Uint8Array(data)
  let text = ''
  for (let at = 0; at < Math.min(bytes.length, room); at += CHARACTERS_AT_ONCE)
    text += String.fromCharCode(...Array.from(bytes.subarray(at, at + CHARACTERS_AT_ONCE)))
  return text
}
