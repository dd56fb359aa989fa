import { read } from '../core/capture.ts'
import { intercept } from '../core/patch.ts'
import type { RecordingKernel } from './kernel.ts'
import type { Scope } from './scope.ts'

const MAX_PARTS = 100
const MAX_CHARACTERS = 1_000_000
const texts = new WeakMap<object, string>()

/**
 * Remembers each Blob's text when the Blob is constructed. A Blob can only be read asynchronously, and a page
 * that sends one as it unloads does not wait.
 */
export function noteBlobTexts(kernel: RecordingKernel, scope: Scope): void {
  const note = kernel.guard((blob: Blob, parts: unknown) => {
    if (!Array.isArray(parts) || parts.length > MAX_PARTS || blob.size > MAX_CHARACTERS) return
    const values = Array.from({ length: parts.length }, (_, index) => read(parts, index))
    if (values.every((value) => typeof value === 'string')) texts.set(blob, values.join(''))
  })
  intercept(scope.global, 'Blob', {
    construct(Native, args, Subclass) {
      const blob: Blob = Reflect.construct(Native, args, Subclass)
      note(blob, args[0])
      return blob
    },
  })
}

export function textOfBlob(body: unknown): string | undefined {
  return texts.get(body as object)
}
