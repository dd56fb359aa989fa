/** The probe's half of the script that a proxied page loads without waiting for it. */
import { callsModule } from './calls/module.ts'
import { type RunningProbe, startDeferred } from './deferred.ts'
import { restoreListeners } from './dom/rewrites.ts'
import { provideModule } from './module-scripts.ts'
import { workerCallsModule } from './workers/calls.ts'

export interface DeferredScript {
  startDeferred: typeof startDeferred
  restoreListeners(): void
  shim: object
}

function startProxiedParts(running: RunningProbe): void {
  const { probe, trace } = running
  if (trace) probe.use(callsModule(probe, trace), workerCallsModule(running))
  startDeferred(running)
}

export function provideDeferred(shim: object): void {
  provideModule<DeferredScript>({ startDeferred: startProxiedParts, restoreListeners, shim })
}
