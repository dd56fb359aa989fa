import { refuseIfPaused } from '../../core/commands.ts'
import type { ProbeModule } from '../../core/kernel.ts'
import { isItemAskedFor, type StoredItem, shortened } from '../../core/stored-wire.ts'
import { maskedItem, maskedKey, type StoredContext } from './context.ts'
import { readDatabases } from './databases.ts'
import { readOfflineParts } from './offline.ts'
import { joined } from './recorder.ts'
import { dataOfText, inParts } from './snapshot.ts'
import { textItemsOf } from './text-areas.ts'

export type Post = (path: string, body: string, done: (reply?: string) => void) => void

/** At three bytes a character, with JSON's escapes, this stays under the relay's 1 MiB. */
const PIECE_CHARACTERS = 150000

/** `tapline storage`. What it finds may be far larger than an event, so that goes ahead of the reply, in pieces. */
export function storageCommand(context: StoredContext, post: Post): ProbeModule {
  const { kernel } = context

  function sendPiece(token: string, piece: string): Promise<void> {
    refuseIfPaused(kernel)
    return new Promise((resolve, reject) => {
      // As JSON, since a piece may end in half of a character.
      post(`/commands/${token}`, JSON.stringify(piece), (reply) => {
        if (reply) resolve()
        else reject(new Error('The stored data could not be sent'))
      })
    })
  }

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
        const json = JSON.stringify({ ...found, items })
        for (let at = 0; at < json.length; at += PIECE_CHARACTERS)
          await sendPiece(token, json.slice(at, at + PIECE_CHARACTERS))
        return { count: items.length, ...(key && { asked: key }) }
      },
    },
  }
}
