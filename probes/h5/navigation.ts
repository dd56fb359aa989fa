import { instrument } from '../core/instrument.ts'
import type { Probe } from '../core/probe.ts'
import { listen } from './listen.ts'

export function observeNavigation(probe: Probe): void {
  let url = location.href
  const [entry] = (
    performance.getEntriesByType ? performance.getEntriesByType('navigation') : []
  ) as PerformanceNavigationTiming[]
  probe.record('navigation', 'load', {
    url,
    type: entry ? entry.type : 'navigate',
    // A worker may have served this page, and its scripts, from a cache.
    serviceWorker: hasServiceWorker(),
  })

  function recordChange(name: string): void {
    if (location.href === url) return
    url = location.href
    probe.record('navigation', name, { url })
  }
  for (const method of ['pushState', 'replaceState']) {
    instrument(History.prototype, method, () => () => recordChange(method), probe.guard)
  }
  listen(probe, window, 'popstate hashchange', (event) => recordChange(event.type))
}

function hasServiceWorker(): boolean {
  try {
    return !!navigator.serviceWorker.controller
  } catch {
    // Plain HTTP has none, and a sandboxed frame may not even ask.
    return false
  }
}
