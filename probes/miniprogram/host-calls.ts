/** Helpers that observe the app's calls to its host, without changing their behaviour. */
import { callSite } from '../core/call-site.ts'
import type { Kernel } from '../core/kernel.ts'
import type { Call, Observer, ResultObserver } from '../core/patch.ts'
import { doNothing } from '../core/text.ts'
import { orUndefined } from './platform.ts'
import type { Host, Untyped } from './vendors.ts'

export type Ending = 'success' | 'fail' | 'returned' | 'threw'

export const CALLBACKS = ['success', 'fail', 'complete'] as const

/** uni-app and Taro put several frames of their own between the app and the host. */
const FRAMES = 20

export function namesOf(owner: Host): string[] {
  const names = new Set(Object.getOwnPropertyNames(owner))
  for (const name in owner) names.add(name)
  return Array.from(names).filter((name) => typeof orUndefined(() => owner[name]) === 'function')
}

/**
 * Returns the host's functions as they are before patching,
 * so that the probe's own calls are not recorded as the app's.
 */
export function unobserved(host: Host): Host {
  const own = Object.create(host)
  for (const name of namesOf(host)) Object.defineProperty(own, name, { value: host[name].bind(host) })
  return own
}

/** Returns false if the host refuses the change, as it may in an app with plugins. */
export function tryPatch(kernel: Kernel, owner: Host, name: string, observer: Observer): boolean {
  const original = owner[name]
  orUndefined(() => kernel.patch(owner, name, observer))
  return !original || owner[name] !== original
}

export function appStack({ wrapper }: Call): string {
  const engine = Error as { stackTraceLimit?: number }
  const { stackTraceLimit } = engine
  if (stackTraceLimit) engine.stackTraceLimit = FRAMES
  const stack = callSite(wrapper, FRAMES)
  if (stackTraceLimit) engine.stackTraceLimit = stackTraceLimit
  return stack
}

/** Whether a value is a page or a component. Some APIs take one, and it must be neither copied nor recorded. */
export function isInstance(value: Untyped): boolean {
  return typeof value?.setData === 'function'
}

/** Returns a copy of `options` whose callbacks call `finish` before the app's callbacks. */
function withCallbacks(options: Untyped, finish: (ending: Ending, outcome: unknown) => void): object {
  const copy = Object.assign(Object.create(Object.getPrototypeOf(options)), options)
  for (const key of CALLBACKS) {
    if (key === 'complete' && typeof options[key] !== 'function') continue
    copy[key] = function (this: unknown, ...results: unknown[]) {
      if (key !== 'complete') finish(key, results[0])
      const receiver = this === copy ? options : this
      return typeof options[key] === 'function' ? options[key].apply(receiver, results) : undefined
    }
  }
  return copy
}

function followPromise(promise: Untyped, finish: (ending: Ending, outcome: unknown) => void): unknown {
  const onSuccess = (result: unknown): unknown => {
    finish('success', result)
    return result
  }
  // The app gets a derived promise that also rejects, so a rejection that it ignores is still reported as unhandled.
  const followed = promise.then(onSuccess, (error: unknown) => {
    finish('fail', error)
    throw error
  })
  // Alipay's tasks are promises with extra methods that the app needs, so a task must not be replaced.
  if (!promise.abort && !promise.close && Object.keys(promise).every((key) => key[0] === '_')) return followed
  followed.then(doNothing, doNothing)
  return undefined
}

/**
 * Calls `onEnd` when a call ends, whether by a callback, a promise, a return or a throw. The app's options
 * are copied and never changed.
 * `mayAddCallbacks` must be false if adding a callback would stop the host from returning a promise.
 */
export function followCall(
  kernel: Pick<Kernel, 'guard'>,
  call: Call,
  mayAddCallbacks: boolean,
  onEnd: (ending: Ending, outcome: Untyped) => void,
): ResultObserver | undefined {
  const finish = kernel.guard(onEnd)
  const [options, ...rest] = call.args
  call.onThrow = (error) => finish('threw', error)
  const isOptions = Object.prototype.toString.call(options) === '[object Object]' && !isInstance(options)
  if (isOptions && (mayAddCallbacks || CALLBACKS.some((key) => typeof options[key] === 'function'))) {
    call.args = [withCallbacks(options, finish), ...rest]
    return undefined
  }
  return (result) =>
    typeof result?.then === 'function' ? followPromise(result, finish) : finish('returned', result)
}
