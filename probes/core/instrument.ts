// biome-ignore lint/suspicious/noExplicitAny: what is patched is typed by the observer that reads it
type Untyped = any
export type AnyFunction = (...args: Untyped[]) => unknown

/**
 * Told of a call before it is made. It may return a function, which is told the result. What that returns,
 * unless undefined, goes to the caller in the result's place.
 */
export type Observer = (
  args: Untyped[],
  self: Untyped,
  wrapper: AnyFunction,
) => ((result: Untyped) => unknown) | undefined

/** Keeps a fault of the probe from reaching the app. */
export type Guard = <Args extends unknown[], Value>(
  work: (...args: Args) => Value,
) => (...args: Args) => Value | undefined

/**
 * Observes calls of a method. The original is always called, once, with the caller's own arguments, so an
 * observer cannot break it. A library that patches the method before or after us keeps working.
 */
export function instrument(target: Untyped, method: string, observer: Observer, guard: Guard): void {
  const original = target && target[method]
  if (typeof original !== 'function') return
  const before = guard(observer)
  let isObserving = false
  function wrapper(this: unknown, ...args: unknown[]): unknown {
    // Reading a Proxy runs its traps, and a trap that logs would bring us back here without end.
    if (isObserving) return original.apply(this, args)
    isObserving = true
    const after = before(args, this, wrapper)
    isObserving = false
    const result = original.apply(this, args)
    const replacement = after && guard(after)(result)
    return replacement === undefined ? result : replacement
  }
  target[method] = wrapper
}

const CALL_SITE_FRAMES = 6

/** The stack of whoever called `entry`. Engines without `captureStackTrace` leave our own frames on top. */
export function callSite(entry: AnyFunction): string {
  const holder: { stack?: string } = {}
  const engine = Error as { captureStackTrace?: (holder: object, entry: AnyFunction) => void }
  if (engine.captureStackTrace) engine.captureStackTrace(holder, entry)
  return String(holder.stack || new Error().stack)
    .split('\n')
    .filter((frame) => !frame.includes('/__tapline/'))
    .slice(0, CALL_SITE_FRAMES)
    .join('\n')
}
