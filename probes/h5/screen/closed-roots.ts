/** A script cannot read a closed shadow root, or even test for one, so these functions guess from indirect signs. */
import { drawsNothing } from '../dom/transparency.ts'
import { hasPseudoElement } from './paint.ts'

export const CLOSED_ROOT = 'closed shadow root'

const HOSTS = /-|^(div|span|section|article|aside|main|header|footer|nav|p)$/

/** Any custom element without an open root may have a closed one, even if it also has children. */
export function mayHaveClosedRoot(element: Element): boolean {
  const { localName } = element
  return localName.indexOf('-') > 0 && !element.shadowRoot && !!window.customElements?.get(localName)
}

/** Whether an empty element takes up space that neither its markup nor its style explains. */
export function showsClosedRoot(element: Element, style: CSSStyleDeclaration): boolean {
  if (element.firstChild || element.shadowRoot || !HOSTS.test(element.localName)) return false
  if (mayHaveClosedRoot(element) && drawsNothing(element)) return true
  return isSizedByContent(element as HTMLElement, style) && !hasPseudoElement(element)
}

function isSizedByContent(element: HTMLElement, style: CSSStyleDeclaration): boolean {
  const sum = (...lengths: string[]): number =>
    lengths.reduce((total, length) => total + (Number.parseFloat(length) || 0), 1)
  if (style.display === 'inline')
    return (
      element.offsetWidth >
      sum(style.paddingLeft, style.paddingRight, style.borderLeftWidth, style.borderRightWidth)
    )
  const { parentElement } = element
  return (
    style.display === 'block' &&
    style.position === 'static' &&
    style.aspectRatio === 'auto' &&
    style.minHeight === '0px' &&
    !element.isContentEditable &&
    String(element.computedStyleMap?.().get('height')) === 'auto' &&
    element.clientHeight > sum(style.paddingTop, style.paddingBottom) &&
    !!parentElement &&
    getComputedStyle(parentElement).display === 'block'
  )
}
