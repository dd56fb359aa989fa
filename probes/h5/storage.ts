import { keepStorage } from '../core/kept-storage.ts'
import type { ProbeModule } from '../core/kernel.ts'
import type { KeyValueStore } from '../core/platform.ts'
import { listen } from './dom/rewrites.ts'

const RESTORE_EVERY_MS = 1000

export const storage = keepStorage(createStorage())

/** Restores the probe's items when the app clears its storage, before another page can start without them. */
export const storageModule: ProbeModule = {
  start(kernel) {
    const restore = kernel.guard(storage.restore)
    // Restore a moment later, because the app may check that its storage is empty.
    kernel.patch(Storage.prototype, 'clear', () => kernel.clock.soon(restore))
    listen(kernel, window, 'pagehide', restore)
    listen(kernel, document, 'visibilitychange', restore)
    // Also poll, because no event fires for a `Clear-Site-Data` header.
    function keepRestoring(): void {
      restore()
      kernel.clock.after(RESTORE_EVERY_MS, keepRestoring)
    }
    keepRestoring()
  },
}

/** `localStorage`, else `sessionStorage`. Either can be null, throw when touched, or be full. */
function createStorage(): KeyValueStore {
  function each<Value>(work: (area: Storage) => Value): Value[] {
    const values: Value[] = []
    for (const name of ['localStorage', 'sessionStorage'] as const) {
      try {
        values.push(work(window[name]))
      } catch {
        // The other area may still work.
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
