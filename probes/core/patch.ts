/** Monkey-patching. This is the only code that replaces the app's or the platform's functions. */

// biome-ignore lint/suspicious/noExplicitAny: what is patched is typed by the observer that reads it
type Untyped = any
export type AnyFunction = (...args: Untyped[]) => unknown

export interface Call {
  /** The arguments for the original. To change an object among them, an observer must replace it with a copy. */
  args: Untyped[]
  /** The call's `this`. */
  receiver: Untyped
  /** Our outermost function on the stack, for `callSite`. */
  wrapper: AnyFunction
  /** An observer may set this, to be told what the original throws. */
  onThrow?(error: unknown): void
}

/** Receives the call's result. If it returns anything but undefined, the caller gets that value instead. */
export type ResultObserver = (result: Untyped) => unknown

/** Runs before the observed call. It may return a function, which then receives the result. */
// biome-ignore lint/suspicious/noConfusingVoidType: most observers have no return statement
export type Observer = (call: Call) => ResultObserver | void

/** Wraps a function so that an error in the probe never reaches the app. */
export type Guard = <Args extends unknown[], Value>(
  work: (...args: Args) => Value,
) => (...args: Args) => Value | undefined

const { apply } = Function.prototype

type Apply = (original: AnyFunction, receiver: unknown, args: unknown[], wrapper: AnyFunction) => unknown

function applyWatched(original: AnyFunction, call: Call, onThrow: (error: unknown) => void): unknown {
  try {
    return apply.call(original, call.receiver, call.args)
  } catch (error) {
    onThrow(error)
    throw error
  }
}

/** The wrapper calls the original itself, exactly once, so a faulty observer cannot break the call. */
function applyObserved(observer: Observer, guard: Guard): Apply {
  const before = guard(observer)
  let isObserving = false
  return (original, receiver, args, wrapper) => {
    // Reading a Proxy runs its traps, and a trap that logs would recurse into this observer forever.
    if (isObserving) return apply.call(original, receiver, args)
    const call: Call = { args, receiver, wrapper }
    isObserving = true
    const after = before(call)
    isObserving = false
    const result = call.onThrow
      ? applyWatched(original, call, guard(call.onThrow))
      : apply.call(original, receiver, call.args)
    const replacement = after ? guard(after)(result) : undefined
    return replacement === undefined ? result : replacement
  }
}

/** Returns a wrapper that behaves like `original`, and has the same name, length and properties. */
export function observed(original: AnyFunction, observer: Observer, guard: Guard): AnyFunction {
  const run = applyObserved(observer, guard)
  const trap = (target: AnyFunction, receiver: unknown, args: unknown[]): unknown =>
    run(target, receiver, args, trap)
  if (typeof Proxy === 'function') return new Proxy(original, { apply: trap })

  function wrapper(this: unknown, ...args: unknown[]): unknown {
    return new.target ? new (original as Untyped)(...args) : run(original, this, args, wrapper)
  }
  wrapper.prototype = original.prototype
  for (const key of Object.getOwnPropertyNames(original)) {
    if (Object.getOwnPropertyDescriptor(wrapper, key)?.configurable === false) continue
    Object.defineProperty(wrapper, key, {
      get: () => (original as Untyped)[key],
      set: (value) => Object.assign(original, { [key]: value }),
      enumerable: !!Object.getOwnPropertyDescriptor(original, key)?.enumerable,
      configurable: true,
    })
  }
  // Expose the properties that the original inherits, or that are added to it later.
  return Object.setPrototypeOf(wrapper, original)
}

/** Observes calls of a method. A library that patches it before or after us keeps working. */
export function patchMethod(owner: Untyped, name: string, observer: Observer, guard: Guard): void {
  replace(owner, name, (original) => observed(original, observer, guard))
}

/**
 * Replaces a function with a Proxy, which preserves its name, length, `[native code]`, constants,
 * `instanceof` and subclassing. Use this for constructors, and in the shim, which changes calls on purpose.
 */
export function intercept(owner: Untyped, name: string, handler: ProxyHandler<AnyFunction>): void {
  if (typeof Proxy !== 'function') return
  replace(owner, name, (original) => {
    const proxy = new Proxy(original, handler)
    // Libraries check a value's type with `value.constructor === Blob`.
    if (original.prototype?.constructor === original) original.prototype.constructor = proxy
    return proxy
  })
}

/** Does nothing if there is no such function, and throws if its owner forbids the change. */
function replace(owner: Untyped, name: string, wrap: (original: AnyFunction) => AnyFunction): void {
  const original = owner?.[name]
  if (typeof original !== 'function') return
  const value = wrap(original)
  const isInherited = !Object.getOwnPropertyDescriptor(owner, name)
  try {
    owner[name] = value
  } catch {
    // Mini-program hosts define their methods with a getter only.
  }
  // Replacing an inherited method must not add an enumerable key that the app could see.
  if (isInherited && Object.getOwnPropertyDescriptor(owner, name))
    Object.defineProperty(owner, name, { enumerable: false })
  if (owner[name] !== original) return
  Object.defineProperty(owner, name, { value, configurable: true, enumerable: true, writable: true })
}
