import { doNothing } from '../core/text.ts'
import type { BodyCopy } from './body-feed.ts'
import type { RecordingKernel } from './kernel.ts'

export const MAX_BODY_BYTES = 4 * 1024 * 1024
/** Bodies of these types are not kept, since a replay gets them from the dev server. */
const FILE_TYPE = /^(image|audio|video|font)\/|wasm|script|css/

/** Calls `done` once the whole body has been read. It is never called if the body is too large or is interrupted. */
export function readWhole(kernel: RecordingKernel, copy: BodyCopy, done: (copy: BodyCopy) => void): void {
  const { response } = copy
  if (!response) done(copy)
  // A response that was cancelled while it was queued would read as empty.
  if (!response?.body || response.bodyUsed) return
  const reader = response.body.getReader()
  const chunks: Uint8Array[] = []
  let size = 0
  let isCancelled = false

  function cancel(): void {
    isCancelled = true
    reader.cancel().catch(doNothing)
  }

  function take({ value }: ReadableStreamReadResult<Uint8Array>): void {
    if (isCancelled) return
    if (value) {
      size += value.length
      chunks.push(value)
      if (size > MAX_BODY_BYTES) cancel()
      else readNext()
    } else done({ owner: copy.owner, t: kernel.clock.now(), body: chunks, recorded: copy.recorded })
  }

  const readNext = (): unknown => reader.read().then(kernel.guard(take), doNothing)
  copy.cancel = cancel
  if (FILE_TYPE.test(response.headers.get('content-type') || '')) cancel()
  else readNext()
}
