/**
 * Restores IndexedDB as it was before the first page ran.
 * The snapshot is taken later, so that page's writes are undone.
 */
import type { Database, Store, StoredRecord } from '../../../../probes/core/replay/world.ts'
import { type StoredChange, textOfValue } from '../../../../probes/core/stored-wire.ts'
import type { Json } from '../../../../probes/core/wire.ts'
import { clip, listed } from '../../../plain.ts'
import { fieldsOf } from '../../base/json.ts'
import * as is from '../../base/schema.ts'
import type { Line } from '../../line.ts'
import { hasDeepRecord, type ReplaySource, type Restored } from '../base/source.ts'
import { holdsMask, notesOf, type StorageLine, snapshotOf, storageLines } from './storage.ts'

/** A snapshot is timestamped when it begins, and may include writes from up to this much later. */
const READING_MS = 3000
/** The types of value that the record does not hold whole. */
const INCOMPLETE = /"\$type":"(?:Blob|File|Circular|TooDeep|CryptoKey|FileSystem\w+)"/

const keyPath = is.either(is.string, is.array(is.string), is.nothing)
const index = is.object({ name: is.string, keyPath, unique: is.boolean, multiEntry: is.boolean })
const store = is.object({ name: is.string, keyPath, autoIncrement: is.boolean, indexes: is.array(index) })
const isSchema = is.object({ name: is.string, version: is.number, stores: is.array(store) })
const isChange = is.object({ area: is.string, key: is.string })

interface Write {
  change: StoredChange
  at: number
}

/** The first page's reads and writes from before the snapshot was complete. */
interface EarlyUses {
  reads: StorageLine[]
  writes: Write[]
}

export function databasesOf(source: ReplaySource, page: Line | undefined): Restored<Database[]> {
  if (!page || !hasDeepRecord(source)) return { part: [], caveats: [] }
  const { lines, items, isWhole } = snapshotOf(source, page, 'databases')
  const until = (lines[0]?.at ?? page.at) + READING_MS
  const uses = earlyUses(source, page, until)
  const upgrades = notesOf(source, page, 'upgrade').filter(({ at }) => at <= until)
  const schemas = lines.flatMap((line) => fieldsOf(source.bodyOf(line)).databases ?? []).filter(isSchema)
  const changedEarly: string[] = []

  const part = schemas.flatMap(({ name, version, stores }): Database[] => {
    const [, versionBefore = version] =
      upgrades.map(({ data }) => (Array.isArray(data) ? data : [])).find(([upgraded]) => upgraded === name) ??
      []
    if (versionBefore === 0) return []
    // The database's upgrade will not run again in the replay, so keep what the upgrade wrote.
    const wasUpgraded = versionBefore !== version
    if (wasUpgraded) changedEarly.push(name)
    const restored = stores.map(({ name: storeName, keyPath, autoIncrement, indexes }): Store => {
      const path = `${name}/${storeName}`
      const records = new Map<string, StoredRecord>()
      for (const { key, value, record } of items)
        if (record?.database === name && record.store === storeName)
          records.set(key, { key: record.key, value })
      if (!wasUpgraded && !undoWrites(records, path, keyPath, uses)) changedEarly.push(path)
      return {
        name: storeName,
        keyPath,
        autoIncrement,
        indexes,
        records: [...records.values()].map(withMaskNoted),
      }
    })
    return [{ name, version, stores: restored }]
  })

  const isUnread = lines.some(({ data }) => data.unread?.some(({ area }) => area === 'indexedDB'))
  const isUsed = lines.length > 0 || storageLines(source).some(({ data }) => data.area === 'indexedDB')
  const incomplete = part
    .filter((database) => INCOMPLETE.test(JSON.stringify(database)))
    .map(({ name }) => name)
  const named = (paths: string[]): string =>
    listed(
      paths.map((path) => clip(path, 30)),
      2,
    )
  const caveats = [
    isUsed &&
      (isUnread || !isWhole) &&
      `Not all of IndexedDB is on record. See tapline storage --attempt ${source.attempt.id}.`,
    changedEarly.length > 0 &&
      `The app changed indexedDB ${named(changedEarly)} before its snapshot, so the replay starts from the changed data. Give the earlier data with --storage-state.`,
    incomplete.length > 0 &&
      `indexedDB ${named(incomplete)} holds a file, key or cycle whose contents are not on record. If they may matter, check on the phone.`,
  ]
  return { part, caveats: caveats.filter((sentence) => typeof sentence === 'string') }
}

function withMaskNoted(record: StoredRecord): StoredRecord {
  return holdsMask(JSON.stringify(record)) ? { ...record, isMasked: true } : record
}

function earlyUses(source: ReplaySource, page: Line, until: number): EarlyUses {
  const lines = storageLines(source).filter(
    ({ stream, at, data }) =>
      stream === page.stream && at <= until && data.area === 'indexedDB' && !data.failed,
  )
  const writes = lines.flatMap((line) => {
    const body = line.name === 'read' ? undefined : source.bodyOf(line)
    const changes = Array.isArray(body) ? (body.filter(isChange) as unknown as StoredChange[]) : []
    return changes.map((change) => ({ change, at: line.at }))
  })
  return { reads: lines.filter(({ name }) => name === 'read'), writes }
}

/** Undoes the page's writes in one store's `records`, in place. Returns whether every write could be undone. */
function undoWrites(
  records: Map<string, StoredRecord>,
  path: string,
  keyPath: Store['keyPath'],
  uses: EarlyUses,
): boolean {
  const writes = uses.writes.filter(({ change: { key } }) => key === path || key.startsWith(`${path}/`))
  const firstAt = writes[0]?.at ?? Infinity
  const listing = uses.reads.find(
    ({ at, data }) => data.key === path && data.records !== undefined && at <= firstAt,
  )
  const listedRecords = listing && recordsIn(listing, path, keyPath)
  const countAtSnapshot = records.size
  const wasListedWhole = (listing?.data.records ?? -1) >= countAtSnapshot
  const undone = new Set<string>()
  let isExact = true

  for (const { change, at } of writes) {
    const { key, record } = change
    const now = records.get(key)?.value
    if (!record || undone.has(key) || JSON.stringify(now) !== JSON.stringify(change.value)) continue
    undone.add(key)
    const read = uses.reads.find((line) => line.data.key === key && line.at <= at)
    const wasAbsent = read ? !read.data.old : listing?.data.records === 0
    const earlier = read?.data.old ? wholeValueIn(read) : listedRecords?.get(key)?.value
    if (earlier !== undefined) records.set(key, { key: record.key, value: earlier })
    // With no sign that the record existed before, treat it as new. The app will write it again, and an `add`
    // would fail if it were still there.
    else if (wasAbsent || listedRecords || !(read || wasListedWhole)) records.delete(key)
    else isExact = false
  }
  // Restore the records that were cleared, or deleted as part of a range.
  for (const [key, record] of listedRecords ?? []) if (!records.has(key)) records.set(key, record)
  return isExact && records.size >= (listing?.data.records ?? 0)
}

/** A read's line holds only the start of a long value. */
function wholeValueIn({ data: { value } }: StorageLine): Json | undefined {
  return is.string(value) && value.endsWith('…') ? undefined : value
}

/** The records that a `getAll` returned. Undefined unless the line holds them all, and each record contains its key. */
function recordsIn(
  read: StorageLine,
  path: string,
  keyPath: Store['keyPath'],
): Map<string, StoredRecord> | undefined {
  const values = wholeValueIn(read)
  if (!Array.isArray(values) || values.length !== read.data.records || !is.string(keyPath)) return undefined
  const records = new Map<string, StoredRecord>()
  for (const value of values) {
    const key = fieldsOf(value)[keyPath]
    if (key === undefined) return undefined
    records.set(`${path}/${textOfValue(key)}`, { key, value })
  }
  return records
}
