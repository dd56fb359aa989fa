import type { RecordingKernel } from './kernel.ts'

/** Callbacks for what the app does with a response's body. */
export interface BodyWatcher {
  cancelled(): void
  /** The stream was piped, teed or iterated, after which neither a cancellation nor a failure can be observed. */
  handedOver(): void
  failed(error: unknown): void
}

export type WatchBody = (response: Response, watcher: BodyWatcher) => void

export function observeBodyUse(kernel: RecordingKernel): WatchBody {
  const watchers = new WeakMap<object, BodyWatcher>()
  const readers = new WeakMap<object, ReadableStream>()
  const holders = new WeakMap<ReadableStream, object>()
  const responses = typeof Response === 'undefined' ? undefined : Response.prototype
  const streams = typeof ReadableStream === 'undefined' ? undefined : ReadableStream.prototype

  for (const method of ['text', 'json', 'arrayBuffer', 'blob', 'bytes']) {
    kernel.patch(responses, method, ({ receiver }) => {
      const watcher = watchers.get(receiver)
      // Reading a body twice is not a failure of the request, and neither is JSON that does not parse.
      if (!watcher || receiver.bodyUsed || receiver.body?.locked) return undefined
      return (result: Promise<unknown>) =>
        result.then(undefined, (error) => {
          if (error?.name !== 'SyntaxError') kernel.guard(watcher.failed)(error)
          throw error
        })
    })
  }

  kernel.patch(streams, 'cancel', ({ receiver }) => {
    if (!receiver?.locked) watchers.get(receiver)?.cancelled()
  })

  kernel.patch(streams, 'getReader', ({ receiver: stream }) => (reader: ReadableStreamDefaultReader) => {
    const watcher = watchers.get(stream)
    if (!watcher) return
    readers.set(reader, stream)
    holders.set(stream, reader)
    // `closed` also rejects when the reader releases its lock.
    const onRejected = (error: unknown): void => {
      if (stream.locked && holders.get(stream) === reader) watcher.failed(error)
    }
    reader.closed.then(undefined, kernel.guard(onRejected))
  })

  const readerTypes = [
    typeof ReadableStreamDefaultReader === 'undefined' ? undefined : ReadableStreamDefaultReader,
    typeof ReadableStreamBYOBReader === 'undefined' ? undefined : ReadableStreamBYOBReader,
  ]
  for (const Reader of readerTypes) {
    kernel.patch(Reader?.prototype, 'cancel', ({ receiver }) => {
      const stream = readers.get(receiver)
      if (stream?.locked) watchers.get(stream)?.cancelled()
    })
  }

  const { asyncIterator } = Symbol as unknown as { asyncIterator?: string }
  for (const method of ['pipeTo', 'pipeThrough', 'tee', 'values', asyncIterator || '']) {
    kernel.patch(streams, method, ({ receiver }) => {
      holders.delete(receiver)
      watchers.get(receiver)?.handedOver()
    })
  }

  return (response, watcher) => {
    watchers.set(response, watcher)
    if (response.body) watchers.set(response.body, watcher)
  }
}
