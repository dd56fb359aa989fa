/** Web Storage and cookies, as each page found them. */
import type { FoundItem } from '../../../../probes/core/replay/world.ts'
import type { StoredItem } from '../../../../probes/core/stored-wire.ts'
import * as is from '../../base/schema.ts'
import type { Line, LineOf } from '../../line.ts'
import { storedDataIn } from '../../stored.ts'
import { hasDeepRecord, type ReplaySource, type Restored } from '../base/source.ts'

export type StorageLine = LineOf<'storage'>

interface Snapshot {
  lines: StorageLine[]
  items: StoredItem[]
  isWhole: boolean
}

const isTextArea = is.oneOf(['localStorage', 'sessionStorage', 'cookie'])
const MASK = /\[masked \d+ #\w+\]|\[masked key\]/

export function holdsMask(text: string): boolean {
  return MASK.test(text)
}

/** The `replay` lines of that name from one page. */
export function notesOf({ lines }: ReplaySource, page: Line, name: string): Line[] {
  return lines
    .filter((line) => line.kind === 'replay' && line.name === name && line.stream === page.stream)
    .sort((a, b) => (a.deepN ?? 0) - (b.deepN ?? 0))
}

export function storageLines({ lines }: ReplaySource): StorageLine[] {
  return lines.filter((line) => line.kind === 'storage')
}

export function snapshotOf(source: ReplaySource, page: Line, of: 'text' | 'databases'): Snapshot {
  const lines = storageLines(source).filter(({ stream, data }) => stream === page.stream && data.of === of)
  const items = lines.flatMap((line) => storedDataIn(source.bodyOf(line)).items)
  const count = lines.reduce((sum, { data }) => sum + (data.count ?? 0), 0)
  return { lines, items, isWhole: lines.length >= (lines[0]?.data.parts ?? 1) && items.length >= count }
}

/**
 * Returns all of the first page's items. A later page gets only the changes that the app did not make, such as the
 * server's or those made during a pause. The replayed app makes its own writes, which a fix may have changed.
 */
export function foundItemsOf(source: ReplaySource, pages: Line[]): Restored<FoundItem[][]> {
  const caveats: string[] = []
  let known = new Map<string, FoundItem>()
  let knownFrom = 0
  const part = pages.map((page, index) => {
    const { items, isWhole } = snapshotOf(source, page, 'text')
    if (index === 0 && !isWhole && hasDeepRecord(source))
      caveats.push(
        'Not all of the first page’s Web Storage and cookies are on record. If they may matter, ask for another attempt.',
      )
    if (index > 0 && !isWhole) return []

    const found = new Map(items.flatMap(textItem).map((item) => [idOf(item), item]))
    const wasWritten = writesOf(source, pages.slice(knownFrom, index), page)
    const changed = [...found.values()]
      .map((item) => ({ ...item, was: known.get(idOf(item))?.value }))
      .filter(({ value, was }) => value !== was)
    const gone = [...known.values()]
      .filter((item) => !found.has(idOf(item)))
      .map(({ area, key, value }) => ({ area, key, was: value }))
    known = found
    knownFrom = index
    return [...changed, ...gone].filter((item) => !wasWritten(item))
  })
  return { part, caveats }
}

function idOf({ area, key }: { area?: string | undefined; key?: string | undefined }): string {
  return `${area} ${key}`
}

function textItem({ area, key, value }: StoredItem): FoundItem[] {
  if (!isTextArea(area) || !is.string(value)) return []
  return [{ area, key, value, isMasked: holdsMask(value) || undefined }]
}

/** Tells whether the app wrote an item between the load of the first of the `earlier` pages and that of `page`. */
function writesOf(source: ReplaySource, earlier: Line[], page: Line): (item: FoundItem) => boolean {
  const since = earlier[0]?.at ?? Infinity
  const writes = storageLines(source).filter(({ name, data, stream, at }) => {
    // A change that was found by comparing snapshots was a property assignment by the app. For a cookie, the server made it.
    if (name === 'read' || data.of || data.failed || (data.found && data.area === 'cookie')) return false
    return (
      earlier.some((one) => one.stream === stream) || (stream !== page.stream && at >= since && at <= page.at)
    )
  })
  const written = new Set(writes.map(({ name, data }) => (name === 'clear' ? data.area : idOf(data))))
  return (item) => written.has(item.area) || written.has(idOf(item))
}
