/** Masks data that was recorded with `--no-mask`, when that data is exported. */
import type { Masker } from '../../probes/core/mask.ts'
import { isSignIn } from '../../probes/core/secret-keys.ts'
import { parseJson } from '../../probes/core/text.ts'
import type { Json } from '../../probes/core/wire.ts'
import { maskJson } from './masking.ts'

type Fields = Record<string, Json>

function* objectsIn(value: Json): Generator<Fields> {
  if (typeof value !== 'object' || value === null) return
  if (!Array.isArray(value)) yield value
  for (const field of Object.values(value)) yield* objectsIn(field)
}

/** Applies the rules that a page uses to mask its stored data. They depend on the item's key. */
function isSecretItem(key: string, value: string, masker: Masker): boolean {
  const whole = parseJson<Json>(value) ?? value
  const names = [key, ...key.split(/[:/|@]/)].filter(masker.isSecretKey)
  if (names.some((name) => masker.hidesField(name, whole))) return true
  return isSignIn(key, value)
}

function holdsSecret(base64: string, masker: Masker): boolean {
  const bytes = Buffer.from(base64, 'base64')
  return [bytes.toString('latin1'), bytes.toString()].some((form) => masker.text(form) !== form)
}

/** Masks `root` in place. Binary data cannot be masked, so it is removed if it holds a secret, and otherwise kept. */
export function maskLate(root: Json, masker: Masker): Json {
  const restorers: (() => void)[] = []
  function setAside(fields: Fields, name: string, kept: string): void {
    fields[name] = null
    restorers.push(() => Object.assign(fields, { [name]: kept }))
  }
  for (const fields of objectsIn(root)) {
    const { base64, area, key } = fields
    if (typeof base64 === 'string') {
      if (holdsSecret(base64, masker)) delete fields.base64
      else setAside(fields, 'base64', base64)
    }
    if (typeof area !== 'string' || typeof key !== 'string') continue
    for (const name of ['value', 'was']) {
      const value = fields[name]
      if (typeof value === 'string' && isSecretItem(key, value, masker))
        setAside(fields, name, masker.hide(value))
    }
  }
  const masked = maskJson(root, masker)
  for (const restore of restorers) restore()
  return masked
}
