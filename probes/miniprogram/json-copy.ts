import type { Json } from '../core/wire.ts'

/**
 * Copies a value through JSON, as a host does, but keeps NaN and Infinity distinct from null.
 * `change` may replace each part.
 */
export function jsonCopy(value: unknown, change = (part: unknown): unknown => part): Json | undefined {
  const replacer = (_key: string, part: unknown): unknown =>
    typeof part === 'number' && !Number.isFinite(part) ? `[${part}]` : change(part)
  try {
    const json = JSON.stringify(value, replacer)
    return json === undefined ? undefined : JSON.parse(json)
  } catch {
    return '[not JSON]'
  }
}
