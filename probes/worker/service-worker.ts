import { intercept } from '../core/patch.ts'

/** Hides Tapline's own requests from the app's fetch handlers, which may answer anything from a cache, or with 404. */
export function letOwnRequestsPass(global: ServiceWorkerGlobalScope): void {
  const own = `${global.location.origin}/__tapline/`
  const { addEventListener } = global

  function pass(event: Event): void {
    const { url } = (event as FetchEvent).request
    // What lies under `to/` is the app's call to a mapped server.
    const isOwn = url.startsWith(own) && !url.startsWith(`${own}to/`)
    if (isOwn) event.stopImmediatePropagation()
  }

  // Only ahead of a handler of the app's: a browser treats a worker that has none differently.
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
