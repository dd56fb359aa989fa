/** Ways to change a built-in that keep its name, length and statics. */

// biome-ignore lint/suspicious/noExplicitAny: each built-in has its own signature
export type Untyped = any

/** The window, or a worker's scope. */
export const realm: Untyped = globalThis
/** Saved before the app runs, and before the built-ins that the phone lacked are removed. */
const { apply, construct, defineProperty, getOwnPropertyDescriptor } = Reflect

/** Does nothing where there is no such method. */
export function overrideMethod(
  owner: Untyped,
  name: string,
  call: (original: (...args: Untyped[]) => Untyped, args: Untyped[]) => unknown,
): void {
  if (typeof owner?.[name] !== 'function') return
  owner[name] = new Proxy(owner[name], {
    apply: (original, receiver, args) => call((...changed) => apply(original, receiver, changed), args),
  })
}

/** `call` is for a constructor that also works without `new`. */
export function overrideConstructor(
  owner: Untyped,
  name: string,
  changeArguments: (args: Untyped[]) => unknown[],
  call = (Native: Untyped, args: unknown[]): unknown => Native(...changeArguments(args)),
): void {
  const Native = owner?.[name]
  if (typeof Native !== 'function') return
  owner[name] = new Proxy(Native, {
    construct: (_native, args, Subclass) => construct(Native, changeArguments(args), Subclass),
    apply: (_native, _receiver, args) => call(Native, args),
  })
  Native.prototype.constructor = owner[name]
}

export function overrideGetter(owner: Untyped, name: string, change: (value: Untyped) => unknown): void {
  const descriptor = owner && getOwnPropertyDescriptor(owner, name)
  if (!descriptor?.get) return
  defineProperty(owner, name, {
    ...descriptor,
    get() {
      return change(descriptor.get.call(this))
    },
  })
}

export function overrideSetter(
  owner: Untyped,
  name: string,
  set: (original: (value: string) => void, value: string) => void,
): void {
  const descriptor = owner && getOwnPropertyDescriptor(owner, name)
  if (!descriptor?.set) return
  defineProperty(owner, name, {
    ...descriptor,
    set(value) {
      set((changed) => descriptor.set.call(this, changed), `${value}`)
    },
  })
}

export function defineValue(owner: object, name: PropertyKey, value: unknown): void {
  defineProperty(owner, name, { value, configurable: true, writable: true })
}
