import { pairsOf } from '../core/capture.ts'
import { cutMark, doNothing, headBytes } from '../core/text.ts'
import { textOfBlob } from './blobs.ts'
import type { RecordingKernel } from './kernel.ts'

type Pairs = { forEach(visit: (value: unknown, key: string) => void): void }

/** Converts `Headers`, `FormData` or a list of pairs to an object, so that masking can read the keys. */
export function fieldsOf(source: unknown): unknown {
  if (Array.isArray(source)) {
    return pairsOf(source, (visit) => {
      for (const pair of source) visit(pair?.[1], pair?.[0])
    })
  }
  const forEach = (source as Pairs | undefined)?.forEach
  return typeof forEach === 'function' ? pairsOf(source as Pairs, forEach) : source
}

export function requestBodyOf(body: unknown): unknown {
  if (body instanceof FormData) return fieldsOf(body)
  if (typeof URLSearchParams !== 'undefined' && body instanceof URLSearchParams) return String(body)
  return textOfBlob(body) ?? body ?? undefined
}

export function isText(contentType: string | null): boolean {
  return /^text\/(?!event-stream)|json|xml|javascript|urlencoded/i.test(contentType || '')
}

/** The time limit for reading a clone of a body. The connection stays open until the clone is cancelled too. */
const READ_MS = 2000

export interface BodyStart {
  text?: string
  /** The size of the whole body in bytes, if it is known. */
  size: number | undefined
  /** The body had not ended when the reading stopped. */
  isOpen?: boolean
  /** The error that interrupted the body. */
  error?: unknown
}

/**
 * Reads the start of a clone of the body, and leaves the app's body untouched.
 * Returns a function that stops reading early.
 */
export function readBody(
  kernel: RecordingKernel,
  message: Request | Response,
  done: (body: BodyStart) => void,
): () => void {
  const declared = Number(message.headers.get('content-length')) || undefined
  if (!message.body || typeof TextDecoder === 'undefined' || !isText(message.headers.get('content-type'))) {
    done({ size: declared })
    return doNothing
  }
  const reader = (message.clone().body as ReadableStream<Uint8Array>).getReader()
  const decoder = decoderFor(message.headers.get('content-type'))
  // Leave room for the truncation mark, so that the text is not truncated a second time.
  const limit = kernel.settings.stringBytes - 50
  let text = ''
  let size = 0
  let isDone = false

  const finish = kernel.guard((why: 'ended' | 'enough' | 'open' | 'failed', error?: unknown) => {
    if (isDone) return
    isDone = true
    cancelTimer()
    reader.cancel().catch(() => undefined)
    const trustedDeclared = declared && declared >= size ? declared : undefined
    const whole = why === 'ended' ? size : trustedDeclared
    const mark = whole ? cutMark(whole, 'bytes') : cutMark(size, 'bytes or more')
    const head = headBytes(text, limit)
    const isCut = size > limit || head.length < text.length
    done({ text: isCut ? `${head}…${mark}` : head, size: whole, isOpen: why === 'open', error })
  })
  const cancelTimer = kernel.clock.after(READ_MS, () => finish('open'))

  function take(chunk: Uint8Array): void {
    size += chunk.length
    text += decoder.decode(chunk.subarray(0, limit), { stream: true })
    if (size > limit) finish('enough')
    else readNext()
  }

  function readNext(): void {
    reader.read().then(
      (chunk) => (chunk.done ? finish('ended') : take(chunk.value)),
      (error) => finish('failed', error),
    )
  }
  readNext()
  return () => finish('open')
}

function decoderFor(contentType: string | null): TextDecoder {
  try {
    return new TextDecoder(/charset="?([\w-]+)/i.exec(contentType || '')?.[1])
  } catch {
    // The browser does not know the charset.
    return new TextDecoder()
  }
}
