/**
 * Walks the page and lists what is visible. It follows the layout instead of the markup, and skips what is out of view.
 */
import { INDICATOR_TAG } from '../dom/elements.ts'
import { visibleArea } from '../dom/visible-area.ts'
import { CLOSED_ROOT, mayHaveClosedRoot } from './closed-roots.ts'
import { type Cut, charactersWithin, cutOf, ELLIPSIS } from './cut-text.ts'
import { type Backdrop, canvasOf, createLayers } from './layers.ts'
import {
  alphaOf,
  type Box,
  FAINTEST,
  hasArea,
  isFadingIn,
  isOpaque,
  leftByClipPath,
  OPAQUE,
  overlap,
} from './paint.ts'
import { BLOCKED, STARRED, starred } from './private.ts'
import { textRoleOf, wholeOf } from './roles.ts'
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
  backdrop: Backdrop
  cut?: Cut | undefined
  /** The parent clips its overflow. */
  isFramed?: boolean
  track?: Track | undefined
}

const UNDRAWN = /^(script|style|noscript|template|head|defs|title)$/
const MAX_SIGHTS = 300
const MAX_CHARACTERS = 500
/** After this many consecutive children below the screen, the rest of a list is assumed to be below too. */
const BELOW_IN_A_ROW = 20
/** Surrounds struck-out text, as in Markdown. */
const STRUCK = '~~'
const STRUCK_TWICE = /~~(\s*)~~/g

export function scanScreen({ leads, onMet, startOf }: ScanOptions): Scan {
  const { left, top, width, height } = visibleArea()
  const screen = { left, top, right: left + width, bottom: top + height }
  const found: { sight: Sight; parent: Element; box: Box; block?: Element }[] = []
  const layers = createLayers()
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
    if (layers.blendsIn(parent, style, box, around.backdrop)) return
    let shown = around.isStarred ? starred(text) : text
    if (text.slice(length).trim()) shown = startOf(shown, length).replace(/\s+$/, '') + ELLIPSIS
    if (around.isStruck) shown = shown.replace(/\S(?:[\s\S]*\S)?/, `${STRUCK}$&${STRUCK}`)
    const { block, role, track } = around
    if (continues) last.sight.text += box.top >= last.box.bottom ? ` ${shown}` : shown
    else add({ element: block, role, text: shown, top: box.top, track }, parent, box, block)
  }

  function add(sight: Sight, parent: Element, box: Box, block?: Element): void {
    if (found.length < MAX_SIGHTS) found.push({ sight, parent, box, block })
  }

  /** Returns true if the element is below the screen. */
  function visitElement(element: Element, around: Surroundings): boolean {
    const { localName } = element
    if (UNDRAWN.test(localName) || localName === INDICATOR_TAG) return false
    // A filtered list hides its rows with an inline style, which is far cheaper to check than each row's layout.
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
    const backdrop = isSeen
      ? layers.notePaint({ element, box: part }, style, around.backdrop)
      : around.backdrop
    if (isSeen && isLifted && opacity > OPAQUE && (localName === 'img' || isOpaque(style)))
      layers.noteCover({ element, box: part })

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
    const role = isInEditor ? undefined : textRoleOf(element)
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

  function isWithinText(block: Element): boolean {
    return found[found.length - 1]?.block === block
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
  const sights = joinRows(
    found.filter(({ parent, box }) => !layers.isCovered(parent, box)).map(({ sight }) => sight),
  )
  const background = layers.background()
  // A page that shows only a CSS background image is not blank.
  if (sights.length === 0 && background) sights.push({ element: background, role: 'image', text: '', top })
  return { screen: sights, mayMissText }
}

function isFoldedAway(element: Element): boolean {
  const parent = element.parentElement
  return parent?.localName === 'details' && !parent.hasAttribute('open') && element.localName !== 'summary'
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
