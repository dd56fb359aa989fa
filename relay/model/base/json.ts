import type { Json } from '../../../probes/core/wire.ts'

export type JsonFields = Record<string, Json | undefined>

export function isObject(value: unknown): value is JsonFields {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}

/** Reads a value whose shape is up to an app or a model's provider. Returns `{}` for anything but an object. */
export function fieldsOf(value: unknown): JsonFields {
  return isObject(value) ? value : {}
}
