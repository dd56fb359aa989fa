import { createHash } from 'node:crypto'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { Refusal } from '../errors.ts'
import { filesFolder } from '../store/recordings.ts'
import type { Writer } from '../store/writer.ts'

/** The screenshots of a recording, each named by a hash of its contents. */
export interface Images {
  save(bytes: Buffer): string
  has(name: string): boolean
}

export function createImages({ recording, saveFile }: Writer): Images {
  const folder = filesFolder(recording)
  return {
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
      saveFile(name, bytes)
      return name
    },
  }
}
