/** Decides whether text that is laid out on the screen is hidden by what is painted over it or behind it. */
import { INDICATOR_TAG } from '../dom/elements.ts'
import { holds, parentOf } from '../dom/rendered-tree.ts'
import { alphaOf, type Box, hasArea, hasPseudoElement, isSameColour, overlap } from './paint.ts'

interface Painted {
  element: Element
  box: Box
}

/** The plain colour behind some text, and the element that paints it. Undefined if there is no plain colour. */
export type Backdrop = { colour: string; element: Element } | undefined

/** The painted boxes that one scan of the screen has found so far. */
export interface Layers {
  /** Notes what an element paints, and returns the backdrop of its own text. */
  notePaint(one: Painted, style: CSSStyleDeclaration, behind: Backdrop): Backdrop
  /** Notes an opaque box that may lie over other elements. */
  noteCover(cover: Painted): void
  /** Whether text has its backdrop's colour, with nothing else painted there to make it stand out. */
  blendsIn(parent: Element, style: CSSStyleDeclaration, box: Box, backdrop: Backdrop): boolean
  /** Call this only after every cover has been noted. */
  isCovered(parent: Element, box: Box): boolean
  /** The last element that was noted with a background image. */
  background(): Element | undefined
}

const PICTURES = /^(img|canvas|video|svg|iframe)$/

export function createLayers(): Layers {
  const covers: Painted[] = []
  const painted: Painted[] = []
  let background: Element | undefined

  function notePaint(one: Painted, style: CSSStyleDeclaration, behind: Backdrop): Backdrop {
    const { element } = one
    const colour = style.backgroundColor
    const hasImage = style.backgroundImage !== 'none'
    const alpha = alphaOf(colour)
    if (hasImage) background = element
    if (!hasImage && alpha === 0 && !PICTURES.test(element.localName)) return behind
    painted.push(one)
    return !hasImage && alpha === 1 ? { colour, element } : undefined
  }

  function blendsIn(parent: Element, style: CSSStyleDeclaration, box: Box, backdrop: Backdrop): boolean {
    if (!backdrop || !isSameColour(style.color, backdrop.colour) || parent instanceof SVGElement) return false
    const isOutlined = style.textShadow !== 'none' || Number.parseFloat(style.webkitTextStrokeWidth) > 0
    if (isOutlined || !isSameColour(style.webkitTextFillColor || style.color, backdrop.colour)) return false
    for (let node: Node | null = parent; node; node = node === backdrop.element ? null : parentOf(node))
      if (node instanceof Element && hasPseudoElement(node)) return false
    const isOther = (element: Element): boolean =>
      !holds(element, parent) && element.localName !== INDICATOR_TAG
    if (painted.some((one) => hasArea(overlap(one.box, box)) && isOther(one.element))) return false
    return !(parent.getRootNode() as Document).elementsFromPoint(...middleOf(box)).some(isOther)
  }

  function isCovered(parent: Element, box: Box): boolean {
    const [x, y] = middleOf(box)
    const over = covers.filter(
      ({ element, box }) =>
        x >= box.left && x < box.right && y >= box.top && y < box.bottom && !holds(element, parent),
    )
    if (over.length === 0) return false
    const stack = (parent.getRootNode() as Document).elementsFromPoint(x, y)
    const depth = stack.indexOf(parent)
    // An element that takes no taps is missing from the hit-test stack, so we cannot tell whether it is covered.
    return (
      depth > 0 &&
      over.some(({ element }) =>
        stack.slice(0, depth).some((upper) => holds(upper, element) && !holds(upper, parent)),
      )
    )
  }

  return {
    notePaint,
    noteCover: (cover) => void covers.push(cover),
    blendsIn,
    isCovered,
    background: () => background,
  }
}

/** The page's default backdrop. It is white, unless this page or a parent page may have changed it. */
export function canvasOf(root: Element): Backdrop {
  const isPlain = [root, document.body].every((element) => {
    const { colorScheme, backgroundColor, backgroundImage } = getComputedStyle(element)
    return !/dark/.test(colorScheme) && alphaOf(backgroundColor) === 0 && backgroundImage === 'none'
  })
  const isLight = !document.head?.querySelector('meta[name=color-scheme][content*=dark]')
  return isPlain && isLight && window === window.top
    ? { colour: 'rgb(255, 255, 255)', element: root }
    : undefined
}

function middleOf({ left, top, right, bottom }: Box): [x: number, y: number] {
  return [(left + right) / 2, (top + bottom) / 2]
}
