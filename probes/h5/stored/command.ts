import type { ProbeModule } from '../../core/kernel.ts'
import { maskedItem, maskedKey } from '../../core/stored/items.ts'
import { type Post, sendInPieces } from '../../core/stored/pieces.ts'
import { inParts } from '../../core/stored/snapshot.ts'
import { isItemAskedFor, type StoredItem, shortened } from '../../core/stored-wire.ts'
import type { StoredContext } from './context.ts'
import { readDatabases } from './databases.ts'
import { readOfflineParts } from './offline.ts'
import { joined } from './recorder.ts'
import { dataOfText, textItemsOf } from './text-areas.ts'

/** Handles `tapline storage`. */
export function storageCommand(context: StoredContext, post: Post): ProbeModule {
  const { kernel } = context

  return {
    commands: {
      async storage({ key, token }) {
        const text = dataOfText(textItemsOf(context.readAreas()))
        const found = joined(text, await readDatabases(kernel.clock, key), await readOfflineParts())
        const isWanted = (item: StoredItem): boolean =>
          !key || isItemAskedFor(item, key) || maskedKey(context, item.key) === key
        const items: StoredItem[] = []
        for (const part of inParts(found.items.filter(isWanted))) {
          await new Promise<void>((resolve) => context.whenMasked(part.items, resolve))
          for (const item of part.items) {
            const masked = maskedItem(context, item)
            items.push(key ? masked : shortened(masked))
          }
          await new Promise<void>((resolve) => kernel.clock.after(0, resolve))
        }
        await sendInPieces(kernel, post, token, { ...found, items })
        return { count: items.length, ...(key && { asked: key }) }
      },
    },
  }
}
