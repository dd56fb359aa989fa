import type { Probe } from '../../core/probe.ts'
import { cutMark, headBytes } from '../../core/text.ts'

type Pairs = { forEach(visit: (value: unknown, key: string) => void): void }

export function absoluteUrl(url: unknown): string {
  try {
    return new URL(String(url), document.baseURI).href
  } catch {
    return String(url)
  }
}

/** `Headers`, `FormData` and lists of pairs, as an object whose keys masking can read. */
export function fieldsOf(source: unknown): unknown {
  const fields: Record<string, unknown> = Object.create(null)
  const add = (value: unknown, key: string): void => {
    fields[key] = key in fields ? ([] as unknown[]).concat(fields[key], value) : value
  }
  if (Array.isArray(source)) for (const [key, value] of source) add(value, key)
  else if (source && typeof (source as Pairs).forEach === 'function') (source as Pairs).forEach(add)
  else return source
  return fields
}

export function requestBodyOf(body: unknown): unknown {
  if (body instanceof FormData) return fieldsOf(body)
  return window.URLSearchParams && body instanceof URLSearchParams ? String(body) : (body ?? undefined)
}

export function isText(contentType: string | null): boolean {
  return /^text\/(?!event-stream)|json|xml|javascript|urlencoded/i.test(contentType || '')
}

/** How long a copy of a body is read. While it is, the app's own `cancel()` cannot close the connection. */
const READ_MS = 2000

/** Reads the start of a copy of the body, leaving the app's own untouched. */
export function readBody(
  probe: Probe,
  message: Request | Response,
  done: (text?: string, size?: number, isOpen?: boolean) => void,
): void {
  const declared = Number(message.headers.get('content-length')) || undefined
  if (!message.body || !window.TextDecoder || !isText(message.headers.get('content-type'))) {
    done(undefined, declared)
    return
  }
  const reader = (message.clone().body as ReadableStream<Uint8Array>).getReader()
  const decoder = new TextDecoder()
  // Room is left for the mark, so that the text is not cut a second time.
  const limit = probe.settings.stringBytes - 50
  let text = ''
  let size = 0
  let isDone = false

  const finish = probe.guard((isOpen?: boolean) => {
    if (isDone) return
    isDone = true
    cancelTimer()
    reader.cancel().catch(() => undefined)
    const whole = isOpen === undefined ? size : declared && declared >= size ? declared : undefined
    const mark = size > limit ? `…${whole ? cutMark(whole, 'bytes') : cutMark(size, 'bytes or more')}` : ''
    done(headBytes(text, limit) + mark, whole, isOpen)
  })
  const cancelTimer = probe.clock.after(READ_MS, () => finish(true))
  const read = (): unknown =>
    reader.read().then(
      (chunk) => {
        if (chunk.done) return finish()
        size += chunk.value.length
        text += decoder.decode(chunk.value.subarray(0, limit), { stream: true })
        return size > limit ? finish(false) : void read()
      },
      () => finish(true),
    )
  read()
}
