export const INDICATOR_TAG = 'tapline-indicator'
export const CONTROLS = 'a,button,input,select,textarea,label,summary,[role=button],[onclick]'

const LABEL_LENGTH = 40
const MAX_SELECTOR_STEPS = 6

/** Returns the event's innermost target, even inside a shadow root, or undefined if the target is part of the card. */
export function targetOf(event: Event): Element | undefined {
  const path = event.composedPath ? event.composedPath() : [event.target]
  // The card may be within one of the app's shadow roots.
  const isOurs = path.some((node) => (node as Element).localName === INDICATOR_TAG)
  return path[0] instanceof Element && !isOurs ? path[0] : undefined
}

/** Returns a short selector that matches only this element, if one exists within `MAX_SELECTOR_STEPS` ancestors. */
export function selectorOf(element: Element): string {
  const root = (element.getRootNode ? element.getRootNode() : document) as Document | ShadowRoot
  let selector = ''
  let node: Element | null = element
  for (let steps = 0; node && steps < MAX_SELECTOR_STEPS; steps++, node = node.parentElement) {
    selector = stepOf(node) + (selector && ` > ${selector}`)
    if (root.querySelectorAll(selector).length < 2) break
  }
  const host = (root as ShadowRoot).host
  return host instanceof Element ? `${selectorOf(host)} ${selector}` : selector
}

function stepOf(element: Element): string {
  const isPlain = (name: string | null): boolean => /^[a-z_][\w-]*$/i.test(name || '')
  const tag = isPlain(element.localName) ? element.localName : '*'
  // A form's `id` property can be one of its fields, so attributes are read instead.
  const id = element.getAttribute('id')
  if (isPlain(id)) return `${tag}#${id}`
  const attribute = ['data-testid', 'name'].find((name) => isPlain(element.getAttribute(name)))
  const classes = (element.getAttribute('class') || '').split(/\s+/).filter(isPlain).slice(0, 2)
  const step =
    tag + (attribute ? `[${attribute}=${element.getAttribute(attribute)}]` : ['', ...classes].join('.'))
  const siblings = Array.from(element.parentElement ? element.parentElement.children : [])
  const isAmbiguous = siblings.some((sibling) => sibling !== element && sibling.matches(step))
  return isAmbiguous ? `${step}:nth-child(${siblings.indexOf(element) + 1})` : step
}

/** Whether the element's text may include something that was typed, or code, so that it cannot be a label. */
export function mayHoldTyping(element: Element): boolean {
  return (
    (element as HTMLElement).isContentEditable ||
    element.matches('textarea,select,html,body') ||
    !!element.querySelector('textarea,[contenteditable],script,style')
  )
}

/** Returns what a person would call the element. The label never includes text that they typed. */
export function labelOf(element: Element): string {
  const isButton = element.matches('input[type=button],input[type=submit]')
  const attributes = ['aria-label', 'placeholder', 'alt'].concat(isButton ? 'value' : [])
  const named = attributes.map((name) => element.getAttribute(name)).find(Boolean)
  const label = named || (mayHoldTyping(element) ? '' : element.textContent || '')
  return label.slice(0, 400).replace(/\s+/g, ' ').trim().slice(0, LABEL_LENGTH)
}

/** Describes a logged DOM node briefly instead of copying it, because frameworks attach their whole tree to nodes. */
export function describeNode(value: object): string | undefined {
  if (value === window) return '[Window]'
  if (!(value instanceof Node)) return undefined
  if (!(value instanceof Element)) return `[${value.nodeName}]`
  const label = labelOf(value)
  return `[${stepOf(value)}${label && ` "${label}"`}]`
}

/** The app's elements at a point of the viewport, topmost first. */
export function elementsAt(x: number, y: number): Element[] {
  const elements = document.elementsFromPoint ? document.elementsFromPoint(x, y) : []
  return elements.filter((element) => element.localName !== INDICATOR_TAG)
}
