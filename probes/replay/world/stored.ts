import type { FoundItem } from '../../core/replay/world.ts'
import { overrideGetter, overrideMethod, overrideSetter } from './override.ts'

export function putItems(items: FoundItem[]): void {
  for (const item of items) {
    try {
      if (item.area === 'cookie') putCookie(item)
      else putInStorage(window[item.area], item)
    } catch {
      // This item does not fit, but the others may.
    }
  }
}

function putInStorage(storage: Storage, { key, value, was, isMasked }: FoundItem): void {
  const held = storage.getItem(key)
  // Keep a value that has changed since the previous page, because the current code wrote it.
  if (held !== null && (isMasked || (was !== undefined && held !== was))) return
  if (value === undefined) storage.removeItem(key)
  else storage.setItem(key, value)
}

function putCookie({ key, value, isMasked }: FoundItem): void {
  const pair = key ? `${key}=${value ?? ''}` : `${value}`
  const jar = `; ${document.cookie};`
  // Refuse a semicolon, after which the recorded text would be parsed as a cookie attribute.
  if (pair.includes(';') || jar.includes(isMasked ? `; ${key}=` : `; ${pair};`)) return
  // biome-ignore lint/suspicious/noDocumentCookie: it must be there before the app's first line
  document.cookie = `${pair};Path=/${value === undefined ? ';Max-Age=0' : ''}`
}

export function blockAreas(areas: string[]): void {
  const refuse = (): never => {
    throw new DOMException('The operation is insecure.', 'SecurityError')
  }
  for (const area of ['localStorage', 'sessionStorage'])
    if (areas.includes(area)) overrideGetter(window, area, refuse)
  if (areas.includes('indexedDB')) overrideMethod(IDBFactory.prototype, 'open', refuse)
  if (!areas.includes('cookie')) return
  overrideGetter(Navigator.prototype, 'cookieEnabled', () => false)
  overrideGetter(Document.prototype, 'cookie', () => '')
  // Still allow Tapline's own cookie, which marks a worker's script.
  overrideSetter(Document.prototype, 'cookie', (set, cookie) => cookie.startsWith('tapline_') && set(cookie))
}
