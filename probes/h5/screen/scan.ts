/**
 * Walks the page and lists what is visible. It follows the layout instead of the markup, and skips what is
 * out of view.
 */
import { INDICATOR_TAG } from '../dom/elements.ts'
import { visibleArea } from '../dom/visible-area.ts'
import { CLOSED_ROOT, mayHaveClosedRoot } from './closed-roots.ts'
import { type Cut, charactersWithin, cutOf, ELLIPSIS } from './cut-text.ts'
import {
  alphaOf,
  type Box,
  FAINTEST,
  hasArea,
  hasPseudoElement,
  isFadingIn,
  isOpaque,
  isSameColour,
  leftByClipPath,
  OPAQUE,
  overlap,
} from './paint.ts'
import { BLOCKED, STARRED, starred } from './private.ts'
import { roleOf, wholeOf } from './roles.ts'
import { type Track, trackOf } from './slides.ts'

export interface Sight {
  element: Element
  role: string
  text: string
  top: number
  /** The carousel that the item may belong to. */
  track?: Track | undefined
}

export interface Scan {
  screen: Sight[]
  /** A frame or a closed shadow root may show text that is not in `screen`. */
  mayMissText: boolean
}

interface ScanOptions {
  /** The elements to visit even if they are out of view, since they may contain a fixed element. */
  leads: Set<Node>
  /** Called with each fixed element and shadow root that the scan finds. */
  onMet(node: Element | ShadowRoot): void
  /** Returns the visible start of a text that is cut off. */
  startOf(text: string, length: number): string
}

interface Painted {
  element: Element
  box: Box
}

/** The context that an element passes to its descendants. */
interface Surroundings {
  clip: Box
  /** The clipping box for descendants that are positioned absolutely. */
  positionedClip: Box
  role: string
  /** The element whose line of text the descendants continue. */
  block: Element
  isStarred: boolean
  isStruck?: boolean
  /** The element or an ancestor is positioned, so it may cover other elements. */
  isLifted?: boolean
  opacity: number
  /** The plain colour behind the descendants, and the element that paints it. */
  backdrop?: { colour: string; element: Element } | undefined
  cut?: Cut | undefined
  /** The parent clips its overflow. */
  isFramed?: boolean
  track?: Track | undefined
}

const UNDRAWN = /^(script|style|noscript|template|head|defs|title)$/
const MAX_SIGHTS = 300
const MAX_CHARACTERS = 500
/**
 * After this many consecutive children below the screen, the rest of a list is assumed to be below it too.
 */
const BELOW_IN_A_ROW = 20
const PICTURES = /^(img|canvas|video|svg|iframe)$/
/** Surrounds struck-out text, as in Markdown. */
const STRUCK = '~~'
const STRUCK_TWICE = /~~(\s*)~~/g

export function scanScreen({ leads, onMet, startOf }: ScanOptions): Scan {
  const { left, top, width, height } = visibleArea()
  const screen = { left, top, right: left + width, bottom: top + height }
  const found: { sight: Sight; parent: Element; box: Box; block?: Element }[] = []
  const covers: Painted[] = []
  const painted: Painted[] = []
  let background: Element | undefined
  let mayMissText = false
  const range = document.createRange()

  function visitChildren(parent: Element, style: CSSStyleDeclaration, around: Surroundings): void {
    const slotted =
      parent.localName === 'slot' ? (parent as HTMLSlotElement).assignedNodes({ flatten: true }) : []
    if (parent.shadowRoot) onMet(parent.shadowRoot)
    let below = 0
    const visit = (child: Node): void => {
      if (child.nodeType === Node.TEXT_NODE) {
        if (below < BELOW_IN_A_ROW) visitText(child as Text, parent, style, around)
      } else if (child.nodeType === Node.ELEMENT_NODE && (below < BELOW_IN_A_ROW || leads.has(child)))
        below = visitElement(child as Element, around) ? below + 1 : 0
    }
    if (slotted.length > 0) slotted.forEach(visit)
    else
      for (let child = (parent.shadowRoot || parent).firstChild; child; child = child.nextSibling)
        visit(child)
  }

  function visitText(node: Text, parent: Element, style: CSSStyleDeclaration, around: Surroundings): void {
    const last = found[found.length - 1]
    const continues = last?.block === around.block
    const text = node.data.slice(0, MAX_CHARACTERS)
    if (!text.trim()) {
      if (continues) last.sight.text += ' '
      return
    }
    range.selectNodeContents(node)
    const box = overlap(range.getBoundingClientRect(), around.clip)
    // Gradient text has a transparent colour, but is visible.
    const isInked = alphaOf(style.color) >= FAINTEST || style.backgroundImage !== 'none'
    if (style.visibility !== 'visible' || !isInked) return
    const length =
      around.cut && hasArea(box)
        ? charactersWithin(around.cut, node, text.length, Number.parseFloat(style.fontSize))
        : text.length
    if (!hasArea(box) || length === 0) {
      if (continues && around.cut?.hasEllipsis && !last.sight.text.trim().endsWith(ELLIPSIS))
        last.sight.text += ELLIPSIS
      return
    }
    if (blendsIn(parent, style, box, around)) return
    let shown = around.isStarred ? starred(text) : text
    if (text.slice(length).trim()) shown = startOf(shown, length).replace(/\s+$/, '') + ELLIPSIS
    if (around.isStruck) shown = shown.replace(/\S(?:[\s\S]*\S)?/, `${STRUCK}$&${STRUCK}`)
    const { block, role, track } = around
    if (continues) last.sight.text += box.top >= last.box.bottom ? ` ${shown}` : shown
    else add({ element: block, role, text: shown, top: box.top, track }, parent, box, block)
  }

  /**
   * Whether the text has its background's colour, with nothing else painted there that could make it stand
   * out.
   */
  function blendsIn(
    parent: Element,
    style: CSSStyleDeclaration,
    box: Box,
    { backdrop }: Surroundings,
  ): boolean {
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

  function add(sight: Sight, parent: Element, box: Box, block?: Element): void {
    if (found.length < MAX_SIGHTS) found.push({ sight, parent, box, block })
  }

  /** Returns true if the element is below the screen. */
  function visitElement(element: Element, around: Surroundings): boolean {
    const { localName } = element
    if (UNDRAWN.test(localName) || localName === INDICATOR_TAG) return false
    // A filtered list hides its rows with an inline style, which is far cheaper to check than each row's
    // layout.
    if ((element as HTMLElement).style?.display === 'none') return false
    const box = element.getBoundingClientRect()
    if (hasArea(box) && !hasArea(overlap(box, screen)) && !leads.has(element)) return box.top >= screen.bottom
    const style = getComputedStyle(element)
    const { display, position } = style
    if (display === 'none' || isFoldedAway(element)) return false
    const ownOpacity = Number(style.opacity)
    if (ownOpacity < FAINTEST && !isFadingIn(element)) return false
    if (position === 'absolute' && /^rect\((?:[01]px,? ?){4}\)$/.test(style.clip)) return false

    let outer = { fixed: screen, absolute: around.positionedClip }[position] || around.clip
    const { clipPath } = style
    const isShaped = /\(/.test(clipPath)
    if (isShaped) outer = overlap(outer, leftByClipPath(clipPath, box))
    if (isShaped && !hasArea(outer)) return false
    const part = overlap(box, outer)
    const isSeen = hasArea(part) && style.visibility === 'visible'
    if (position === 'fixed') onMet(element)
    const opacity = around.opacity * ownOpacity
    const isLifted = around.isLifted || position !== 'static'
    const backdrop = isSeen ? notePaint({ element, box: part }, style, around) : around.backdrop
    if (isSeen && isLifted && opacity > OPAQUE && (localName === 'img' || isOpaque(style)))
      covers.push({ element, box: part })

    const isInEditor = around.role === 'field'
    const whole: [string, string] | undefined = element.matches(BLOCKED)
      ? ['private', '']
      : wholeOf(element, style, isInEditor)
    mayMissText ||=
      isSeen && (localName === 'iframe' || whole?.[0] === CLOSED_ROOT || mayHaveClosedRoot(element))
    const isStarred = around.isStarred || element.matches(STARRED)
    if (whole) {
      const [role, text] = whole
      if (isSeen)
        add(
          { element, role, text: isStarred ? starred(text) : text.slice(0, MAX_CHARACTERS), top: part.top },
          element,
          part,
        )
      return false
    }

    const isInline = display === 'inline' || display === 'contents'
    // The overflow of the root and of the body applies to the viewport.
    const cuts = !isInline && style.overflow !== 'visible' && localName !== 'body' && localName !== 'html'
    const clip = cuts ? part : outer
    const role = isInEditor ? undefined : roleOf(element)
    const isMoved = style.transform !== 'none'
    const isInFlow = position !== 'absolute' && position !== 'fixed'
    const lineCut = isInline && isInFlow ? around.cut : undefined
    const isBlock = role
      ? !(role === 'link' && isInline && isWithinText(around.block))
      : !isInline && !around.role
    const countBefore = found.length
    visitChildren(element, style, {
      clip,
      positionedClip: position === 'static' && !isMoved && !isShaped ? around.positionedClip : clip,
      role: (isBlock && role) || around.role,
      block: isBlock ? element : around.block,
      isStarred,
      isStruck:
        /line-through/.test(style.textDecorationLine) ||
        (!!around.isStruck && isInFlow && !display.startsWith('inline-')),
      isLifted,
      opacity,
      backdrop,
      cut: cuts ? cutOf(style, box) : lineCut,
      isFramed: cuts,
      track: around.track || (around.isFramed && isMoved ? trackOf(element) : undefined),
    })
    const last = found[found.length - 1]
    if (!isInline && !isBlock && last?.block === around.block) last.sight.text += ' '
    // A button that shows only an icon is named by its label.
    const label = role && isSeen && found.length === countBefore && element.getAttribute('aria-label')
    if (label) add({ element, role, text: isStarred ? starred(label) : label, top: part.top }, element, part)
    if (localName === 'svg' && isSeen && !around.role && found.length === countBefore)
      add({ element, role: 'image', text: '', top: part.top }, element, part)
    return false
  }

  /** Notes what the element paints. Returns the plain colour behind its text, if there is one. */
  function notePaint(
    one: Painted,
    style: CSSStyleDeclaration,
    around: Surroundings,
  ): Surroundings['backdrop'] {
    const { element } = one
    const colour = style.backgroundColor
    const hasImage = style.backgroundImage !== 'none'
    const alpha = alphaOf(colour)
    if (hasImage) background = element
    if (!hasImage && alpha === 0 && !PICTURES.test(element.localName)) return around.backdrop
    painted.push(one)
    return !hasImage && alpha === 1 ? { colour, element } : undefined
  }

  function isWithinText(block: Element): boolean {
    return found[found.length - 1]?.block === block
  }

  function isCovered({ parent, box }: (typeof found)[number]): boolean {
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

  const root = document.documentElement
  const backdrop = canvasOf(root)
  visitElement(root, {
    clip: screen,
    positionedClip: screen,
    role: '',
    block: root,
    isStarred: false,
    opacity: 1,
    backdrop,
  })
  const sights = joinRows(found.filter((one) => !isCovered(one)).map(({ sight }) => sight))
  // A page that shows only a CSS background image is not blank.
  if (sights.length === 0 && background) sights.push({ element: background, role: 'image', text: '', top })
  return { screen: sights, mayMissText }
}

/** The page's default backdrop. It is white, unless this page or a parent page may have changed it. */
function canvasOf(root: Element): Surroundings['backdrop'] {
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

function isFoldedAway(element: Element): boolean {
  const parent = element.parentElement
  return parent?.localName === 'details' && !parent.hasAttribute('open') && element.localName !== 'summary'
}

/** Whether `inner` is `outer` or is rendered inside it, across slots and shadow roots. */
function holds(outer: Element, inner: Node | null): boolean {
  for (let node = inner; node; node = parentOf(node)) if (node === outer) return true
  return false
}

export function parentOf(node: Node): Node | null {
  return (node as Element).assignedSlot || node.parentNode || (node as ShadowRoot).host || null
}

/** Joins texts that are side by side, such as a name and its amount, into one line. */
function joinRows(sights: Sight[]): Sight[] {
  const rows: Sight[] = []
  for (const sight of sights) {
    sight.text = sight.text.replace(STRUCK_TWICE, '$1').replace(/\s+/g, ' ').trim().slice(0, MAX_CHARACTERS)
    const last = rows[rows.length - 1]
    const isBeside =
      last &&
      !last.role &&
      !sight.role &&
      // Two slides are side by side only while they move.
      !(sight.track || last.track) &&
      Math.abs(last.top - sight.top) < 8 &&
      last.element.parentNode?.contains(sight.element)
    if (isBeside) last.text += ` ${sight.text}`
    else rows.push(sight)
  }
  return rows
}
