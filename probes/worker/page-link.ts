import { DEFAULT_SETTINGS, type Settings } from '../core/wire.ts'
import {
  type Entry,
  type FromPage,
  type FromWorker,
  type Happening,
  WORKER_CHANNEL,
  type WorkerType,
} from '../core/worker-wire.ts'

/** Hands what a worker records to one of the app's pages. */
export interface PageLink {
  /** The limits for copying values. Masking is left to the page, which knows what the person has typed. */
  settings: Settings
  /** Posts at once, so the event is not lost if the worker then blocks or closes. */
  send(happening: Happening): void
  /** The person has tapped in the page that reads this worker. */
  onTap?(isOnCard: boolean): void
}

/** How many events a worker keeps while no page is listening. The page works out any loss from the event numbers. */
const MAX_UNTAKEN = 1000
/** Room for the "cut" mark. The page copies each text again, and must not cut that mark off. */
const CUT_MARK_BYTES = 50

export function openPageLink(type: WorkerType, url: string): PageLink {
  // The id is recorded with the worker's sockets, and a longer one could be masked as a secret.
  const worker = Math.random().toString(36).slice(2, 10)
  const channel = typeof BroadcastChannel === 'undefined' ? undefined : new BroadcastChannel(WORKER_CHANNEL)
  const settings = { ...DEFAULT_SETTINGS }
  let reader: string | undefined
  let untaken: Entry[] = []
  let last = 0
  let taken = 0

  function adopt({ stringBytes, depth, eventBytes, deepBytes }: Settings): void {
    Object.assign(settings, {
      stringBytes: stringBytes - CUT_MARK_BYTES,
      depth,
      eventBytes,
      deepBytes,
      mask: false,
    })
  }

  function post(entries: Entry[]): void {
    const message: FromWorker = { worker, type, url, reader, taken, entries }
    channel?.postMessage(message)
  }

  function readBy(page: string | undefined): void {
    reader = page
    post(untaken)
  }

  function hear(message: FromPage): void {
    const { page } = message
    if (message.say === 'who-is-there') {
      // A shared or service worker reports to the foreground page, since a background page may be frozen or gone.
      if (message.isInFront && type !== 'worker') readBy(page)
      else post(reader && reader !== page ? [] : untaken)
    } else if (message.say === 'leaving') {
      if (page === reader && type !== 'worker') readBy(undefined)
    } else if (message.say === 'tapped') {
      if (page === reader) link.onTap?.(message.isOnCard)
    } else if (message.say === 'read-by-me') {
      if (message.worker === worker && !reader) readBy(page)
    } else if (message.say === 'taken' && message.worker === worker) {
      taken = Math.max(taken, message.upTo)
      untaken = untaken.filter(({ n }) => n > taken)
      adopt(message.settings)
    }
  }

  adopt(DEFAULT_SETTINGS)
  if (channel) channel.onmessage = ({ data }) => hear(data)
  post([])
  const link: PageLink = {
    settings,
    send(happening) {
      const entry: Entry = { ...happening, n: ++last, t: Date.now() }
      if (untaken.push(entry) > MAX_UNTAKEN) untaken.shift()
      post([entry])
    },
  }
  return link
}
