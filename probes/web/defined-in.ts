import type { Json } from '../core/wire.ts'

/** A copy without the fields that are undefined, which `capture` would keep as `[undefined]`. */
export function definedIn(fields: object): Record<string, Json> {
  return JSON.parse(JSON.stringify(fields))
}
