import type { Masker } from '../../probes/core/mask.ts'
import type { Json } from '../../probes/core/wire.ts'

/**
 * Masks the secrets that the relay knows. A server may echo a secret that was typed into the previous page.
 * The new page's probe cannot know that secret, but the proxy saw the form.
 */
export function withoutEchoes(value: Json, masker: Masker): Json {
  if (masker.known.length === 0 || value === null) return value
  if (typeof value === 'string')
    return masker.known.some((secret) => value.includes(secret)) ? masker.text(value) : value
  if (typeof value !== 'object') return value
  if (Array.isArray(value)) return value.map((item) => withoutEchoes(item, masker))
  return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, withoutEchoes(field, masker)]))
}
