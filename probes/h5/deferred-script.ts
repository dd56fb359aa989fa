/** The probe's half of the script that a proxied page loads without waiting for it. */
import { startDeferred } from './deferred.ts'
import { restoreListeners } from './dom/rewrites.ts'
import { provideModule } from './module-scripts.ts'

export interface DeferredScript {
  startDeferred: typeof startDeferred
  restoreListeners(): void
  shim: object
}

export function provideDeferred(shim: object): void {
  provideModule<DeferredScript>({ startDeferred, restoreListeners, shim })
}
