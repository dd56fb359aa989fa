import { BLOCKED, STARRED, starred } from '../screen/private.ts'

const HTML = 'http://www.w3.org/1999/xhtml'
/** These elements hold fallback content, which would wrongly show in a drawing because a drawing runs no scripts. */
const HAS_FALLBACK = /^(noscript|canvas|iframe|video|audio)$/
/** These elements have no box, but still affect what is drawn. */
const BOXLESS = 'select *,source,col,colgroup,br,wbr'
const EMPTY_PICTURE = 'data:image/svg+xml,%3Csvg xmlns="http://www.w3.org/2000/svg"/%3E'

export function isShown(node: Node): boolean {
  if (node.parentElement && HAS_FALLBACK.test(node.parentElement.localName)) return false
  const element = node as Element
  if (element.namespaceURI !== HTML || element.getClientRects().length > 0) return true
  return element.matches(BOXLESS) || getComputedStyle(element).display === 'contents'
}

/** Draws a private element as a plain box, and masked text as stars. Call the two hooks as the page is cloned. */
export function hidePrivate(root: Element): {
  /** Returns false for every node inside a private element. */
  beforeCopy(original: Node): boolean
  afterCopy(copy: Node): void
} {
  // A blocked element's children are skipped, so the next copy is of that element. It is tracked here because
  // the copy of a canvas or a frame loses the attribute that marks it.
  let blocked = root.matches(BLOCKED) ? root : undefined
  return {
    beforeCopy(original) {
      if (blocked) return false
      if (isMarked(original, BLOCKED)) blocked = original as Element
      return true
    },
    afterCopy(copy) {
      if (blocked) drawAsBox(copy as HTMLElement, blocked)
      else if (isMarked(copy, STARRED)) starTexts(copy)
      blocked = undefined
    },
  }
}

/** `instanceof` would miss the elements of a frame. */
function isMarked(node: Node, marks: string): boolean {
  return node.nodeType === Node.ELEMENT_NODE && (node as Element).matches(marks)
}

function drawAsBox(copy: HTMLElement, original: Element): void {
  const { width, height } = original.getBoundingClientRect()
  // `class` is removed too, because the element's `::before` and `::after` are drawn through a class.
  for (const name of [
    'class',
    'value',
    'placeholder',
    'alt',
    'srcset',
    'href',
    'xlink:href',
    'checked',
    'poster',
    'data',
  ])
    copy.removeAttribute(name)
  if (copy.hasAttribute('src')) copy.setAttribute('src', EMPTY_PICTURE)
  copy.textContent = ''
  if (getComputedStyle(original).display === 'inline') copy.style.display = 'inline-block'
  copy.style.cssText += `;box-sizing:border-box;width:${width}px;height:${height}px;background:#999;content:normal`
}

function starTexts(node: Node): void {
  if (node.nodeType === Node.TEXT_NODE) node.nodeValue = starred(node.nodeValue || '')
  node.childNodes.forEach(starTexts)
}
