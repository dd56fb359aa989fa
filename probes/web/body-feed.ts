/** Passes whole bodies to the deep record, since an ordinary event holds only the start of a body. */
import type { OpenRequest } from '../core/kernel.ts'
import type { RecordingKernel } from './kernel.ts'

export interface BodyCopy {
  /** The request, or the connection's URL, that the body belongs to. */
  owner: OpenRequest | string
  /** The worker whose connection it is. The page may have a connection to the same URL. */
  worker?: string
  workerId?: string
  /** When the body arrived, if that matters. */
  t?: number | undefined
  /** Text, a Blob, an ArrayBuffer or a list of chunks. It is not masked. */
  body?: unknown
  /** The body as it was recorded in the ordinary event. */
  recorded?: unknown
  /** Given instead of `body`: a clone of the response that has not been read yet. */
  response?: Response
  /** Stops reading `response`. The code that reads the response sets this. */
  cancel?(): unknown
}

/**
 * To receive copies, a consumer first sets `copies` to an array as a buffer, and later replaces that with an
 * object that has its own `push`.
 */
export interface BodyFeed {
  copies?: { length: number; push(copy: BodyCopy): unknown }
}

export const bodyFeed: BodyFeed = {}
const MAX_WAITING = 200

/** Returns the queue for body copies, or undefined if no copy is wanted now. */
export function bodyCopies(kernel: RecordingKernel): BodyFeed['copies'] {
  const { copies } = bodyFeed
  return copies && copies.length < MAX_WAITING && kernel.settings.deepBytes && !kernel.isPaused()
    ? copies
    : undefined
}
