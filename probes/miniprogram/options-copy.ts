import type { Untyped } from './vendors.ts'

/**
 * Returns a copy with the same keys, getters and class.
 * It is writable even if `source` is frozen, as a framework may need.
 */
export function copyOf(source: object): Untyped {
  const copy = Object.create(Object.getPrototypeOf(source))
  for (const key of [...Object.getOwnPropertyNames(source), ...Object.getOwnPropertySymbols(source)]) {
    const property = Object.getOwnPropertyDescriptor(source, key) as PropertyDescriptor
    if ('value' in property) property.writable = true
    Object.defineProperty(copy, key, Object.assign(property, { configurable: true }))
  }
  return copy
}
