/** Fills IndexedDB, from an empty page of the app's origin. Data from `--storage-state` may already be there. */
import type { Database, Store } from '../../core/replay/world.ts'
import { decode } from '../world/decode.ts'

declare const given: Database[]

function createStores(connection: IDBDatabase, stores: Store[]): void {
  for (const { name, keyPath, autoIncrement, indexes } of stores) {
    if (connection.objectStoreNames.contains(name)) continue
    const store = connection.createObjectStore(name, { keyPath, autoIncrement })
    for (const index of indexes) store.createIndex(index.name, index.keyPath ?? '', index)
  }
}

function open({ name, version, stores }: Database): Promise<IDBDatabase> {
  return new Promise((resolve, reject) => {
    const request = indexedDB.open(name, version)
    request.onupgradeneeded = () => createStores(request.result, stores)
    request.onsuccess = () => resolve(request.result)
    request.onerror = () => reject(request.error)
  })
}

async function fill(connection: IDBDatabase, { name, records }: Store): Promise<void> {
  const transaction = connection.transaction(name, 'readwrite')
  const store = transaction.objectStore(name)
  for (const { key, value, isMasked } of records) {
    try {
      const outOfLineKey = store.keyPath === null ? (decode(key) as IDBValidKey) : undefined
      // A masked record uses `add`, which keeps an existing record. One refused record must not abort the transaction.
      store[isMasked ? 'add' : 'put'](decode(value), outOfLineKey).onerror = (event) => event.preventDefault()
    } catch {
      // The record has no valid key.
    }
  }
  await new Promise((resolve) => {
    transaction.oncomplete = resolve
    transaction.onabort = resolve
  })
}

async function restore(database: Database): Promise<void> {
  const connection = await open(database)
  await Promise.allSettled(database.stores.map((store) => fill(connection, store)))
  connection.close()
}

Object.assign(window, { databasesRestored: Promise.allSettled(given.map(restore)).then(() => undefined) })
