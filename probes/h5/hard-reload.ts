import type { Kernel, ProbeModule } from '../core/kernel.ts'
import { doNothing, parseJson } from '../core/text.ts'
import { CACHED_PATH, RENEW_HEADER } from '../core/worker-wire.ts'
import { goTo } from './reload.ts'
import type { ResourceFeed } from './resource-feed.ts'
import type { RelayAddress, Send } from './transport.ts'
import { serviceWorkers } from './workers/module.ts'

interface Running {
  relay: RelayAddress
  send: Send
  /** Only a page behind the proxy has it. */
  resources: ResourceFeed | undefined
}

const RENEWED_AT_ONCE = 12
/** The relay waits 15 seconds for the reply. */
const TIME_LIMIT_MS = 12000

/** Takes over `reload`. Only its reply says `hard`, so the relay can tell a probe that lacks this. */
export function hardReloadModule(running: Running): ProbeModule {
  return {
    commands: {
      reload({ hard }, kernel) {
        const emptied = hard ? withinLimit(kernel, emptyCaches(running)) : Promise.resolve()
        return emptied.then(() => {
          // After the reply has been queued.
          kernel.clock.after(0, () => goTo(''))
          return { hard }
        })
      },
    },
  }
}

function withinLimit({ clock }: Kernel, work: Promise<unknown>): Promise<unknown> {
  return new Promise((resolve, reject) => {
    work.then(resolve, reject)
    clock.after(TIME_LIMIT_MS, () => reject(new Error('Emptying the caches took too long')))
  })
}

function emptyCaches(running: Running): Promise<unknown> {
  return removeServiceWorkers()
    .then(() => listCached(running))
    .then(renewAll)
    .then(emptyCacheStorage)
}

function removeServiceWorkers(): Promise<unknown> {
  const registrations = serviceWorkers()?.getRegistrations() || Promise.resolve([])
  return registrations.then((all) => Promise.all(all.map((one) => one.unregister()))).then(emptyCacheStorage)
}

/** It runs again at the end: the worker still serves this page, and may have stored more. */
function emptyCacheStorage(): Promise<unknown> {
  const store: CacheStorage | undefined = window.caches
  if (!store) return Promise.resolve()
  return store.keys().then((names) => Promise.all(names.map((name) => store.delete(name))))
}

/** The files that the browser may use again without asking. A call of the app's is never repeated. */
function listCached({ relay, send, resources }: Running): Promise<string[]> {
  const entries = performance.getEntriesByType('resource') as PerformanceResourceTiming[]
  const ofPage = entries
    .concat(resources ? resources.entries.slice(1) : [])
    .filter(({ initiatorType }) => /^(script|link|css|img|other)$/.test(initiatorType))
    .filter(({ name }) => name.startsWith(`${location.origin}/`) && !name.includes('/__tapline/'))
    // The proxy knows better which of the scripts and styles that it has sent may be kept.
    .filter(({ transferSize, initiatorType }) => !resources || !transferSize || initiatorType === 'img')
    .map(({ name }) => name)
  if (!resources) return Promise.resolve(ofPage)
  return new Promise((resolve) => {
    send('POST', relay.url + CACHED_PATH, null, (reply) => {
      const paths = parseJson<string[]>(reply) || []
      resolve(ofPage.concat(paths.map((path) => location.origin + path)))
    })
  })
}

function renewAll(urls: string[]): Promise<unknown> {
  const left = Array.from(new Set(urls))
  function renewNext(): Promise<unknown> | undefined {
    const url = left.pop()
    if (!url) return undefined
    const accept = /\.css(\?|$)/.test(url) ? 'text/css,*/*;q=0.1' : '*/*'
    return fetch(url, { cache: 'reload', headers: { accept, [RENEW_HEADER]: '1' } })
      .then((response) => response.blob())
      .catch(doNothing)
      .then(renewNext)
  }
  return Promise.all(Array.from({ length: RENEWED_AT_ONCE }, renewNext))
}
