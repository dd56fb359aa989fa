import { createHash } from 'node:crypto'
import { existsSync, readdirSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { Refusal } from '../errors.ts'
import { makePrivateFolder, writeAtomically, writeFailure } from '../store/files.ts'
import { filesFolder, type Recording } from '../store/recordings.ts'

/** The screenshots of a recording, named by their contents. */
export interface Images {
  save(bytes: Buffer): string
  has(name: string): boolean
  bytes(): number
}

export function createImages(recording: Recording): Images {
  const folder = filesFolder(recording)
  const names = existsSync(folder) ? readdirSync(folder) : []
  let total = names.reduce((sum, name) => sum + statSync(join(folder, name)).size, 0)
  return {
    bytes: () => total,
    has: (name) => /^[\da-f]{24}\.(jpg|png)$/.test(name) && existsSync(join(folder, name)),
    save(bytes) {
      const magic = bytes.toString('hex', 0, 4)
      const extension = magic === '89504e47' ? 'png' : magic.startsWith('ffd8ff') && 'jpg'
      if (!extension) {
        throw new Refusal(415, {
          code: 'not_an_image',
          message: 'This is not an image.',
          hint: 'Send a JPEG or a PNG.',
        })
      }
      const name = `${createHash('sha256').update(bytes).digest('hex').slice(0, 24)}.${extension}`
      try {
        writeAtomically(join(makePrivateFolder(folder), name), bytes)
      } catch (error) {
        throw writeFailure(error)
      }
      total += bytes.length
      return name
    },
  }
}
