import type { Json } from '../../core/wire.ts'
import { realm, type Untyped } from './override.ts'

const TYPED_ARRAY = /^(?:(?:Big)?(?:Int|Uint)\d+(?:Clamped)?|Float\d+)Array$/
const MAX_BLOB_BYTES = 8 * 1024 * 1024

/** Rebuilds an IndexedDB value from the JSON that `probes/h5/stored/encode.ts` wrote. */
export function decode(json: Json | undefined): unknown {
  if (typeof json !== 'object' || json === null) return json
  if (Array.isArray(json)) return json.map(decode)
  if (typeof json.$type !== 'string') return decodeFields(json)
  try {
    return decodeTagged(json.$type, json.value)
  } catch {
    // A mask may have replaced the value's digits or bytes.
    return json.value
  }
}

function decodeFields(fields: object): object {
  return Object.fromEntries(Object.entries(fields).map(([name, value]) => [name, decode(value)]))
}

function decodeTagged(type: string, value: Untyped): unknown {
  if (TYPED_ARRAY.test(type)) return new realm[type](bytesOf(value))
  switch (type) {
    case 'undefined':
    case 'Circular':
    case 'TooDeep':
      return undefined
    case 'Number':
      return Number(value)
    case 'BigInt':
      return BigInt(value)
    case 'String':
      return Object(value)
    case 'Boolean':
      return Object(value === 'true')
    case 'Date':
      return new Date(value ?? Number.NaN)
    case 'RegExp':
      return new RegExp(value.slice(1, value.lastIndexOf('/')), value.slice(value.lastIndexOf('/') + 1))
    case 'Map':
      return new Map(value.map(decode))
    case 'Set':
      return new Set(value.map(decode))
    case 'ArrayBuffer':
      return bytesOf(value)
    case 'DataView':
      return new DataView(bytesOf(value))
    case 'Error':
      return Object.assign(new Error(value.message), { name: value.name })
    case 'Blob':
      return new Blob([zeros(value.size)], { type: value.type })
    case 'File':
      return new File([zeros(value.size)], 'file', { type: value.type })
    default:
      return decodeFields(value)
  }
}

function bytesOf(text: string): ArrayBuffer {
  return Uint8Array.from(text, (character) => character.charCodeAt(0)).buffer
}

/** Only a file's size is recorded, so its content is zeros. */
function zeros(size: number): ArrayBuffer {
  return new ArrayBuffer(Math.min(size || 0, MAX_BLOB_BYTES))
}
