/** The probe's half of the script that a proxied page loads without waiting for it. */
import { type RunningProbe, startDeferred } from './deferred.ts'
import { restoreListeners } from './dom/rewrites.ts'
import { hardReloadModule } from './hard-reload.ts'
import { provideModule } from './module-scripts.ts'
import type { WorkerFeed } from './workers/feed.ts'
import { workersModule } from './workers/module.ts'

export interface DeferredScript {
  startDeferred: typeof startAll
  restoreListeners(): void
  shim: object
}

function startAll(running: RunningProbe & { workers: WorkerFeed }): void {
  startDeferred(running)
  running.probe.use(workersModule(running))
  if (!running.info.frame) running.probe.use(hardReloadModule(running))
}

export function provideDeferred(shim: object): void {
  provideModule<DeferredScript>({ startDeferred: startAll, restoreListeners, shim })
}
