/** What a phone had stored during an attempt, from its snapshot and the changes since. */
import type {
  DatabaseSchema,
  StoredChange,
  StoredData,
  StoredItem,
  Unread,
} from '../../probes/core/stored-wire.ts'
import type { Json } from '../../probes/core/wire.ts'
import { clip, listed, words } from '../plain.ts'
import type { Attempt } from './attempt.ts'
import { fieldsOf } from './base/json.ts'
import * as is from './base/schema.ts'
import { isToolsKey, valueText } from './kinds/storage.ts'
import type { Line, LineOf } from './line.ts'

export interface AttemptItem extends StoredItem {
  /** The app read the item. */
  read?: boolean
  /** The final value, if the item changed. `value` is then the initial value, or null if the item was `added`. */
  became?: Json
  /** The size of `became`. An item that was `added` has only one size, which is `bytes`. */
  becameBytes?: number
  added?: boolean
  removed?: boolean
}

export interface AttemptStorage extends StoredData {
  items: AttemptItem[]
  device: string | undefined
}

type StorageLine = LineOf<'storage'>

interface SnapshotPart {
  line: StorageLine
  body: Json | undefined
}

/** Each snapshot's `of` field, and the area to name if that snapshot is missing. */
const PAGE_SNAPSHOTS = [
  ['text', 'Web Storage and cookies'],
  ['databases', 'indexedDB'],
] as const
const HOST_SNAPSHOTS = [['host', 'hostStorage']] as const

const isChange = is.object({ area: is.string, key: is.string, bytes: is.number })
const isUnread = is.object({ area: is.string, why: is.string })
const isDatabase = is.object({
  name: is.string,
  version: is.number,
  stores: is.array(is.object({ name: is.string, count: is.number })),
})

function listOf<Item>(value: unknown, check: is.Schema<unknown>): Item[] {
  return Array.isArray(value) ? (value.filter(check) as Item[]) : []
}

/** Parses stored data that a device sent, and drops anything malformed. */
export function storedDataIn(sent: unknown): StoredData {
  const { items, databases, unread } = fieldsOf(sent)
  return {
    items: listOf<StoredItem>(items, isChange).filter(({ value }) => value !== undefined),
    databases: listOf<DatabaseSchema>(databases, isDatabase),
    unread: listOf<Unread>(unread, isUnread),
  }
}

/** The storage lines of one phone, from the load of the page on which the attempt began. */
function linesOf(attempt: Attempt, deepLines: Line[], device = attempt.answer?.device): StorageLine[] {
  const all = deepLines.filter((line) => line.kind === 'storage')
  const phone = device ?? all[0]?.device
  const lines = all.filter((line) => line.device === phone)
  const began = attempt.beganAt ?? attempt.lookback?.since ?? Infinity
  const loads = lines.filter(({ data }) => data.of === 'text' || data.of === 'host')
  const first = loads.findLast(({ at }) => at <= began) ?? loads[0]
  return lines.filter(({ at, stream }) => !first || at >= first.at || stream === first.stream)
}

/** Returns undefined if no snapshot arrived. */
export function storageDuring(
  attempt: Attempt,
  deepLines: Line[],
  bodyOf: (line: Line) => Json | undefined,
  device?: string,
): AttemptStorage | undefined {
  const lines = linesOf(attempt, deepLines, device)
  const first = lines.find(({ data }) => data.of)
  if (!first) return undefined
  const found: AttemptStorage = { items: [], databases: [], unread: [], device: first.device }
  const items = new Map<string, AttemptItem>()
  const idOf = ({ area, key }: Pick<StoredItem, 'area' | 'key'>): string => `${area} ${key}`

  for (const [of, area] of first.data.of === 'host' ? HOST_SNAPSHOTS : PAGE_SNAPSHOTS) {
    const parts = lines
      .filter(({ data, stream }) => data.of === of && stream === first.stream)
      .map((line) => ({ line, body: bodyOf(line) }))
    for (const { line, body } of parts) {
      const part = storedDataIn(body)
      for (const item of part.items) items.set(idOf(item), item)
      found.databases.push(...part.databases)
      found.unread.push(...(line.data.unread ?? []))
    }
    if (!hasArrivedWhole(parts))
      found.unread.push({ area, why: 'some or all of its snapshot has not arrived' })
  }

  const cutAtFirst = new Set([...items.values()].filter(({ cut }) => cut))

  /** Replaces all that earlier changes said of an item in the snapshot, since only its first and last values are shown. */
  function setOutcome(item: AttemptItem, { removed, became, becameBytes, cut }: Partial<AttemptItem>): void {
    Object.assign(item, { removed, became, becameBytes, cut: cutAtFirst.has(item) || cut })
  }

  function remove(item: AttemptItem): void {
    if (item.added) items.delete(idOf(item))
    else setOutcome(item, { removed: true })
  }

  function apply(change: StoredChange, name: string): void {
    const { area, key, value, bytes, cut, range } = change
    const item = items.get(idOf(change))
    if (name === 'clear' && area !== 'indexedDB') {
      for (const other of items.values()) if (other.area === area) remove(other)
    } else if (change.all || range) {
      for (const other of items.values())
        if (other.area === area && other.key.startsWith(`${key}/`) && (!range || isInRange(other, range)))
          remove(other)
    } else if (value === undefined) item && remove(item)
    else if (!item) items.set(idOf(change), { ...change, value: null, added: true, became: value })
    else if (item.added) Object.assign(item, { became: value, bytes, cut })
    else if (JSON.stringify(value) === JSON.stringify(item.value)) setOutcome(item, {})
    else setOutcome(item, { became: value, becameBytes: bytes, cut })
  }

  /** The parts so far of each later snapshot, by its stream and its `of`. */
  const laterParts = new Map<string, SnapshotPart[]>()

  /** A later page's snapshot reveals changes that were not recorded, such as those made during a pause. */
  function applySnapshotPart(line: StorageLine): void {
    const body = bodyOf(line)
    for (const item of storedDataIn(body).items) apply(item, 'write')
    if (line.data.of === 'databases') return
    const key = `${line.stream} ${line.data.of}`
    const parts = [...(laterParts.get(key) ?? []), { line, body }]
    laterParts.set(key, parts)
    // Only this area is the same for every page. Session storage belongs to a tab, and a cookie to a path.
    const area = line.data.of === 'host' ? 'hostStorage' : 'localStorage'
    const isUnreadable = parts.some((part) => part.line.data.unread?.some((unread) => unread.area === area))
    if (isUnreadable || !hasArrivedWhole(parts)) return
    const present = new Set(parts.flatMap((part) => storedDataIn(part.body).items.map(idOf)))
    for (const item of items.values()) if (item.area === area && !present.has(idOf(item))) remove(item)
  }

  for (const line of lines) {
    const { area, key = '', value, bytes = 0, failed, of } = line.data
    if (of && line.stream !== first.stream) applySnapshotPart(line)
    if (!area || failed) continue
    const own = { area, key, bytes, ...(value !== undefined && { value }) }
    if (line.name === 'read') {
      const item = items.get(idOf(own))
      if (item && area !== 'cookie') item.read = true
    } else {
      for (const change of line.body ? listOf<StoredChange>(bodyOf(line), isChange) : [own])
        apply(change, line.name)
    }
  }
  return { ...found, items: [...items.values()] }
}

function hasArrivedWhole(parts: SnapshotPart[]): boolean {
  const expected = parts[0]?.line.data.parts ?? 1
  return parts.length >= expected && !parts.some(({ line, body }) => line.data.count && !body)
}

/** Only number and string keys are compared. A record with any other key is treated as outside the range. */
function isInRange({ record }: StoredItem, range: NonNullable<StoredChange['range']>): boolean {
  const key = record?.key
  if (typeof key !== 'number' && typeof key !== 'string') return false
  const isBefore = (low: unknown, high: unknown, isOpen: boolean): boolean =>
    typeof low === typeof high &&
    (isOpen ? (low as string) < (high as string) : (low as string) <= (high as string))
  const { lower, upper, lowerOpen, upperOpen } = range
  return (
    (lower === undefined || isBefore(lower, key, lowerOpen)) &&
    (upper === undefined || isBefore(key, upper, upperOpen))
  )
}

const NAMED_READS = 3

/** Describes stored data that may matter to an attempt but is not in its rows, and names the command that shows it. */
export function unshownReads(attempt: Attempt, deepLines: Line[], timeline: Line[]): string | undefined {
  const lines = linesOf(attempt, deepLines)
  const read = oldReadsOutside(
    lines.filter((line) => (line.attempt ?? attempt.id) === attempt.id),
    timeline,
  )
  const met = new Set(lines.flatMap(({ name, data }) => (name === 'read' ? (data.key ?? []) : [])))
  const keys = new Set(lines.flatMap(({ data }) => data.keys ?? []))
  const others = [...keys].filter((key) => !met.has(key) && !isToolsKey(key)).map((key) => clip(key, 30))
  if (read.length + others.length === 0) return undefined
  return words(
    read.length > 0 && `The page read data stored earlier: ${listed(read, NAMED_READS)}.`,
    others.length > 0 && `Stored, with no read seen: ${listed(others, NAMED_READS)}.`,
    `See tapline storage --attempt ${attempt.id}.`,
  )
}

/**
 * Reads of old data that the timeline does not show: reads from before the attempt, and cookie reads, which get no row.
 */
function oldReadsOutside(lines: StorageLine[], timeline: Line[]): string[] {
  const inTimeline = new Set(timeline.map(({ seq }) => seq))
  const idOf = ({ data }: StorageLine): string => `${data.area} ${data.key}`
  const isCookie = ({ data }: StorageLine): boolean => data.area === 'cookie'
  const reads = lines.filter(({ data }) => data.old && !isToolsKey(data.key))
  const shown = new Set(reads.filter((line) => inTimeline.has(line.seq) && !isCookie(line)).map(idOf))
  const unshown = new Map(reads.filter((line) => !shown.has(idOf(line))).map((line) => [idOf(line), line]))
  return [...unshown.values()]
    .sort((a, b) => Number(isCookie(a)) - Number(isCookie(b)))
    .map(
      ({ data: { area = '', key = '', value } }) =>
        `${clip(area, 14)} ${clip(key, 30)} ${valueText(value, 60)}`,
    )
}
