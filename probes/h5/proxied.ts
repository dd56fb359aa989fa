/** The probe's half of `proxied.js`, the one script that blocks a proxied page. The shim has run before it. */
import { doNothing } from '../core/text.ts'
import type { Settings } from '../core/wire.ts'
import { startPageTracer } from './calls/start.ts'
import type { DeferredScript } from './deferred-script.ts'
import { afterRewrite } from './dom/rewrites.ts'
import { fetchModuleScript } from './module-scripts.ts'
import { start, takeOwnScript } from './start.ts'

/** The relay wraps the script in a function that takes these arguments. */
declare const taplineSettings: Partial<Settings>
/** The name of the deferred script from the same build. */
declare const taplineDeferred: string

const FIRST_RETRY_MS = 2000
const LONGEST_RETRY_MS = 15000

/** Starts recording, and fetches the deferred script, which also holds a part of the shim. */
export function startProxied(provideShim: (shim: object) => void): void {
  const relay = takeOwnScript()
  const running = start(relay, taplineSettings)
  if (running) running.trace = running.probe.guard(startPageTracer)(running.probe)
  let isLoaded = false

  function run(script: DeferredScript): void {
    if (isLoaded) return
    isLoaded = true
    provideShim(script.shim)
    if (!running) return
    afterRewrite(running.probe, script.restoreListeners)
    script.startDeferred(running)
  }

  // Retry on a timer, because a request that hangs or is cut off may never report a failure.
  function load(retryMs: number): void {
    if (isLoaded) return
    fetchModuleScript<DeferredScript>(taplineDeferred, relay).then(run, doNothing)
    setTimeout(load, retryMs, Math.min(retryMs * 2, LONGEST_RETRY_MS))
  }
  load(FIRST_RETRY_MS)
}
