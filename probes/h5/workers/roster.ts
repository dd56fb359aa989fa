import type { Probe } from '../../core/probe.ts'
import type { WorkerType } from '../../core/worker-wire.ts'

export interface Expected {
  type: WorkerType
  url: string
  since: number
  /** Its probe's id, once that has been heard. */
  id?: string | undefined
  /** It never ran, so nothing of it is missing. */
  hasFailed?: boolean
}

/** The workers that take part in this page. One whose probe stays silent is recorded as a blind spot. */
export interface Roster {
  expect(type: WorkerType, url: string): Expected
  /** A probe has spoken. Returns whether it is in a worker that the page was waiting for. */
  match(type: WorkerType, url: string, id: string): boolean
  release(id: string): void
  /** The worker has had its time to speak. */
  judge(worker: Expected): void
}

/** Before an answer, a worker that was started less long ago may simply be loading. */
const LOADING_MS = 1000

const withoutFragment = (url: string): string => url.split('#')[0] as string

export function createRoster(probe: Probe, isProxied: boolean): Roster {
  const silent = new Set<Expected>()
  const byId = new Map<string, Expected>()
  /** The shared and service workers that have been heard. */
  const heard = new Map<string, string>()
  const told = new Set<string>()

  function whyOutOfReach(url: string): string | undefined {
    if (!isProxied) return 'the page is not behind the proxy'
    if (!/^https?:/.test(url)) return `it was made from a ${url.split(':')[0]}: address`
    if (!url.startsWith(`${location.origin}/`)) return 'its script is on another origin'
    if (probe.settings.deepBytes === 0) return 'no script is rewritten under --light'
    return window.BroadcastChannel ? undefined : 'this browser has no BroadcastChannel'
  }

  function judge(worker: Expected): void {
    const { type, url, id, hasFailed } = worker
    // During a pause it would be dropped, so it waits.
    if (probe.isPaused()) return
    silent.delete(worker)
    // A blob has a new address each time, and a data: address is the whole script.
    const subject = /^https?:/.test(url) ? url : `${url.split(':')[0]}:`
    if (id || hasFailed || told.has(subject)) return
    told.add(subject)
    const why = whyOutOfReach(url) || 'its script came without the probe, as from a cache'
    probe.record('blind', type === 'service worker' ? type : 'worker', { subject, why })
  }

  probe.onFlush(() => {
    for (const worker of silent) {
      if (whyOutOfReach(worker.url) || probe.clock.now() - worker.since > LOADING_MS) judge(worker)
    }
  })

  let waiting: Expected[] = []
  return {
    judge,
    expect(type, address) {
      const url = withoutFragment(address)
      const worker: Expected = { type, url, since: probe.clock.now(), id: heard.get(`${type} ${url}`) }
      if (worker.id) return worker
      silent.add(worker)
      if (whyOutOfReach(url)) judge(worker)
      else waiting.push(worker)
      return worker
    },
    match(type, address, id) {
      const url = withoutFragment(address)
      const alike = waiting.filter(
        (worker) => worker.type === type && worker.url === url && !worker.hasFailed,
      )
      const matched = type === 'worker' ? alike.slice(0, 1) : alike
      if (type !== 'worker') heard.set(`${type} ${url}`, id)
      for (const worker of matched) {
        worker.id = id
        silent.delete(worker)
        byId.set(id, worker)
      }
      waiting = waiting.filter((worker) => !worker.id)
      return matched.length > 0
    },
    release(id) {
      const worker = byId.get(id)
      if (!worker) return
      worker.id = undefined
      silent.add(worker)
      waiting.push(worker)
    },
  }
}
