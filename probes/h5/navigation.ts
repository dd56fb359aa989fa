import type { Kernel, ProbeModule } from '../core/kernel.ts'
import { listen } from './dom/rewrites.ts'

export const navigationModule: ProbeModule = { records: ['navigation'], start: observeNavigation }

function observeNavigation(kernel: Kernel): void {
  let url = location.href
  const entry = performance.getEntriesByType?.('navigation')[0] as PerformanceNavigationTiming | undefined
  kernel.record('navigation', 'load', {
    url,
    type: entry ? entry.type : 'navigate',
    ...(window.top !== window && { frame: true }),
    // A worker may have served this page, and its scripts, from a cache.
    serviceWorker: hasServiceWorker(),
  })

  function recordChange(name: string): void {
    if (location.href === url) return
    url = location.href
    kernel.record('navigation', name, { url })
  }
  for (const method of ['pushState', 'replaceState']) {
    kernel.patch(History.prototype, method, () => () => recordChange(method))
  }
  listen(kernel, window, 'popstate hashchange', (event) => recordChange(event.type))
}

function hasServiceWorker(): boolean {
  try {
    return !!navigator.serviceWorker.controller
  } catch {
    // Plain HTTP has no `navigator.serviceWorker`, and in a sandboxed frame reading it throws.
    return false
  }
}
