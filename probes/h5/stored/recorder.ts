import { callSite } from '../../core/call-site.ts'
import type { ProbeModule } from '../../core/kernel.ts'
import type { Probe } from '../../core/probe.ts'
import { createAccessLog } from '../../core/stored/log.ts'
import { ANY_KEY } from '../../core/stored/masking.ts'
import { addSnapshot } from '../../core/stored/snapshot.ts'
import type { StoredData } from '../../core/stored-wire.ts'
import { listen } from '../dom/rewrites.ts'
import type { StoredContext } from './context.ts'
import { followDatabaseUses, storeOf } from './database-uses.ts'
import { readDatabases } from './databases.ts'
import { encode } from './encode.ts'
import { readOfflineParts } from './offline.ts'
import { dataOfText, textItemsOf } from './text-areas.ts'
import { followTextUses } from './text-uses.ts'
import { MAX_EARLY_USES, type StoredWatch, type Use } from './watch.ts'

const COMPARE_EVERY_MS = 2000
/** A stack trace is most of the cost of recording an access, so repeats and long loops get none. */
const STACKS_IN_A_ROW = 50

export function joined(...parts: StoredData[]): StoredData {
  const all = <Item>(of: (part: StoredData) => Item[]): Item[] => ([] as Item[]).concat(...parts.map(of))
  return {
    items: all((part) => part.items),
    databases: all((part) => part.databases),
    unread: all((part) => part.unread),
  }
}

/**
 * Adds the uses that `watch` has buffered to the deep record, and records later uses. A frame takes no
 * snapshot, since its page takes one.
 */
export function storedDataModule(
  context: StoredContext,
  watch: StoredWatch,
  { outbox }: Pick<Probe, 'outbox'>,
  isFrame: boolean,
): ProbeModule {
  const { kernel } = context

  async function addDatabases(): Promise<void> {
    const t = kernel.clock.now()
    const data = joined(await readDatabases(kernel.clock), await readOfflineParts())
    kernel.guard(addSnapshot)(context, 'databases', data, t)
    // The detailed reasons name databases, so they go only into the deep record.
    const why = 'not all of it could be read'
    for (const subject of new Set(data.unread.map(({ area }) => area)))
      kernel.record('blind', 'storage', { subject, why })
  }

  function start(): void {
    const atStart = textItemsOf(watch.snapshot || watch.readAreas())
    if (watch.snapshot && !isFrame && kernel.deep.isRecording()) {
      addSnapshot(context, 'text', dataOfText(atStart), outbox.own.startedAt)
      void addDatabases()
    }
    // Registered before the log's flush listener, so that changes found here are included in the same flush.
    kernel.onFlush(compare)
    const log = createAccessLog(context, (listener) =>
      listen(kernel, window, 'pointerdown touchstart mousedown change', listener),
    )
    const text = followTextUses(context, log, atStart)
    const takeDatabaseUse = followDatabaseUses(context, log)
    const take = kernel.guard((use: Use, isLive: boolean) => {
      if (storeOf(use.receiver)) takeDatabaseUse(use)
      else text.take(use, isLive)
    })

    function compare(): void {
      if (!isFrame && kernel.deep.isRecording()) text.compare()
    }

    function keepComparing(): void {
      if (!document.hidden) kernel.guard(compare)()
      kernel.clock.after(COMPARE_EVERY_MS, keepComparing)
    }

    if (watch.early.length >= MAX_EARLY_USES) {
      const why = `only its first ${MAX_EARLY_USES} uses as the page loaded`
      kernel.record('blind', 'storage', { subject: 'reads and writes', why })
    }
    for (const use of watch.early.splice(0)) take(use, false)
    watch.snapshot = undefined

    let unreturned: Use[] = []
    const inARow = new Set<string>()
    function endRow(): void {
      inARow.clear()
      for (const use of unreturned) take(use, false)
      unreturned = []
    }
    watch.onUse = (use) => {
      const [key] = use.args
      const id = `${use.method} ${typeof key === 'string' ? key.slice(0, 100) : storeOf(use.receiver)?.name}`
      if (inARow.size === 0) kernel.clock.soon(endRow)
      if (inARow.size < STACKS_IN_A_ROW && !inARow.has(id)) {
        inARow.add(id)
        use.stack = callSite(use.wrapper)
      }
      unreturned.push(use)
      return (result) => {
        unreturned.pop()
        use.result = result
        take(use, true)
      }
    }

    // A database cannot be searched while the page closes,
    // so check writes during a pause for typed secrets as they happen.
    watch.onUnrecorded = ({ receiver, args: [value] }) => {
      if (kernel.masker.known.length > 0 && storeOf(receiver))
        context.mask.noteTyped(ANY_KEY, encode(value).value)
    }

    // Changes made during a pause must not be detected and recorded after it.
    kernel.onPause((isPaused) => isPaused || text.forget())
    listen(kernel, window, 'click', () => kernel.clock.after(0, kernel.guard(compare)))
    keepComparing()
  }

  return { records: ['storage'], start }
}
