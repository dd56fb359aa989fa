/**
 * Gives the host a copy of whatever the app registers, with each function wrapped.
 * The app's own objects are not changed.
 */
import { callSite } from '../core/call-site.ts'
import type { Kernel } from '../core/kernel.ts'
import { type AnyFunction, type Call, observed, type ResultObserver } from '../core/patch.ts'
import { copyOf } from './options-copy.ts'
import type { Host, Untyped } from './vendors.ts'

/** Returns the wrapper that replaces a method. */
export type Watch = (method: AnyFunction, name: string) => AnyFunction
type Change = (value: Untyped, key: string) => unknown

const GROUPS = /^(methods|lifetimes|pageLifetimes|observers|events|pageEvents|rootEvents)$/
/** Functions that are part of a component's definition, and are not methods. */
const NO_METHOD = /^(constructor|data|definitionFilter|export|ref)$/
const VUE_HOOK = /^(on[A-Z]\w+|created|(un)?mounted|before(Mount|Unmount))$/

function isPlain(value: unknown): boolean {
  const prototype = Object.getPrototypeOf(Object(value))
  return !prototype || !Object.getPrototypeOf(prototype)
}

/**
 * Applies `change` to each property, in a copy with the same keys, getters and class.
 * Returns `source` if nothing changes.
 */
function changed(source: Untyped, change: Change): Untyped {
  if (!source || typeof source !== 'object') return source
  const prototype = Object.getPrototypeOf(source)
  const inherited = isPlain(source) ? prototype : changed(prototype, change)
  const copy = copyOf(source)
  let isChanged = inherited !== prototype
  // A class's own prototype stays in the chain, for `instanceof`.
  if (isChanged) Object.setPrototypeOf(copy, Object.setPrototypeOf(inherited, prototype))
  for (const key of Object.getOwnPropertyNames(copy)) {
    const property = Object.getOwnPropertyDescriptor(copy, key) as PropertyDescriptor
    if (!('value' in property)) continue
    const value = change(property.value, key)
    isChanged ||= !Object.is(value, property.value)
    Object.defineProperty(copy, key, { value })
  }
  return isChanged ? copy : source
}

function withMethods(methods: Untyped, watch: Watch, prefix = ''): Untyped {
  return changed(methods, (value, key) =>
    typeof value === 'function' && key !== 'constructor' ? watch(value, prefix + key) : value,
  )
}

/**
 * Whether a framework's runtime made these options.
 * Taro sends every event to `eh`, and uni-app links components with `__l`.
 */
function isOfRuntime(options: Untyped): boolean {
  return [options, options.methods].some((methods) => methods?.eh || methods?.__l)
}

export function watchRegistrations(
  kernel: Kernel,
  host: Host,
  watchOwn: (stack: string) => Watch,
  watchRuntime: Watch,
): void {
  /** The results of `Mixin()`. They must not be copied, because the host recognises them by identity. */
  const handles = new WeakSet<object>()

  function withOptions(options: Untyped, watch: Watch): Untyped {
    if (handles.has(options)) return options
    return changed(options, (value, key) => {
      if (typeof value === 'function') return NO_METHOD.test(key) ? value : watch(value, key)
      // `events` is special only on Alipay. Elsewhere it may be the app's own event emitter.
      if (key === 'events' && !isPlain(value)) return value
      if (GROUPS.test(key)) return withMethods(value, watch, key === 'observers' ? 'observer of ' : '')
      if (key === 'mixins' && Array.isArray(value)) return value.map((mixin) => withOptions(mixin, watch))
      if (key !== 'properties') return value
      return changed(value, (property, name) =>
        changed(property, (field, part) =>
          part === 'observer' && typeof field === 'function' ? watch(field, `observer of ${name}`) : field,
        ),
      )
    })
  }

  /** Watches WeChat's chained form, `Component().methods({…}).register()`. */
  function watchBuilder(builder: object, watch: Watch): void {
    function patch(step: string, replace: (...args: Untyped[]) => unknown[]): void {
      kernel.patch(builder, step, (call) => {
        call.args = [...replace(...call.args), ...call.args.slice(2)]
      })
    }
    patch('methods', (methods) => [withMethods(methods, watch)])
    for (const step of ['definition', 'pageDefinition'])
      patch(step, (options) => [withOptions(options, watch)])
    for (const step of ['lifetime', 'pageLifetime']) patch(step, (name, hook) => [name, watch(hook, name)])
    patch('observer', (paths, observer) => [paths, watch(observer, `observer of ${paths}`)])
    patch('init', (init) => [observed(init, () => (methods) => withMethods(methods, watch), kernel.guard)])
  }

  function onRegister(call: Call): ResultObserver {
    const [options] = call.args
    const watch = options && isOfRuntime(options) ? watchRuntime : watchOwn(callSite(call.wrapper))
    if (options) call.args = [withOptions(options, watch), ...call.args.slice(1)]
    return (result) => {
      if (Object(result) !== result) return
      if (options) handles.add(result)
      else watchBuilder(result, watch)
    }
  }

  /** uni-app's pages hand their Vue options to the runtime through the host's object. */
  function onVueOptions(call: Call): void {
    const watch = watchOwn(callSite(call.wrapper))
    const withVueOptions = (options: Untyped): unknown =>
      changed(options, (value, key) => {
        if (key === 'methods') return withMethods(value, watch)
        if (key === 'mixins' && Array.isArray(value)) return value.map(withVueOptions)
        return typeof value === 'function' && VUE_HOOK.test(key) ? watch(value, key) : value
      })
    call.args = call.args.map(withVueOptions)
  }

  function onApp(call: Call): void {
    const [options] = call.args
    if (!options) return
    if (options.$vm)
      for (const name of ['createPage', 'createComponent']) kernel.patch(host, name, onVueOptions)
    // Leave Taro's app alone. It is recognised by the methods that mount its pages.
    else if (!(options.mount && options.unmount))
      call.args = [withMethods(options, watchOwn(callSite(call.wrapper))), ...call.args.slice(1)]
  }

  // These are bare names and not properties of an object, so they are reassigned instead of patched.
  Page = observed(Page, onRegister, kernel.guard)
  Component = observed(Component, onRegister, kernel.guard)
  App = observed(App, onApp, kernel.guard)
  if (typeof Behavior === 'function') Behavior = observed(Behavior, onRegister, kernel.guard)
  if (typeof Mixin === 'function') Mixin = observed(Mixin, onRegister, kernel.guard)
}
