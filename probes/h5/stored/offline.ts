import type { StoredData, StoredItem } from '../../core/stored-wire.ts'
import type { Json } from '../../core/wire.ts'
import { reasonOf } from './databases.ts'

/** Lists the URLs in each cache, and the service workers. An insecure page has neither. It never rejects. */
export async function readOfflineParts(): Promise<StoredData> {
  const found: StoredData = { items: [], databases: [], unread: [] }
  const item = (area: string, key: string, value: Json): StoredItem => ({
    area,
    key,
    bytes: JSON.stringify(value).length,
    value,
  })

  async function add(area: string, read: () => Promise<void>): Promise<void> {
    try {
      await read()
    } catch (error) {
      found.unread.push({ area, why: reasonOf(error) })
    }
  }

  await add('cache', async () => {
    for (const name of window.caches ? await caches.keys() : []) {
      // Opening a cache that has just been deleted would create it again.
      if (!(await caches.has(name))) continue
      const requests = await (await caches.open(name)).keys()
      const addresses = requests.map(({ url }) => url.replace(`${location.origin}/`, '/'))
      found.items.push(item('cache', name, addresses))
    }
  })
  await add('serviceWorker', async () => {
    for (const registration of (await navigator.serviceWorker?.getRegistrations()) || []) {
      const workers: Record<string, Json> = {}
      for (const state of ['active', 'waiting', 'installing'] as const) {
        const worker = registration[state]
        if (worker) workers[state] = worker.scriptURL.replace(location.origin, '')
      }
      workers.controlsPage =
        !!registration.active && registration.active === navigator.serviceWorker.controller
      found.items.push(item('serviceWorker', registration.scope.replace(location.origin, ''), workers))
    }
  })
  return found
}
