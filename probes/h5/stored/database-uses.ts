import { isOfType } from '../../core/arguments.ts'
import type { Access } from '../../core/stored/log.ts'
import { type StoredChange, textOfValue } from '../../core/stored-wire.ts'
import type { StoredContext } from './context.ts'
import { isOurs, reasonOf, recordItem } from './databases.ts'
import { encode } from './encode.ts'
import type { Use } from './watch.ts'

/** A read keeps only this much, because the snapshot and the writes already hold the whole value. */
const READ_BYTES = 2000
const NAMES: Record<string, Access['name']> = { delete: 'remove', clear: 'clear' }

interface Batch {
  use: Use
  changes: StoredChange[]
}

/** Returns a function that records an IndexedDB call, once the call has returned or thrown. */
export function followDatabaseUses(
  { kernel, mask }: StoredContext,
  log: (access: Access) => void,
): (use: Use) => void {
  const written = new Set<string>()
  /** The changes of each open transaction, by store. They are recorded only when the transaction ends. */
  const transactions = new WeakMap<IDBTransaction, Map<string, Batch>>()

  function whenDone(request: IDBRequest, done: () => void): void {
    const settle = kernel.guard(done)
    if (request.readyState === 'done') settle()
    else for (const type of ['success', 'error']) request.addEventListener(type, settle, { once: true })
  }

  function takeRead({ method, receiver, args, result, t, stack }: Use, store: IDBObjectStore): void {
    const request = result as IDBRequest
    const database = store.transaction.db.name
    const path = `${database}/${store.name}`
    whenDone(request, () => {
      if (request.error) return
      const found = method === 'openCursor' ? request.result?.value : request.result
      const isByKey = method === 'get' && receiver === store && !isOfType(args[0], 'IDBKeyRange')
      const { key } = isByKey ? recordItem(database, store.name, encode(args[0]).value) : { key: path }
      const records = method === 'getAll' ? (found.length as number) : undefined
      const read = found === undefined ? undefined : encode(found, READ_BYTES)
      const old = (!!read && records !== 0 && !written.has(key)) || undefined
      const item = { area: 'indexedDB', key, bytes: 0, ...read }
      const identity = `${records} ${read && textOfValue(read.value)}`
      log({ name: 'read', t, stack, item, identity, details: { old, records } })
    })
  }

  /** An added record may get its key only when its request is done, so the change is completed then. */
  function changeOf({ method, receiver, args, result }: Use, store: IDBObjectStore): StoredChange {
    const database = store.transaction.db.name
    const ofStore = { area: 'indexedDB', key: `${database}/${store.name}`, bytes: 0 }
    const ofKey = (key: unknown) => recordItem(database, store.name, encode(key).value)
    if (method === 'clear') return { ...ofStore, all: true }
    if (method === 'delete') {
      const key = receiver === store ? args[0] : receiver.primaryKey
      if (!isOfType(key, 'IDBKeyRange')) return { ...ofKey(key), bytes: 0 }
      const { lower, upper, lowerOpen, upperOpen } = key as IDBKeyRange
      const bound = (value: unknown) => (value === undefined ? value : mask.value('', encode(value).value))
      return {
        ...ofStore,
        range: { lower: bound(lower), upper: bound(upper), lowerOpen, upperOpen },
      } as StoredChange
    }
    const change = { ...ofStore, ...encode(args[0]) }
    const request = result as IDBRequest
    whenDone(request, () => request.error || Object.assign(change, ofKey(request.result)))
    return change
  }

  function logBatch({ use: { method, t, stack }, changes }: Batch, failed?: string): void {
    const [item] = changes as [StoredChange]
    for (const { key, value } of failed ? [] : changes) {
      written.add(key)
      if (value !== undefined) mask.noteTyped(key, value)
    }
    const records = changes.length > 1 ? changes.length : undefined
    log({ name: NAMES[method] || 'write', t, stack, item, changes, details: { failed, records } })
  }

  function takeWrite(use: Use, store: IDBObjectStore): void {
    const { transaction } = store
    const path = `${transaction.db.name}/${store.name}`
    if (!('result' in use)) {
      const failed = 'it threw, as when a value cannot be cloned or has no key'
      logBatch({ use, changes: [{ area: 'indexedDB', key: path, bytes: 0 }] }, failed)
      return
    }
    written.add(path)
    const change = changeOf(use, store)
    if (hasEnded(store)) {
      const error = transaction.error || (use.result as IDBRequest).error
      logBatch({ use, changes: [change] }, error ? reasonOf(error) : undefined)
      return
    }
    const batches = transactions.get(transaction) || follow(transaction)
    const batch = batches.get(path) || { use, changes: [] }
    batches.set(path, batch)
    batch.changes.push(change)
  }

  function follow(transaction: IDBTransaction): Map<string, Batch> {
    const batches = new Map<string, Batch>()
    transactions.set(transaction, batches)
    const end = kernel.guard(({ type }: Event) => {
      const reason = transaction.error ? reasonOf(transaction.error) : 'its transaction was aborted'
      batches.forEach((batch) => {
        // An app may handle the failure of one request and commit the rest, so leave out the failed writes.
        const changes = batch.changes.filter(({ value, record }) => value === undefined || record)
        if (type === 'abort') logBatch(batch, reason)
        else if (changes.length > 0) logBatch({ ...batch, changes })
        else logBatch(batch, 'its request failed')
      })
    })
    for (const type of ['complete', 'abort']) transaction.addEventListener(type, end)
    return batches
  }

  return (use) => {
    const store = storeOf(use.receiver)
    if (!store || isOurs(store.transaction.db)) return
    if (!/^(get|openCursor)/.test(use.method)) takeWrite(use, store)
    else if ('result' in use) takeRead(use, store)
  }
}

/** Returns the object store of a store, an index or a cursor. */
export function storeOf(receiver: unknown): IDBObjectStore | undefined {
  if (isOfType(receiver, 'IDBObjectStore')) return receiver as IDBObjectStore
  if (isOfType(receiver, 'IDBIndex')) return (receiver as IDBIndex).objectStore
  return isOfType(receiver, 'IDBCursorWithValue') ? storeOf((receiver as IDBCursor).source) : undefined
}

/** A transaction can have ended only if the access was buffered before the deferred script loaded. */
function hasEnded(store: IDBObjectStore): boolean {
  try {
    return !store.transaction.objectStore(store.name)
  } catch {
    return true
  }
}
