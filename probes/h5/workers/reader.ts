import type { Probe } from '../../core/probe.ts'
import { type FromPage, type FromWorker, WORKER_CHANNEL } from '../../core/worker-wire.ts'
import { listen } from '../dom/rewrites.ts'
import type { WorkerFeed } from './feed.ts'
import { labelOf, recordForWorkers } from './recording.ts'
import type { Roster } from './roster.ts'

/** The page's end of the workers' channel. Each worker has one reader among the app's pages and frames. */
export interface WorkerReader {
  hear(message: FromWorker): void
  /** Opens the channel if necessary, and asks every running worker to report. */
  callWorkers(): void
}

interface ReaderOptions {
  probe: Probe
  roster: Roster
  isFrame: boolean
  /** The feed holds the channel, since it may have to open the channel before this script has loaded. */
  feed: WorkerFeed
}

/** A background page waits this long before offering to read a worker, so that the foreground page offers first. */
const BACKGROUND_OFFER_MS = 200

export function createWorkerReader({ probe, roster, isFrame, feed }: ReaderOptions): WorkerReader {
  const page = probe.outbox.own.stream
  const record = probe.guard(recordForWorkers(probe, feed))
  /** For each worker that this page reads, the last entry that it has recorded. */
  const recorded = new Map<string, number>()
  const offeredTo = new Set<string>()
  const isInFront = (): boolean => !isFrame && !document.hidden
  let wasOpen = false

  const say = (message: FromPage): void => feed.channel?.postMessage(message)

  function open(): void {
    if (!window.BroadcastChannel) return
    feed.channel ||= new BroadcastChannel(WORKER_CHANNEL)
    feed.channel.onmessage = probe.guard(({ data }) => hear(data))
    wasOpen = true
  }

  function callWorkers(): void {
    open()
    say({ page, say: 'who-is-there', isInFront: isInFront() })
  }

  function take({ worker, type, url, taken, entries }: FromWorker): void {
    const label = labelOf(type, url)
    let last = Math.max(taken, recorded.get(worker) || 0)
    for (const entry of entries) {
      if (entry.n <= last) continue
      const lost = entry.n - last - 1
      if (lost > 0) probe.record('gap', 'dropped', { lost }, { t: entry.t, worker: label })
      last = entry.n
      if ('child' in entry) {
        roster.expect('worker', entry.child)
        callWorkers()
      } else record(entry, worker, label)
    }
    recorded.set(worker, last)
    if (entries.length > 0) say({ page, say: 'taken', worker, upTo: last, settings: probe.settings })
  }

  /** The page reads a dedicated worker without waiting for its agreement, since the worker may never handle the offer. */
  function hearDedicated(message: FromWorker): void {
    const { worker, url, reader, taken, entries } = message
    if (reader && reader !== page) {
      // Two pages started the same script at once, and this worker belongs to the other page.
      // Keep looking for this page's.
      if (recorded.delete(worker)) {
        roster.expect('worker', url)
        callWorkers()
      }
      return
    }
    if (!recorded.has(worker)) {
      // Accepting a lone later entry would mark the earlier entries as lost.
      // The worker resends them all when it is asked.
      const isWhole = !entries[0] || entries[0].n === taken + 1 || entries.length > 1
      if (!isWhole || !roster.match('worker', url)) return
      say({ page, say: 'read-by-me', worker })
    }
    take(message)
  }

  function hearShared(message: FromWorker): void {
    const { worker, type, url, reader } = message
    roster.match(type, url)
    if (reader) offeredTo.delete(worker)
    if (reader === page) take(message)
    if (reader || offeredTo.has(worker)) return
    offeredTo.add(worker)
    const offer = (): void => say({ page, say: 'read-by-me', worker })
    if (isInFront()) offer()
    else probe.clock.after(BACKGROUND_OFFER_MS, offer)
  }

  function hear(message: FromWorker): void {
    // Ignore other pages' messages, which use this channel too.
    if (!message.entries) return
    if (message.type === 'worker') hearDedicated(message)
    else hearShared(message)
  }

  listen(probe, window, 'pagehide', () => {
    say({ page, say: 'leaving' })
    // Close the channel, because a message would evict the page from the back/forward cache.
    feed.channel?.close()
    feed.channel = undefined
    offeredTo.clear()
  })
  listen(probe, window, 'pageshow', () => wasOpen && callWorkers())
  listen(probe, document, 'visibilitychange', () => wasOpen && isInFront() && callWorkers())
  return { hear, callWorkers }
}
