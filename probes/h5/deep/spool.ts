import type { Spool } from '../../core/deep/saved-pages.ts'
import type { DeepEntry } from '../../core/deep-buffer.ts'

const DATABASE = 'tapline'
const STORE = 'deep'

/** Keeps the deep record in Tapline's own IndexedDB database, which is created on first use. */
export function createSpool(): Spool {
  let opening: Promise<IDBDatabase> | undefined
  let database: IDBDatabase | undefined

  function open(): Promise<IDBDatabase> {
    opening ||= new Promise((resolve, reject) => {
      const request = indexedDB.open(DATABASE, 1)
      request.onupgradeneeded = () => request.result.createObjectStore(STORE)
      request.onerror = () => reject(request.error)
      request.onsuccess = () => {
        database = request.result
        // Close on request, so that an app that deletes every database at sign-out is not blocked.
        database.onversionchange = database.onclose = close
        resolve(database)
      }
    })
    return opening
  }

  function close(): void {
    database?.close()
    database = opening = undefined
  }

  /** If the database is open, the transaction starts synchronously, because a closing page runs no further callbacks. */
  function transact<Value>(work: (store: IDBObjectStore) => IDBRequest<Value> | undefined): Promise<Value> {
    const begin = (opened: IDBDatabase): Promise<Value> =>
      new Promise((resolve, reject) => {
        const transaction = opened.transaction(STORE, 'readwrite')
        const request = work(transaction.objectStore(STORE))
        transaction.oncomplete = () => resolve(request?.result as Value)
        transaction.onabort = () => reject(transaction.error)
        transaction.commit?.()
      })
    return database ? begin(database) : open().then(begin)
  }

  const range = (stream: string, first: number, last: number): IDBKeyRange =>
    IDBKeyRange.bound([stream, first], [stream, last])

  return {
    add: (stream, entries) =>
      transact((store) => {
        for (const entry of entries) store.put(entry, [stream, entry.n])
        return undefined
      }),
    read: (stream) => transact<DeepEntry[]>((store) => store.getAll(range(stream, 0, Infinity))),
    remove: (stream, first, last) => transact((store) => store.delete(range(stream, first, last))),
  }
}
