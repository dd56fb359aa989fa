import type { KeyValueStore } from '../../core/platform.ts'
import type { Probe } from '../../core/probe.ts'
import { doNothing } from '../../core/text.ts'
import { NEWER_WAITS } from '../../core/worker-wire.ts'
import { listen } from '../../web/listen.ts'
import type { WorkerReader } from './reader.ts'
import type { Roster } from './roster.ts'

/** Stores the URL of the last service worker that reported. A sleeping worker cannot confirm that it has a probe. */
const HEARD_KEY = 'tapline:service-worker'
const TIME_TO_SPEAK_MS = 2000
/** Wait this long, because a worker that skips waiting is also `installed` for a moment. */
const TIME_TO_TAKE_OVER_MS = 1000

interface Options {
  roster: Roster
  reader: WorkerReader
  storage: KeyValueStore
  isProxied: boolean
}

export function serviceWorkers(): ServiceWorkerContainer | undefined {
  try {
    return navigator.serviceWorker
  } catch {
    // In a sandboxed frame, reading the property throws.
    return undefined
  }
}

/** Listens for the service worker that controls the page. */
export function followServiceWorker(probe: Probe, { roster, reader, storage, isProxied }: Options): void {
  const container = serviceWorkers()
  if (!container) return
  if (isProxied && probe.settings.deepBytes > 0) reader.callWorkers()
  else storage.remove(HEARD_KEY)

  function expectController(): void {
    const url = container?.controller?.scriptURL
    if (!url || storage.read(HEARD_KEY) === url) return
    const expected = roster.expect('service worker', url)
    probe.clock.after(TIME_TO_SPEAK_MS, () => {
      if (roster.isHeard(expected)) storage.write(HEARD_KEY, url)
      else roster.judge(expected)
    })
  }
  expectController()
  listen(probe, container, 'controllerchange', expectController)
  if (container.controller)
    container.ready.then((registration) => watchForNewer(probe, registration), doNothing)
}

/**
 * Reports a new version of the worker that is waiting for the app's pages to close.
 * Probes added to it cannot fire until then.
 */
function watchForNewer(probe: Probe, registration: ServiceWorkerRegistration): void {
  let isTold = false
  function tell(): void {
    const { waiting, active } = registration
    if (isTold || !waiting || !active || probe.isPaused()) return
    isTold = true
    probe.record('blind', 'service worker', { subject: waiting.scriptURL, why: NEWER_WAITS })
  }
  const tellSoon = (): void => void probe.clock.after(TIME_TO_TAKE_OVER_MS, probe.guard(tell))
  const watchInstalling = (): void => listen(probe, registration.installing, 'statechange', tellSoon)

  listen(probe, registration, 'updatefound', watchInstalling)
  watchInstalling()
  tellSoon()
  probe.onFlush(tell)
}
