/** Masks the private arguments and results of host APIs that the general masker cannot recognise by key or format. */
import type { Kernel } from '../core/kernel.ts'
import type { Json } from '../core/wire.ts'
import type { Untyped } from './vendors.ts'

/** These APIs carry the person's own text, name or address. Only the strings' lengths are kept. */
const PERSONAL = /clipboard|address|contact|invoice|user(info|profile)|phonenumber|^prompt$/i
const STATUS_FIELD = /^(err(msg|no|or|ormessage|code)|ok|success|confirm|cancel)$/i
const PLACE = /location|poi$/i
/** These fields reveal a location as precisely as the coordinates do. */
const PLACE_FIELDS = ['name', 'address', 'streetNumber', 'pois']
const LOGIN = /login$|^getAuthCode$/i
const MOST_CODES = 4

export interface ApiPrivacy {
  /** Both methods return a masked copy. */
  args(api: string, args: unknown): Json
  result(api: string, result: unknown): Json
}

export function createApiPrivacy({ capture, masker, settings }: Kernel): ApiPrivacy {
  function hidden(value: Json): Json {
    if (typeof value === 'string') return masker.hide(value)
    if (!value || typeof value !== 'object') return value
    const fields = value as Record<string, Json>
    for (const key of Object.keys(fields))
      if (!STATUS_FIELD.test(key)) fields[key] = hidden(fields[key] as Json)
    return value
  }

  /** The app may send a login code on under any name, so the code is masked wherever it appears. */
  function learnCode(code: unknown): void {
    if (typeof code !== 'string' || code.length < 8) return
    if (masker.issued.push(code) > MOST_CODES) masker.issued.shift()
  }

  function masked(api: string, value: unknown): Untyped {
    const copy: Untyped = capture(value)
    if (!settings.mask || !copy) return copy
    // Two decimals are accurate to about a kilometre.
    for (const key of ['latitude', 'longitude'])
      if (Number(copy[key])) copy[key] = `[about ${Number(copy[key]).toFixed(2)}]`
    if (PLACE.test(api)) for (const key of PLACE_FIELDS) if (copy[key]) copy[key] = hidden(copy[key])
    return PERSONAL.test(api) ? hidden(copy) : copy
  }

  return {
    args: masked,
    result(api, result: Untyped) {
      if (settings.mask && LOGIN.test(api)) learnCode(result?.code || result?.authCode)
      const copy = masked(api, result)
      const isTyped = api === 'showModal' && copy?.content
      return isTyped && settings.mask ? hidden(copy) : copy
    },
  }
}
