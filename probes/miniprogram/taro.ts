/** Taro sends every event to one method, and keeps an element's `dataset` and handlers in a tree of its own. */
import type { Kernel } from '../core/kernel.ts'
import { type MethodTrace, pathOf, type Traced } from './method-trace.ts'
import type { Heard } from './secrets.ts'
import type { Untyped } from './vendors.ts'

const LABEL_CHARACTERS = 30

/** Returns a function that finds out what it can about an event that reached a framework's runtime. */
export function createTaroReader(
  kernel: Kernel,
  trace: MethodTrace,
): (event: Untyped, handler: string) => Heard {
  const tree = typeof document === 'object' ? document : undefined
  const watched = new WeakSet<object>()
  const pages = new Map<string | undefined, Traced>()

  function traceHandlers(element: Untyped, path: string | undefined): void {
    if (watched.has(element) || /^tapline-/.test(element.id)) return
    watched.add(element)
    const traced = pages.get(path) || trace.register({ path })
    pages.set(path, traced)
    kernel.patch(element, 'dispatchEvent', (call) => {
      const { type } = call.args[0]
      const [handler] = element.__handlers?.[type] || []
      const end = handler && traced(nameOf(handler) || `${type} handler`, () => {}, call)
      // The result of `dispatchEvent` is not the handler's result, so record none.
      return end && (() => void end(undefined))
    })
  }

  return (event, handler) => {
    const { id, dataset: { sid = id, ...dataset } = {} } = event.currentTarget
    const element: Untyped = tree?.getElementById?.(sid)
    if (!element?.props) return { event, handler, dataset, hints: [] }
    traceHandlers(element, pathOf(getCurrentPages().slice(-1)[0]))
    const { textContent } = element
    const { password, type, name, placeholder, class: classes } = element.props
    return {
      event,
      handler: nameOf(element.__handlers?.[event.type]?.[0]) || handler,
      dataset: { ...dataset, ...element.dataset },
      hints: [password && 'password', type, name, placeholder, classes, element.nodeName],
      text: textContent?.length <= LABEL_CHARACTERS ? textContent : undefined,
    }
  }
}

/** Returns undefined if the handler has no name, a minified name, or just the name of its attribute. */
function nameOf(handler: Untyped): string | undefined {
  const name = (handler?.oldHandler || handler)?.name?.replace(/^bound /, '')
  return name?.length > 2 && !/^(on(Click|Input|Change)|value)$/.test(name) ? name : undefined
}
