import type { DeepEvent } from '../kernel.ts'
import type { StoredChange } from '../stored-wire.ts'
import type { Json } from '../wire.ts'
import { type ItemContext, maskedItem, once, previewOf } from './items.ts'

/** One read or write, not yet masked. docs/phone.md describes the line that it becomes. */
export interface Access {
  name: 'read' | 'write' | 'remove' | 'clear'
  t: number
  item: StoredChange
  stack?: string | undefined
  /** Everything that a transaction changed in one store, where that is more than `item`. */
  changes?: StoredChange[]
  /** Two reads of one key count as the same if this is equal. The default is the value. */
  identity?: string
  details?: {
    /** The value was not written by this page. */
    old?: boolean | undefined
    /** The change was not observed directly, but found by comparing the stored data. */
    found?: boolean
    failed?: string | undefined
    records?: number | undefined
    attributes?: string
  }
}

interface Entry {
  access: Access
  count: number
  atLoad: boolean
  /** The same read has been recorded since the person last did anything. */
  again: boolean
}

/** Repeats of an access within this time are merged into one event. */
const FOLD_MS = 300
const EVENT_BYTES = 600
/** A value up to this size fits whole in a line's preview, even if masks make it longer. */
const WHOLE_IN_LINE = 100
const MAX_REMEMBERED_READS = 5000

/** Returns a function that adds an access to the deep record, merging repeats. `onAct` adds a listener for taps. */
export function createAccessLog(
  context: ItemContext,
  onAct: (listener: () => void) => void,
): (access: Access) => void {
  const { kernel } = context
  const open = new Map<string, Entry>()
  const repeats = new Map<string, Entry>()
  const lastRead = new Map<string, Access>()
  let atLoad = true

  function emit({ access, count, atLoad, again }: Entry): void {
    const { name, t, stack, item, changes = [item], details } = access
    const masked = once(() => maskedItem(context, item))
    const body = () =>
      changes.map((change) => (change === item ? masked() : maskedItem(context, change))) as Json
    function data(): Json {
      const { area, key, bytes, value } = masked()
      const flags = {
        count: count > 1 ? count : undefined,
        atLoad: atLoad || undefined,
        again: again || undefined,
      }
      return { area, key, bytes, value: previewOf(value), ...flags, ...details } as Json
    }
    // If the line holds the whole change, no body is needed.
    const isWhole = item.area !== 'indexedDB' && item.bytes <= WHOLE_IN_LINE
    const event: DeepEvent = {
      kind: 'storage',
      name,
      t,
      stack,
      // A read adds no bytes, because the snapshot or an earlier write already holds that text.
      bytes: changes.reduce((sum, { bytes }) => sum + (name === 'read' ? 0 : bytes) + 100, EVENT_BYTES),
      data,
      ...(name !== 'read' && !isWhole && !details?.failed && { body }),
    }
    context.whenMasked(changes, () => kernel.deep.add(event))
  }

  function emitAll(entries: Map<string, Entry>): void {
    entries.forEach(emit)
    entries.clear()
  }

  const emitOpen = kernel.guard(() => emitAll(open))

  /**
   * Forgets earlier reads. A read that follows a tap is informative, even if the page read the same value as it loaded.
   */
  function startAfresh(): void {
    emitAll(open)
    emitAll(repeats)
    lastRead.clear()
  }

  kernel.onFlush(startAfresh)
  onAct(() => {
    startAfresh()
    atLoad = false
  })

  return (access) => {
    const { name, item, details } = access
    const isRead = name === 'read'
    const id = `${isRead} ${item.area} ${item.key}`
    const isSame = (other: Access | undefined): boolean =>
      other?.name === name &&
      other.details?.failed === details?.failed &&
      (isRead ? identityOf(other) === identityOf(access) : !other.changes && !access.changes)
    const again = isRead && !open.has(id) && isSame(lastRead.get(id))
    const entries = again ? repeats : open
    const entry = entries.get(id)
    if (entry && isSame(entry.access)) {
      entry.count++
      // For repeated writes, keep the last value and the first stack.
      if (!isRead) entry.access = { ...access, stack: entry.access.stack }
      return
    }
    if (entry && !again) emitAll(open)
    else if (entry) emit(entry)
    if (!again && open.size === 0) kernel.clock.after(FOLD_MS, emitOpen)
    entries.set(id, { access, count: 1, atLoad, again })
    if (lastRead.size > MAX_REMEMBERED_READS) startAfresh()
    if (isRead) lastRead.set(id, access)
  }
}

function identityOf({ identity, item }: Access): unknown {
  return identity ?? item.value
}
