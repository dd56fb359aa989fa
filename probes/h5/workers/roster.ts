import type { Probe } from '../../core/probe.ts'
import type { WorkerType } from '../../core/worker-wire.ts'

export interface Expected {
  type: WorkerType
  url: string
  since: number
  /** The worker never ran, so no evidence is missing. */
  hasFailed?: boolean
}

/** The workers that this page uses. A worker whose probe never reports is recorded as a blind spot. */
export interface Roster {
  expect(type: WorkerType, url: string): Expected
  /** A worker's probe has reported. Returns whether that is a dedicated worker that the page was waiting for. */
  match(type: WorkerType, url: string): boolean
  /** Whether any worker with this script has reported. Apps often end a worker before it runs, and start another. */
  isHeard(worker: Expected): boolean
  /** Records the worker as a blind spot unless it has reported. Call this once it has had enough time. */
  judge(worker: Expected): void
}

/** At an answer, a silent worker that is younger than this may simply be loading. */
const LOADING_MS = 1000

const withoutFragment = (url: string): string => url.split('#')[0] as string

export function createRoster(probe: Probe, isProxied: boolean): Roster {
  const unjudged = new Set<Expected>()
  /** For each script, how many of its dedicated workers have yet to report. */
  const awaited = new Map<string, number>()
  const heard = new Set<string>()
  const told = new Set<string>()
  const isHeard = ({ type, url }: Expected): boolean => heard.has(`${type} ${url}`)

  function whyOutOfReach(url: string): string | undefined {
    if (!isProxied) return 'the page is not behind the proxy'
    if (!/^https?:/.test(url)) return `it was made from a ${url.split(':')[0]}: address`
    if (!url.startsWith(`${location.origin}/`)) return 'its script is on another origin'
    if (probe.settings.deepBytes === 0) return 'no script is rewritten under --light'
    return window.BroadcastChannel ? undefined : 'this browser has no BroadcastChannel'
  }

  function judge(worker: Expected): void {
    const { type, url, hasFailed } = worker
    // An event would be dropped during a pause, so leave the worker for later.
    if (probe.isPaused()) return
    unjudged.delete(worker)
    // Name only the scheme, since a `blob:` URL differs each time, and a `data:` URL holds the whole script.
    const subject = /^https?:/.test(url) ? url : `${url.split(':')[0]}:`
    if (isHeard(worker) || hasFailed || told.has(subject)) return
    told.add(subject)
    const why = whyOutOfReach(url) || 'its script came without the probe, as from a cache'
    probe.record('blind', type === 'service worker' ? type : 'worker', { subject, why })
  }

  probe.onFlush(() => {
    for (const worker of unjudged) {
      if (whyOutOfReach(worker.url) || probe.clock.now() - worker.since > LOADING_MS) judge(worker)
    }
  })

  return {
    judge,
    isHeard,
    expect(type, address) {
      const url = withoutFragment(address)
      const worker: Expected = { type, url, since: probe.clock.now() }
      if (!isHeard(worker)) unjudged.add(worker)
      if (whyOutOfReach(url)) judge(worker)
      else if (type === 'worker') awaited.set(url, (awaited.get(url) || 0) + 1)
      return worker
    },
    match(type, address) {
      const url = withoutFragment(address)
      const count = type === 'worker' ? awaited.get(url) || 0 : 0
      if (count > 0) awaited.set(url, count - 1)
      if (count > 0 || type !== 'worker') heard.add(`${type} ${url}`)
      return count > 0
    },
  }
}
