import type { DeepEvent } from '../kernel.ts'
import type { StoredData, StoredItem } from '../stored-wire.ts'
import type { Json } from '../wire.ts'
import { type ItemContext, maskedItem, maskedKey } from './items.ts'

/** This much can be masked at once without blocking the page noticeably. */
const PART_BYTES = 200000
const ITEM_BYTES = 100
const NAMED_KEYS = 8

/** Splits items into parts. There is always at least one part, and a large item gets a part of its own. */
export function inParts(items: StoredItem[]): { items: StoredItem[]; bytes: number }[] {
  let part = { items: [] as StoredItem[], bytes: 0 }
  const parts = [part]
  for (const item of items) {
    const bytes = item.bytes + ITEM_BYTES
    if (part.bytes > 0 && part.bytes + bytes > PART_BYTES) {
      part = { items: [], bytes: 0 }
      parts.push(part)
    }
    part.items.push(item)
    part.bytes += bytes
  }
  return parts
}

/**
 * An app may read these keys as properties, which the probe cannot see. The line lists them, so that a
 * summary can name them without opening the snapshot.
 */
function keysIn(context: ItemContext, items: StoredItem[]): string[] {
  const named = items.filter(({ area }) => area.endsWith('Storage')).slice(0, NAMED_KEYS)
  return named.map(({ key }) => maskedKey(context, key))
}

/**
 * `of` is `text` for the areas that are read before the app runs, and `databases` for the asynchronous ones.
 * A mini program has only `host`.
 */
export function addSnapshot(
  context: ItemContext,
  of: 'text' | 'databases' | 'host',
  data: StoredData,
  t: number,
): void {
  const { databases, unread } = data
  inParts(data.items).forEach(({ items, bytes }, index, parts) => {
    const isFirst = index === 0
    const body = (): Json => ({
      items: items.map((item) => maskedItem(context, item)),
      databases: isFirst ? databases : [],
    })
    const line = {
      of,
      part: index + 1,
      parts: parts.length,
      count: items.length,
      unread: isFirst ? unread : [],
    }
    const event: DeepEvent = {
      kind: 'storage',
      name: 'snapshot',
      t,
      bytes: bytes + ITEM_BYTES,
      isBase: true,
      data: () => ({ ...line, keys: keysIn(context, items) }),
      ...(items.length + databases.length > 0 && { body }),
    }
    context.whenMasked(items, () => context.kernel.deep.add(event))
  })
}
