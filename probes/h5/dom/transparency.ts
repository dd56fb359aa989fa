import { lineageOf } from './scrollers.ts'

const FAINTEST_OPACITY = 0.05
const NO_COLOUR = /^transparent$|^rgba\(.*, 0\)$|\/ 0\)$/
const DRAWS_ITSELF = 'img,svg,svg *,canvas,video,iframe,embed,object,input,select,textarea,progress,meter,hr'

/** The element, or the ancestor, whose opacity makes it invisible. */
export function fadedBy(element: Element): Element | undefined {
  return lineageOf(element).find((node) => Number(getComputedStyle(node).opacity) < FAINTEST_OPACITY)
}

/** Whether the element's own box paints nothing. Its children may still paint. */
export function drawsNothing(element: Element): boolean {
  const hasText = Array.from(element.childNodes).some(
    (node) => node.nodeType === node.TEXT_NODE && node.nodeValue?.trim(),
  )
  if (hasText || element.matches(DRAWS_ITSELF)) return false
  return [undefined, '::before', '::after'].every((pseudo) => {
    const style = getComputedStyle(element, pseudo)
    if (pseudo && /^(none|normal)?$/.test(style.content)) return true
    return (!pseudo || style.content === '""') && isBlank(style)
  })
}

/** Whether there is a control, and it paints something or has children that may. */
export function isDrawnControl(control: Element | null): boolean {
  return !!control && (control.childElementCount > 0 || !drawsNothing(control))
}

function isBlank(style: CSSStyleDeclaration): boolean {
  const effects = ['background-image', 'box-shadow', 'backdrop-filter', '-webkit-backdrop-filter']
  return (
    NO_COLOUR.test(style.backgroundColor) &&
    !/[1-9]/.test(style.borderWidth) &&
    effects.every((name) => /^(none)?$/.test(style.getPropertyValue(name)))
  )
}
