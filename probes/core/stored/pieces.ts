import { refuseIfPaused } from '../commands.ts'
import type { Kernel } from '../kernel.ts'
import type { StoredData } from '../stored-wire.ts'

export type Post = (path: string, body: string, done: (reply?: string) => void) => void

/** Keeps a request under the relay's limit of 1 MiB, even with escapes and three bytes per character. */
const PIECE_CHARACTERS = 150000

/** The result of `tapline storage` may be far larger than an event, so it is posted in pieces before the reply. */
export function sendInPieces(kernel: Kernel, post: Post, token: string, found: StoredData): Promise<void> {
  const json = JSON.stringify(found)
  const sendFrom = (at: number): Promise<void> =>
    new Promise((resolve, reject) => {
      if (at >= json.length) return resolve()
      refuseIfPaused(kernel)
      // Encode the piece as JSON, because it may end in half of a surrogate pair.
      post(`/commands/${token}`, JSON.stringify(json.slice(at, at + PIECE_CHARACTERS)), (reply) => {
        if (reply) resolve(sendFrom(at + PIECE_CHARACTERS))
        else reject(new Error('The stored data could not be sent'))
      })
    })
  return sendFrom(0)
}
