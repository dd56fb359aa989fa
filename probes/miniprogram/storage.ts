import type { KeptStorage } from '../core/kept-storage.ts'
import type { ProbeModule } from '../core/kernel.ts'
import type { Host } from './vendors.ts'

/** How long to wait for the asynchronous `clearStorage` to finish. */
const CLEARED_MS = 500

/** Restores the probe's items when the app clears its storage, before the next launch can start without them. */
export function storageModule(host: Host, storage: KeptStorage): ProbeModule {
  return {
    start(kernel) {
      const restore = kernel.guard(storage.restore)
      kernel.patch(host, 'clearStorageSync', () => kernel.clock.soon(restore))
      kernel.patch(host, 'clearStorage', () => void kernel.clock.after(CLEARED_MS, restore))
      host.onAppHide?.(restore)
    },
  }
}
