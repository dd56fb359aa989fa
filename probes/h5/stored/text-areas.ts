import type { StoredData } from '../../core/stored-wire.ts'
import type { Pair, RawAreas, TextArea } from './areas.ts'

export const TEXT_AREAS: TextArea[] = ['localStorage', 'sessionStorage', 'cookie']
const BLOCKED = 'the browser blocks it'

/** The app's own items. An area that the browser blocks is missing. */
export type TextItems = Partial<Record<TextArea, Map<string, string>>>

/**
 * Tapline's own keys and cookies. A `tapline_at_` cookie is the app's: another of its servers set it through the proxy.
 */
const OWN_KEY = /^tapline:/
const OWN_COOKIE = /^tapline_(?!at_)/

export function textItemsOf(raw: RawAreas): TextItems {
  const ofApp = (pairs?: Pair[]) => pairs && new Map(pairs.filter(([key]) => !OWN_KEY.test(key)))
  return {
    localStorage: ofApp(raw.localStorage),
    sessionStorage: ofApp(raw.sessionStorage),
    cookie: raw.cookie === undefined ? undefined : cookiesIn(raw.cookie),
  } as TextItems
}

export function cookiesIn(jar: string): Map<string, string> {
  // If two cookies have the same name, keep the first. It has the longer path, and is the one that apps find.
  const pairs = jar.split('; ').filter(Boolean).map(splitCookie).reverse()
  return new Map(pairs.filter(([name]) => !OWN_COOKIE.test(name)))
}

export function splitCookie(cookie: string): Pair {
  const at = cookie.indexOf('=')
  return [cookie.slice(0, Math.max(at, 0)).trim(), cookie.slice(at + 1).trim()]
}

/** Returns undefined for a `Storage` of another window. */
export function areaOf(storage: unknown): TextArea | undefined {
  return (['localStorage', 'sessionStorage'] as const).find((name) => {
    try {
      return window[name] === storage
    } catch {
      return false
    }
  })
}

export function dataOfText(areas: TextItems): StoredData {
  const data: StoredData = { items: [], databases: [], unread: [] }
  for (const area of TEXT_AREAS) {
    const items = areas[area]
    if (!items) data.unread.push({ area, why: BLOCKED })
    items?.forEach((value, key) => void data.items.push({ area, key, bytes: value.length, value }))
  }
  return data
}
