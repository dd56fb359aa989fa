import type { KeyValueStore } from '../core/platform.ts'

/** `localStorage`, else `sessionStorage`. Either can be null, throw when touched, or be full. */
export function createStorage(): KeyValueStore {
  function each<Value>(work: (area: Storage) => Value): Value[] {
    const values: Value[] = []
    for (const name of ['localStorage', 'sessionStorage'] as const) {
      try {
        values.push(work(window[name]))
      } catch {
        // The other one may do.
      }
    }
    return values
  }

  return {
    keys: () => ([] as string[]).concat(...each(Object.keys)),
    // An item in sessionStorage is the newer, since it is only written when localStorage refuses.
    read: (key) =>
      each((area) => area.getItem(key))
        .filter(Boolean)
        .pop() || undefined,
    write(key, value) {
      let isWritten = false
      each((area) => {
        if (isWritten) return area.removeItem(key)
        area.setItem(key, value)
        isWritten = true
      })
      return isWritten
    },
    remove: (key) => void each((area) => area.removeItem(key)),
  }
}
