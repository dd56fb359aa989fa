/** With Vue 3, uni-app puts each handler on the instance as it renders: `e0` calls the app's function in its `value`. */
import type { Kernel } from '../core/kernel.ts'
import { type AnyFunction, observed } from '../core/patch.ts'
import { isOwnCard, type MethodTrace, pathOf, sourceOf, type Traced } from './method-trace.ts'
import type { Heard } from './secrets.ts'
import type { Untyped } from './vendors.ts'

const INVOKER = /^e\d+(_|$)/
/** A template's expression is short. A longer function has too many words to be used as a field's name. */
const EXPRESSION_CHARACTERS = 160
const COMPILERS_WORDS =
  /^(\$\w+|_ctx|args|common_vendor|detail|event|function|return|target|unref|isRef|value|null|trim)$/

/** The names that a minifier has left in a handler, beginning with its own. */
function namesIn(handler: AnyFunction): string[] {
  const source = sourceOf(handler)
  const words = (source.length <= EXPRESSION_CHARACTERS && source.match(/[\w$]+/g)) || []
  return [handler.name.replace(/^bound /, ''), ...words].filter(
    (word) => word.length > 2 && !COMPILERS_WORDS.test(word),
  )
}

/** The function that a template names, or calls. */
function nameOf(handler: AnyFunction): string | undefined {
  const called = /^[^{]*=>[^{(]*?([\w$]{3,})\(/.exec(sourceOf(handler))?.[1]
  return [handler.name.replace(/^bound /, ''), called].find((name) => name && name.length > 2)
}

/** Returns a function that starts watching an instance's handlers, if the instance is Vue's. */
export function createVueWatcher(
  kernel: Kernel,
  trace: MethodTrace,
  hear: (heard: Heard) => void,
): (instance: Untyped) => void {
  const watched = new WeakSet<object>()

  function watchInvoker(instance: Untyped, key: string, traced: Traced): void {
    const invoker = instance[key]
    let handler = invoker.value
    let type = ''
    // Wrap the handler as it is read, because the runtime calls a tap's handler in a timer,
    // and a render may replace it first.
    Object.defineProperty(invoker, 'value', {
      enumerable: true,
      set(value) {
        handler = value
      },
      get() {
        const own = handler
        // A function from Vue's `methods` is already traced under its own name.
        if (typeof own !== 'function' || instance.$vm.$options?.methods?.[nameOf(own) || '']) return own
        const name = own.name.length > 2 ? own.name : `${type} handler`
        return observed(own, (call) => traced(name, own, call), kernel.guard)
      },
    })
    kernel.patch(instance, key, ({ args: [event] }) => {
      type = event?.type
      if (!event?.currentTarget) return
      const [first] = [].concat(handler) as AnyFunction[]
      const known = typeof first === 'function' ? first : undefined
      hear({
        event,
        handler: (known && nameOf(known)) || key.replace(/_.*/, ''),
        dataset: event.currentTarget.dataset,
        hints: known ? namesIn(known) : [],
      })
    })
    watched.add(instance[key])
  }

  return (instance) => {
    if (!instance?.$vm || watched.has(instance) || isOwnCard(instance)) return
    watched.add(instance)
    const traced = trace.register({ path: pathOf(instance) })
    function watchInvokers(): void {
      for (const key of Object.keys(instance))
        if (INVOKER.test(key) && instance[key]?.value && !watched.has(instance[key]))
          watchInvoker(instance, key, traced)
    }
    watchInvokers()
    // Check again at each `setData`, the only way in which a new handler's name reaches the template.
    kernel.patch(instance, 'setData', watchInvokers)
  }
}
