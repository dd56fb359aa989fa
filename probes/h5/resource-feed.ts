import type { Kernel } from '../core/kernel.ts'
import { MAX_LOADS } from '../core/loaded-wire.ts'
import type { RelayAddress } from './transport.ts'

/** The scripts and styles that a page has loaded so far. */
export interface ResourceFeed {
  entries: PerformanceResourceTiming[]
  onAdded?(): void
}

/**
 * Collects resource timing entries.
 * It must start early, because the browser keeps only 250, and the app may clear them.
 */
export function watchResources(kernel: Kernel, relay: RelayAddress): ResourceFeed | undefined {
  const [page] = performance.getEntriesByType?.('navigation') || []
  if (!page || !relay.url.startsWith(`${location.origin}/`)) return undefined
  const feed: ResourceFeed = { entries: [page as PerformanceResourceTiming] }

  function add(list: Performance | PerformanceObserverEntryList): void {
    const added = (list.getEntriesByType('resource') as PerformanceResourceTiming[]).filter(mayBeCode)
    if (added.length === 0 || feed.entries.length >= MAX_LOADS) return
    feed.entries.push(...added.slice(0, MAX_LOADS - feed.entries.length))
    feed.onAdded?.()
  }
  // The browser fetches ahead of the parser, so some files have arrived before this script runs.
  add(performance)
  new PerformanceObserver(kernel.guard(add)).observe({ entryTypes: ['resource'] })
  return feed
}

function mayBeCode(entry: PerformanceResourceTiming): boolean {
  return (
    entry.name.startsWith(`${location.origin}/`) &&
    !entry.name.includes('/__tapline/') &&
    /^(script|link|css|other)$/.test(entry.initiatorType) &&
    !(entry.responseStatus >= 400)
  )
}
