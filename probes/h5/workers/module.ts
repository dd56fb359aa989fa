import type { ProbeModule } from '../../core/kernel.ts'
import type { KeyValueStore } from '../../core/platform.ts'
import type { Probe } from '../../core/probe.ts'
import { frameAt } from '../../web/errors.ts'
import type { Sighting, WorkerFeed } from './feed.ts'
import { createWorkerReader } from './reader.ts'
import { labelOf } from './recording.ts'
import { createRoster, type Expected } from './roster.ts'
import { followServiceWorker } from './service-worker.ts'

interface Running {
  probe: Probe
  info: { frame?: boolean }
  storage: KeyValueStore
  workers: WorkerFeed
  /** Set only for a page behind the proxy. */
  resources: object | undefined
}

/** The channel is slower than a worker's own messages and errors, so the probe's report may arrive after them. */
const CHANNEL_LAG_MS = 500

/** Records the events of the page's workers, and reports workers that stay silent as blind spots. */
export function workersModule(running: Running): ProbeModule {
  return { records: ['blind'], start: () => followWorkers(running) }
}

function followWorkers({ probe, info, storage, workers: feed, resources }: Running): void {
  const roster = createRoster(probe, !!resources)
  const reader = createWorkerReader({ probe, roster, isFrame: !!info.frame, feed })
  const started = new WeakMap<EventTarget, Expected>()
  const delayed = new Set<() => void>()
  probe.onFlush(() => {
    for (const run of delayed) run()
  })

  function afterLag(work: () => void): void {
    const run = probe.guard(() => void (delayed.delete(run) && work()))
    delayed.add(run)
    probe.clock.after(CHANNEL_LAG_MS, run)
  }

  function seeStart(worker: Worker | SharedWorker, url: string): void {
    const isShared = 'port' in worker
    const expected = roster.expect(isShared ? 'shared worker' : 'worker', url)
    started.set(worker, expected)
    if (feed.channel) reader.callWorkers()
    const onRunning = (): void => afterLag(() => roster.judge(expected))
    if (!isShared) worker.addEventListener('message', onRunning, { once: true })
  }

  /**
   * Records the error of a worker that has no probe, or never ran.
   * A worker's own probe records errors with their stacks.
   */
  function seeError({ target, message, filename, lineno, colno }: ErrorEvent): void {
    const worker = target && started.get(target)
    if (!worker || probe.isPaused()) return
    const details = {
      t: probe.clock.now(),
      stack: frameAt(filename, lineno, colno),
      worker: probe.masker.text(labelOf(worker.type, worker.url)),
    }
    if (!message) worker.hasFailed = true
    const data = { message: message || `Could not load or parse ${worker.url} or one of its imports` }
    afterLag(() => {
      if (roster.isHeard(worker)) return
      worker.hasFailed ||= /SyntaxError/.test(message)
      probe.record('error', 'uncaught', data, details)
    })
  }

  const see = probe.guard((sighting: Sighting) => {
    if (Array.isArray(sighting)) seeStart(...sighting)
    else if (sighting.type === 'error') seeError(sighting as ErrorEvent)
    else reader.hear((sighting as MessageEvent).data)
  })
  const earlier = feed.sightings as Sighting[]
  feed.sightings = { push: see }
  earlier.forEach(see)
  followServiceWorker(probe, { roster, reader, storage, isProxied: !!resources })
}
