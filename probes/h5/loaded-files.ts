import { LOADED_PATH, type Load, type LoadReport, SERVED_METRIC } from '../core/loaded-wire.ts'
import type { Probe } from '../core/probe.ts'
import type { ResourceFeed } from './resource-feed.ts'
import type { Post } from './transport.ts'

const LOADS_PER_REPORT = 500

/** Tells the relay which scripts and styles this page got, and from where. */
export function reportLoadedFiles(probe: Probe, post: Post, resources: ResourceFeed): void {
  const loads: Load[] = []
  let offset = 0
  let isSending = false

  function send(): void {
    if (isSending || probe.isPaused() || !probe.card.isPauseKnown()) return
    isSending = true
    const report: LoadReport = {
      stream: probe.outbox.own.stream,
      sentAt: Date.now(),
      offset,
      loads: loads.slice(offset, offset + LOADS_PER_REPORT),
    }
    post(LOADED_PATH, JSON.stringify(report), (reply) => {
      isSending = false
      if (!reply || !(Number(reply) >= 0)) return
      offset = Number(reply)
      if (offset < loads.length) send()
    })
  }

  function takeNew(): void {
    loads.push(...resources.entries.slice(loads.length).map(loadOf))
    send()
  }

  resources.onAdded = takeNew
  takeNew()
  // Report again at each view, because one arrives on first contact, with each card, and after the relay restarts.
  probe.onView(send)
}

function loadOf(entry: PerformanceResourceTiming): Load {
  const { pathname, search } = new URL(entry.name, location.href)
  const stamp = entry.serverTiming?.find(({ name }) => name === SERVED_METRIC)
  // Compute the time origin afresh, because `performance.now` stops while a phone sleeps.
  const zero = Date.now() - performance.now()
  const from = entry.transferSize === 0 ? 'cache' : 'network'
  return {
    url: (pathname + search).slice(0, 500),
    start: zero + entry.startTime,
    end: zero + (entry.responseEnd || performance.now()),
    from: entry.workerStart > 0 ? 'worker' : from,
    servedAt: stamp && Number(stamp.description),
  }
}
