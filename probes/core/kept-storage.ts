import { QUEUE_PREFIX } from './outbox.ts'
import type { KeyValueStore } from './platform.ts'

export interface KeptStorage extends KeyValueStore {
  /** Writes back any of the probe's items that the app has removed. */
  restore(): void
}

/**
 * Keeps a copy of the probe's items in memory. The device key, the pause and the card must survive when the
 * app clears its storage at sign-out.
 */
export function keepStorage(storage: KeyValueStore): KeptStorage {
  const kept = new Map<string, string>()

  function remember(key: string, value: string | undefined): void {
    // Saved queues are not restored here,
    // because any tab may remove a queue that it has delivered. The outbox handles them.
    if (value && !key.startsWith(QUEUE_PREFIX)) kept.set(key, value)
  }

  return {
    keys: storage.keys,
    read(key) {
      const value = storage.read(key)
      remember(key, value)
      return value || kept.get(key)
    },
    write(key, value) {
      remember(key, value)
      return storage.write(key, value)
    },
    remove(key) {
      kept.delete(key)
      storage.remove(key)
    },
    restore() {
      kept.forEach((value, key) => {
        const stored = storage.read(key)
        if (stored) kept.set(key, stored)
        else storage.write(key, value)
      })
    },
  }
}
