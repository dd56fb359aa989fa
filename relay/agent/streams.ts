/** A trace that returns a stream lasts until the stream ends. The stream is patched in place, so its identity is kept. */
import { finished, Readable } from 'node:stream'
import { storage } from './current.ts'
import type { Release } from './lifetime.ts'
import type { Scope } from './scope.ts'

type Reading = AsyncIterator<unknown>

/** Callbacks for a stream's end. They hold no reference to the stream, so a dropped stream can be garbage-collected. */
interface Ending {
  done: Release
  fail(error: unknown): void
}

const dropped = new FinalizationRegistry<Release>((release) => release())

function endingOf(scope: Scope): Ending {
  const { signal } = scope.guards
  const release = scope.lifetime.hold()
  function done(): void {
    signal.removeEventListener('abort', done)
    release()
  }
  signal.addEventListener('abort', done)
  return {
    done,
    fail(error) {
      scope.fail(signal.aborted ? signal.reason : error)
      done()
    },
  }
}

function replace(target: object, key: PropertyKey, value: unknown): void {
  Reflect.defineProperty(target, key, { value, configurable: true, writable: true })
}

function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason)
    signal.addEventListener('abort', abort)
    work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort))
  })
}

/** A generator runs in its reader's async context, so each read is wrapped to run inside the trace. */
function watchReading(reading: Reading, scope: Scope, ending: Ending): Reading {
  const { signal, keepAwake } = scope.guards
  const { next, return: close, throw: raise } = reading
  const inTrace = async (method: Reading['next'], args: unknown[]): Promise<IteratorResult<unknown>> =>
    storage.run(scope, () => Reflect.apply(method, reading, args))

  async function read(method: Reading['next'], args: unknown[]): Promise<IteratorResult<unknown>> {
    const release = keepAwake()
    try {
      signal.throwIfAborted()
      const step = await unlessAborted(inTrace(method, args), signal)
      if (step.done) ending.done()
      return step
    } catch (error) {
      ending.fail(error)
      if (!signal.aborted) throw error
      // Closing the iterator also stops a library that was not given the signal.
      if (close) inTrace(close, []).catch(() => {})
      throw signal.reason
    } finally {
      release()
    }
  }

  replace(reading, 'next', (...args: unknown[]) => read(next, args))
  if (raise) replace(reading, 'throw', (...args: unknown[]) => read(raise, args))
  replace(reading, 'return', async (value: unknown) => {
    try {
      return close ? await inTrace(close, [value]) : { done: true, value }
    } finally {
      ending.done()
    }
  })
  return reading
}

function watchIterable(stream: AsyncIterable<unknown>, scope: Scope, ending: Ending): void {
  if (typeof (stream as Partial<Reading>).next === 'function')
    return void watchReading(stream as unknown as Reading, scope, ending)
  // The OpenAI and Anthropic clients read through `iterator`, also for `tee`.
  const key = Object.hasOwn(stream, 'iterator') && 'tee' in stream ? 'iterator' : Symbol.asyncIterator
  const iterate = Reflect.get(stream, key) as () => Reading
  replace(stream, key, (...args: unknown[]) => {
    const reading = storage.run(scope, () => Reflect.apply(iterate, stream, args))
    return watchReading(reading, scope, ending)
  })
}

/** Makes the methods run in the trace, whoever calls them. */
function bindToTrace(target: object, names: string[], scope: Scope): void {
  for (const name of names) {
    const method = Reflect.get(target, name)
    replace(target, name, (...args: unknown[]) =>
      storage.run(scope, () => Reflect.apply(method, target, args)),
    )
  }
}

/** Node's streams and the web's can also be piped, or read with a reader. */
function watchPiping(stream: object, scope: Scope, ending: Ending): void {
  const end = (error?: Error | null): void =>
    error && error.name !== 'AbortError' ? ending.fail(error) : ending.done()
  if (stream instanceof Readable) {
    bindToTrace(stream, ['_read'], scope)
    // Avoid `finished` here. It would mark the stream's error as handled,
    // and an unhandled error must still end the process.
    stream.once('close', () => end(stream.errored))
  } else if (stream instanceof ReadableStream) {
    const { getReader } = stream
    bindToTrace(stream, ['pipeTo', 'pipeThrough', 'tee'], scope)
    replace(stream, 'getReader', (...args: unknown[]) => {
      const reader = Reflect.apply(getReader, stream, args)
      bindToTrace(reader, ['read'], scope)
      return reader
    })
    finished(stream as never, end)
  }
}

/** The OpenAI Agents SDK's result has a `completed` promise, which it resolves even when it was aborted. */
function watchCompleted(stream: object, { guards }: Scope, ending: Ending): void {
  const { completed } = stream as { completed?: unknown }
  if (!(completed instanceof Promise)) return
  const checked = unlessAborted(completed, guards.signal)
  checked.then(ending.done, ending.fail)
  replace(stream, 'completed', checked)
}

/** A LangGraph run from `streamEvents` version 3 may be awaited through its `output`, and never read. */
function watchOutput(stream: object, ending: Ending): void {
  const { output } = stream as { output?: unknown }
  if (output instanceof Promise) output.then(ending.done, ending.fail)
}

/** What `messages.stream()` and `completions.stream()` return. These streams run by themselves, and may never be read. */
interface ClientStream {
  ended: boolean
  aborted: boolean
  on(event: 'end', listener: () => void): void
  done(): Promise<void>
}

function watchClientStream(stream: Partial<ClientStream>, ending: Ending): void {
  if (typeof stream.ended !== 'boolean' || typeof stream.done !== 'function') return
  // Call `done` only after the end. Earlier, it would mark an error as handled that must still end the process.
  const end = (): void => void stream.done?.().then(ending.done, stream.aborted ? ending.done : ending.fail)
  if (stream.ended) end()
  else stream.on?.('end', end)
}

function isAsyncIterable(value: unknown): value is AsyncIterable<unknown> {
  return typeof (value as Partial<AsyncIterable<unknown>> | undefined)?.[Symbol.asyncIterator] === 'function'
}

export function followStream(result: unknown, scope: Scope): void {
  const stream = result instanceof Response ? result.body : result
  if (!isAsyncIterable(stream) || !Object.isExtensible(stream)) return
  const ending = endingOf(scope)
  dropped.register(stream, ending.done)
  watchIterable(stream, scope, ending)
  watchCompleted(stream, scope, ending)
  watchOutput(stream, ending)
  watchClientStream(stream as Partial<ClientStream>, ending)
  watchPiping(stream, scope, ending)
}
