/** Reads IndexedDB without creating, upgrading or blocking a database. */
import type { Clock } from '../../core/clock.ts'
import type { DatabaseSchema, StoredData, StoredItem, StoreSchema } from '../../core/stored-wire.ts'
import { textOfValue } from '../../core/stored-wire.ts'
import type { Json } from '../../core/wire.ts'
import { encode } from './encode.ts'

const OWN_DATABASE = 'tapline'
const ROOM_BYTES = 8 * 1024 * 1024
/** The app's writes wait for each of our transactions, so each reads only this many records. */
const RECORDS_AT_ONCE = 200
const OPEN_MS = 3000
const TRIES = 3
const GONE = 'gone'

const ownConnections = new WeakSet<IDBDatabase>()

export function isOurs(connection: IDBDatabase): boolean {
  return connection.name === OWN_DATABASE || ownConnections.has(connection)
}

export function recordItem(
  database: string,
  store: string,
  key: Json,
): Pick<StoredItem, 'area' | 'key' | 'record'> {
  return {
    area: 'indexedDB',
    key: `${database}/${store}/${textOfValue(key)}`,
    record: { database, store, key },
  }
}

export function reasonOf(error: unknown): string {
  const { name, message } = Object(error) as Partial<Error>
  return name === 'Error' ? `${message}` : `${name}: ${message}`
}

/**
 * Reads the databases, and never rejects. The items are not masked yet.
 * `wanted` is the key of a database, a store or a record.
 */
export async function readDatabases(clock: Clock, wanted = ''): Promise<StoredData> {
  const found: StoredData = { items: [], databases: [], unread: [] }
  const tell = (why: string): void => void found.unread.push({ area: 'indexedDB', why })
  const mayHoldWanted = (path: string): boolean => !wanted || `${wanted}/`.startsWith(`${path}/`)
  let room = ROOM_BYTES

  async function readDatabase(name: string): Promise<void> {
    const connection = await open(name, clock)
    const schema: DatabaseSchema = { name, version: connection.version, stores: [] }
    const items: StoredItem[] = []
    let transaction: IDBTransaction | undefined
    let left = room
    connection.onversionchange = () => {
      connection.close()
      try {
        transaction?.abort()
      } catch {
        // The transaction has already ended.
      }
    }
    const begin = (store: string): IDBObjectStore => {
      transaction = connection.transaction(store)
      return transaction.objectStore(store)
    }

    try {
      for (const store of Array.from(connection.objectStoreNames)) {
        const described = await describeStore(begin(store))
        schema.stores.push(described)
        if (!mayHoldWanted(`${name}/${store}`)) continue
        let range: IDBKeyRange | undefined
        let count = 0
        let isWhole = described.count === 0
        while (!isWhole && left > 0) {
          const [keys, values] = await readBatch(begin(store), range)
          keys.forEach((key, index) => {
            const place = recordItem(name, store, encode(key).value)
            if (wanted && !`${place.key}/`.startsWith(`${wanted}/`)) return
            if (left <= 0) return
            const encoded = encode(values[index])
            left -= encoded.bytes + place.key.length
            items.push({ ...place, ...encoded })
            count++
          })
          isWhole = keys.length < RECORDS_AT_ONCE && (left > 0 || count >= described.count)
          if (keys.length > 0) range = IDBKeyRange.lowerBound(keys[keys.length - 1], true)
        }
        if (!isWhole)
          tell(`${name}/${store}: read ${count} of ${described.count} records, up to the limit of 8 MiB`)
      }
    } finally {
      connection.close()
    }
    room = left
    found.databases.push(schema)
    found.items = found.items.concat(items)
  }

  async function tryDatabase(name: string, tries: number): Promise<void> {
    try {
      await readDatabase(name)
    } catch (error) {
      // The read was aborted to let the app upgrade the database, so try again.
      if (tries > 1 && /Abort|InvalidState/.test((error as Error)?.name)) await tryDatabase(name, tries - 1)
      else if (error !== GONE) tell(`${name}: ${reasonOf(error)}`)
    }
  }

  try {
    if (!indexedDB.databases) throw new Error('this browser cannot list its databases')
    for (const { name = '' } of await indexedDB.databases())
      if (name !== OWN_DATABASE && mayHoldWanted(name)) await tryDatabase(name, TRIES)
  } catch (error) {
    tell(reasonOf(error))
  }
  return found
}

function open(name: string, clock: Clock): Promise<IDBDatabase> {
  return new Promise((resolve, reject) => {
    const request = indexedDB.open(name)
    const cancel = clock.after(OPEN_MS, () => {
      request.onsuccess = () => request.result.close()
      reject(new Error('it did not open, as when another tab blocks its upgrade'))
    })
    // The database was deleted after it was listed. Abort, so that opening it does not create it again.
    request.onupgradeneeded = () => {
      reject(GONE)
      request.transaction?.abort()
    }
    request.onerror = (event) => {
      event.preventDefault()
      reject(request.error)
    }
    request.onsuccess = () => {
      cancel()
      ownConnections.add(request.result)
      resolve(request.result)
    }
  })
}

function resultOf<Result>(request: IDBRequest<Result>): Promise<Result> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result)
    request.onerror = (event) => {
      // Without this, Firefox reports the error to the app's `window.onerror`.
      event.preventDefault()
      reject(request.error)
    }
  })
}

function readBatch(store: IDBObjectStore, range?: IDBKeyRange): Promise<[IDBValidKey[], unknown[]]> {
  return Promise.all([
    resultOf(store.getAllKeys(range, RECORDS_AT_ONCE)),
    resultOf(store.getAll(range, RECORDS_AT_ONCE)),
  ])
}

async function describeStore(store: IDBObjectStore): Promise<StoreSchema> {
  const indexes = Array.from(store.indexNames, (name) => {
    const { keyPath, unique, multiEntry } = store.index(name)
    return { name, keyPath, unique, multiEntry }
  })
  const { name, keyPath, autoIncrement } = store
  return { name, keyPath, autoIncrement, indexes, count: await resultOf(store.count()) }
}
