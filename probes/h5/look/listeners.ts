import type { FoundListener } from '../../core/inspect-wire.ts'
import { selectorOf } from '../dom/elements.ts'
import { lineageOf } from '../dom/scrollers.ts'
import type { AddedListener, PageKernel } from '../early/notes.ts'

export type ListenerKernel = Pick<PageKernel, 'guard' | 'early'>
type Found = Omit<FoundListener, 'on'>

const MAX_LISTENERS = 30
const TEXT_LENGTH = 300
/** The input events that can bubble from the element to an ancestor's listener. */
const BUBBLING_INPUT = /^(click|dblclick|contextmenu|submit|input|change|touch\w+|(pointer|mouse)(down|up))$/
const OWN_FRAME = '/__tapline/'

/** Returns the element's own listeners, then the ancestors' listeners that receive its input events. */
export function listenersOf(element: Element, kernel: ListenerKernel): FoundListener[] {
  // Each of the probe's listeners is wrapped by `guard`, so the wrapper's source identifies them.
  const ownText = textOf(kernel.guard(() => {}))
  const found: FoundListener[] = []
  for (const target of [...lineageOf(element), document, window]) {
    const added = (kernel.early?.listeners.get(target) || []).filter((one) => !isOfFramework(one, target))
    const all = [...propListeners(target), ...propertyListeners(target), ...added.map(addedListener)]
    for (const listener of all) {
      if (!listener || listener.text === ownText) continue
      if (target === element || BUBBLING_INPUT.test(listener.type))
        found.push({ ...listener, on: nameOf(target, element) })
    }
  }
  return found.slice(0, MAX_LISTENERS)
}

function nameOf(target: object, element: Element): string {
  if (target === element) return 'self'
  if (target instanceof Element) return selectorOf(target)
  return target === window ? 'window' : 'document'
}

/** Reads an own property without running any of the app's getters. */
function own(owner: unknown, key: PropertyKey): unknown {
  return owner ? Object.getOwnPropertyDescriptor(owner, key)?.value : undefined
}

function keysOf(owner: unknown): PropertyKey[] {
  return owner && typeof owner === 'object' ? Reflect.ownKeys(owner) : []
}

function textOf(handler: unknown): string {
  return typeof handler === 'function' ? Function.prototype.toString.call(handler).slice(0, TEXT_LENGTH) : ''
}

function describe(type: string, via: string, handler: unknown): Found {
  const name = own(handler, 'name')
  return { type, via, name: typeof name === 'string' && name ? name : undefined, text: textOf(handler) }
}

/** Whether this is React's or Vue's own listener, which only passes events on to the handlers in the props. */
function isOfFramework({ args: [, handler] }: AddedListener, target: object): boolean {
  const isVues = own(handler, 'attached') !== undefined && own(handler, 'value') !== undefined
  const hasReact = keysOf(target).some((key) => /^_+react(Listening|Events|Container)/.test(String(key)))
  return isVues || (hasReact && /^bound dispatch\w*Event$/.test(String(own(handler, 'name'))))
}

function addedListener({ args: [type, handler, options], site }: AddedListener): Found | undefined {
  if (!handler || (own(options, 'signal') as AbortSignal | undefined)?.aborted) return undefined
  const frames = String(site.stack)
    .split('\n')
    .filter((frame) => /:\d+/.test(frame) && !frame.includes(OWN_FRAME))
  if (frames.length === 0 && String(site.stack).includes(OWN_FRAME)) return undefined
  const flags = ['capture', 'passive', 'once'].filter((flag) => own(options, flag) === true)
  if (options === true) flags.push('capture')
  if (own(options, 'passive') === false) flags.push('not passive')
  return {
    ...describe(typeof type === 'string' ? type : '?', 'addEventListener', handler),
    options: flags.length > 0 ? flags : undefined,
    stack: frames.join('\n'),
  }
}

function propertyListeners(target: object): Found[] {
  const found: Found[] = []
  for (const key in target) {
    // The window's other keys are the app's globals.
    if (!/^on[a-z]+$/.test(key) || !(key in HTMLElement.prototype)) continue
    const handler: unknown = Reflect.get(target, key)
    // React gives an element an empty `onclick`, to work around a Safari bug.
    if (typeof handler !== 'function' || /\{\s*\}$/.test(textOf(handler))) continue
    found.push(describe(key.slice(2), key, handler))
  }
  return found
}

function propListeners(target: object): Found[] {
  const found: Found[] = []
  for (const key of keysOf(target)) {
    const isReact = /^__react(Props|EventHandlers)\$/.test(String(key))
    if (!isReact && !/^(Symbol\()?_vei\b/.test(String(key))) continue
    const props = own(target, key)
    for (const prop of keysOf(props).map(String)) {
      const handlers = isReact ? own(props, prop) : own(own(props, prop), 'value')
      const type = prop.replace(/^on:?|(Capture|Once|Passive)+$/g, '').toLowerCase()
      for (const handler of ([] as unknown[]).concat(handlers)) {
        if (/^on[A-Z:]/.test(prop) && typeof handler === 'function')
          found.push(describe(type, `${isReact ? 'React' : 'Vue'} ${prop}`, handler))
      }
    }
  }
  return found
}
