/**
 * The probe that the proxy puts into a worker's script.
 * It has no key and never calls the relay: a page delivers its events.
 */
import { intercept } from '../core/patch.ts'
import type { Insertion, WorkerType } from '../core/worker-wire.ts'
import { type BodyCopy, bodyFeed } from '../web/body-feed.ts'
import { consoleModule } from '../web/console.ts'
import { errorsModule } from '../web/errors.ts'
import { fetchModule } from '../web/fetch.ts'
import { readWhole } from '../web/read-whole.ts'
import { absoluteUrl, type Scope } from '../web/scope.ts'
import { socketsModule } from '../web/sockets.ts'
import { xhrModule } from '../web/xhr.ts'
import { traceCalls } from './calls.ts'
import { createWorkerKernel } from './kernel.ts'
import { openPageLink } from './page-link.ts'
import { isReplaced, letOwnRequestsPass } from './service-worker.ts'
import { createStackRepair } from './stacks.ts'

/** The proxy binds this name to the global object, whatever the app's script declares. */
declare const window: WorkerGlobalScope & { tapline?: object; __taplineInsertions?: Insertion[] }
declare const taplineInsertions: Insertion[]

function typeOf(global: object): WorkerType | undefined {
  if ('DedicatedWorkerGlobalScope' in global) return 'worker'
  if ('SharedWorkerGlobalScope' in global) return 'shared worker'
  return 'ServiceWorkerGlobalScope' in global ? 'service worker' : undefined
}

function start(global: typeof window, type: WorkerType): void {
  const url = global.location.href
  const service = type === 'service worker' ? (global as ServiceWorkerGlobalScope) : undefined
  const insertions = taplineInsertions.slice()
  Object.defineProperty(global, '__taplineInsertions', { value: insertions })
  if (service) letOwnRequestsPass(service)

  const link = openPageLink(type, url)
  const repairStack = createStackRepair(insertions, () => !!service && isReplaced(service))
  const { kernel, log } = createWorkerKernel(link, repairStack)
  global.tapline = { log }

  const scope: Scope = { global, baseUrl: () => url }
  const modules = [consoleModule(console), errorsModule(scope), fetchModule(scope), socketsModule(scope)]
  if (!service) modules.push(xhrModule(scope))
  function sendBody({ owner, body, recorded }: BodyCopy): void {
    if (body)
      link.send({ owner: typeof owner === 'string' ? owner : owner.recordedId?.() || 0, body, recorded })
  }
  // A replay runs no service worker.
  if (!service) bodyFeed.copies = { length: 0, push: (copy) => readWhole(kernel, copy, sendBody) }
  for (const module of modules) kernel.guard(module.start)(kernel)
  kernel.guard(traceCalls)(global, kernel, link)

  intercept(global, 'Worker', {
    construct(Native, args, Subclass) {
      const worker = Reflect.construct(Native, args, Subclass)
      link.send({ child: absoluteUrl(args[0], scope) })
      return worker
    },
  })
}

// The same file may also be loaded by a page, or by a worker whose probe is already running.
const type = typeOf(window)
if (window.__taplineInsertions) window.__taplineInsertions.push(...taplineInsertions)
else if (type) start(window, type)
