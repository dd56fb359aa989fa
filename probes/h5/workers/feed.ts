import type { Kernel } from '../../core/kernel.ts'
import { intercept } from '../../core/patch.ts'
import { WORKER_CHANNEL, WORKER_COOKIE } from '../../core/worker-wire.ts'
import type { BodyCopy } from '../../web/body-feed.ts'
import { passedOn } from '../../web/errors.ts'

/** A worker that the page has started, an `error` event on one, or a message on the workers' channel. */
export type Sighting = [worker: Worker | SharedWorker, url: string] | Event

/** Buffers sightings of workers until the deferred script replaces `sightings` with its own handler. */
export interface WorkerFeed {
  sightings: { push(sighting: Sighting): unknown }
  channel?: BroadcastChannel | undefined
  /** Takes a batch of a worker's call trace. Set only in a page whose scripts are traced. */
  addCalls?(calls: object, worker: string, label: string): void
  /** Takes a whole body that a worker received. Set only in a phone's page. */
  addBody?(copy: BodyCopy): void
}

/** The part of the worker recorder that must run before the app can start a worker. */
export function watchWorkers(kernel: Kernel, isProxied: boolean): WorkerFeed {
  const feed: WorkerFeed = { sightings: [] as Sighting[] }
  const see = (event: Event): unknown => feed.sightings.push(event)
  const mark = kernel.guard((address: string) => {
    const { href, pathname } = new URL(address, document.baseURI)
    if (isProxied && href.startsWith(`${location.origin}/`)) {
      // biome-ignore lint/suspicious/noDocumentCookie: the request goes out before an asynchronous write would end
      document.cookie = `${WORKER_COOKIE}=1;Max-Age=9;Path=${pathname}`
      if (!feed.channel && window.BroadcastChannel) {
        feed.channel = new BroadcastChannel(WORKER_CHANNEL)
        feed.channel.onmessage = see
      }
    }
    return href
  })

  for (const name of ['Worker', 'SharedWorker']) {
    intercept(window, name, {
      construct(Native, args, Subclass) {
        const url = mark(args[0]) || ''
        const worker: Worker = Reflect.construct(Native, args, Subclass)
        worker.addEventListener('error', (event) => {
          passedOn.message = event.message
          see(event)
        })
        feed.sightings.push([worker, url])
        return worker
      },
    })
  }
  return feed
}
