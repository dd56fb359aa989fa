import { fieldsOf } from '../model/base/json.ts'

export type Fields = ReturnType<typeof fieldsOf>

/** The fields of each item. Returns an empty list if the value is not an array. */
export function listOf(value: unknown): Fields[] {
  return Array.isArray(value) ? value.map(fieldsOf) : []
}
