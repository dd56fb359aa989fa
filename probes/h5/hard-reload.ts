import type { Kernel, ProbeModule } from '../core/kernel.ts'
import { parseJson } from '../core/text.ts'
import { CACHED_PATH, RENEWING_PATH } from '../core/worker-wire.ts'
import { goTo } from './reload.ts'
import { type Renewal, renewAll } from './renew.ts'
import type { ResourceFeed } from './resource-feed.ts'
import type { RelayAddress, Send } from './transport.ts'
import { serviceWorkers } from './workers/service-worker.ts'

interface Running {
  relay: RelayAddress
  send: Send
  /** Set only for a page behind the proxy. */
  resources: ResourceFeed | undefined
}

type Leave = () => void

/** The relay waits 15 seconds for the reply. */
const TIME_LIMIT_MS = 12000

const loadAgain: Leave = () => goTo('')

/**
 * Replaces the basic `reload` command.
 * Only this handler's reply includes `hard`, so the relay can detect a probe without it.
 */
export function hardReloadModule(running: Running): ProbeModule {
  return {
    commands: {
      reload({ hard }, kernel) {
        const ready = hard ? withinLimit(kernel, emptyCaches(running)) : Promise.resolve(loadAgain)
        return ready.then((leave) => {
          // Leave only after the reply has been queued.
          kernel.clock.after(0, leave)
          return hard ? { hard } : {}
        })
      },
    },
  }
}

function withinLimit({ clock }: Kernel, work: Promise<Leave>): Promise<Leave> {
  return new Promise((resolve, reject) => {
    work.then(resolve, reject)
    clock.after(TIME_LIMIT_MS, () => reject(new Error('Emptying the caches took too long')))
  })
}

function emptyCaches(running: Running): Promise<Leave> {
  const container = serviceWorkers()
  return (container ? container.getRegistrations() : Promise.resolve([]))
    .then((registrations) => Promise.all(registrations.map((registration) => registration.unregister())))
    .then(emptyCacheStorage)
    .then(() => listCached(running))
    .then((paths) => {
      // A service worker controls its page until the page unloads, so fetches from here may never reach the HTTP cache.
      if (container?.controller && running.resources) return () => renewElsewhere(running.relay, paths)
      return renewAll(paths).then(() => loadAgain)
    })
}

function renewElsewhere(relay: RelayAddress, paths: string[]): void {
  const renewal: Renewal = { paths, backTo: pathOf(location.href) }
  location.replace(`${relay.url}${RENEWING_PATH}#${encodeURIComponent(JSON.stringify(renewal))}`)
}

function emptyCacheStorage(): Promise<unknown> {
  const store: CacheStorage | undefined = window.caches
  if (!store) return Promise.resolve()
  return store.keys().then((names) => Promise.all(names.map((name) => store.delete(name))))
}

function pathOf(url: string): string {
  return url.slice(location.origin.length)
}

/** Lists the files that the browser may reuse without revalidating. API calls are left out, so that none is repeated. */
function listCached({ relay, send, resources }: Running): Promise<string[]> {
  const entries = performance.getEntriesByType('resource') as PerformanceResourceTiming[]
  const ofPage = entries
    .concat(resources ? resources.entries.slice(1) : [])
    .filter(({ initiatorType }) => /^(script|link|css|other)$/.test(initiatorType))
    .filter(({ name }) => name.startsWith(`${location.origin}/`) && !name.includes('/__tapline/'))
    // Behind the proxy, list only cache hits. The proxy already knows which of the files that it served are cacheable.
    .filter(({ transferSize }) => !resources || !transferSize)
    .map(({ name }) => pathOf(name))
  return new Promise<string | undefined>((resolve) => {
    if (resources) send('POST', relay.url + CACHED_PATH, null, resolve)
    else resolve(undefined)
  }).then((reply) => Array.from(new Set(ofPage.concat(parseJson<string[]>(reply) || []))))
}
