import { intercept } from '../core/patch.ts'
import { WORKER_PROBE_PATH } from '../core/worker-wire.ts'

const PROBE_SCRIPT = /\/(proxied|worker)\.js$/

/**
 * A cached page or worker must start even without the relay.
 * It then gets the browser's cached probe, or an empty script.
 */
function fetchProbe(request: Request): Promise<Response> {
  const none = (): Response =>
    new Response(request.url.endsWith(WORKER_PROBE_PATH) ? 'export default function(){}' : '', {
      headers: { 'Content-Type': 'text/javascript' },
    })
  return fetch(request)
    .catch(() => fetch(request.url, { mode: 'same-origin', cache: 'only-if-cached' }))
    .then((response) => (response.ok ? response : none()), none)
}

/** Hides Tapline's own requests from the app's fetch handlers, which may answer anything from a cache, or with 404. */
export function letOwnRequestsPass(global: ServiceWorkerGlobalScope): void {
  const own = `${global.location.origin}/__tapline/`
  const { addEventListener } = global

  function pass(event: Event): void {
    const { request } = event as FetchEvent
    // A path under `to/` is the app's own call to a mapped server.
    if (!request.url.startsWith(own) || request.url.startsWith(`${own}to/`)) return
    event.stopImmediatePropagation()
    if (PROBE_SCRIPT.test(request.url)) (event as FetchEvent).respondWith(fetchProbe(request))
  }

  // Listen only if the app adds a fetch handler, because browsers treat a service worker without one differently.
  const listenFirst = (): void => addEventListener.call(global, 'fetch', pass, true)
  intercept(EventTarget.prototype, 'addEventListener', {
    apply(add, target, args) {
      if (args[0] === 'fetch' && (target || global) === global) listenFirst()
      return Reflect.apply(add, target, args)
    },
  })
  const owner = Object.getOwnPropertyDescriptor(global, 'onfetch') ? global : Object.getPrototypeOf(global)
  const onfetch = Object.getOwnPropertyDescriptor(owner, 'onfetch')
  Object.defineProperty(owner, 'onfetch', {
    ...onfetch,
    set(handler) {
      listenFirst()
      onfetch?.set?.call(global, handler)
    },
  })
}

/** Whether this worker still serves pages while a newer script waits to take over. */
export function isReplaced({ registration, serviceWorker }: ServiceWorkerGlobalScope): boolean {
  return serviceWorker?.state === 'activated' && !!(registration.waiting || registration.installing)
}
