/** Reads what can be seen of the page. It follows the layout and not the markup, and skips what is out of view. */
import { INDICATOR_TAG } from '../dom/elements.ts'
import { visibleArea } from '../dom/visible-area.ts'
import { BLOCKED, STARRED, starred } from './private.ts'
import { roleOf, wholeOf } from './roles.ts'

export interface Sight {
  element: Element
  role: string
  text: string
  top: number
}

interface Box {
  left: number
  top: number
  right: number
  bottom: number
}

/** What an element hands down to those within it. */
interface Surroundings {
  clip: Box
  /** What is left for one that is positioned absolutely. */
  positionedClip: Box
  role: string
  /** The element whose line of text they continue. */
  block: Element
  isStarred: boolean
}

const UNDRAWN = /^(script|style|noscript|template|head|defs|title)$/
const MAX_SIGHTS = 300
const MAX_CHARACTERS = 500
/** After this many children below the screen, the rest of a list is taken to be there too. */
const BELOW_IN_A_ROW = 20
const FAINTEST = 0.1

function overlap(a: Box, b: Box): Box {
  return {
    left: Math.max(a.left, b.left),
    top: Math.max(a.top, b.top),
    right: Math.min(a.right, b.right),
    bottom: Math.min(a.bottom, b.bottom),
  }
}

/** Text for screen readers is cut down to one pixel. */
const hasArea = ({ left, top, right, bottom }: Box): boolean => right - left > 1.5 && bottom - top > 1.5
const alphaOf = (colour: string): number =>
  Number(/^rgba\(.*, ([\d.]+)\)$|\/ ([\d.]+)\)$/.exec(colour)?.slice(1).find(Boolean) ?? 1)

/**
 * `leads` holds the elements to look into even if they are out of view, since a fixed element may be within them. The
 * fixed elements and shadow roots that are met are passed to `onMet`.
 */
export function scanScreen(leads: Set<Node>, onMet: (node: Element | ShadowRoot) => void): Sight[] {
  const { left, top, width, height } = visibleArea()
  const screen = { left, top, right: left + width, bottom: top + height }
  const found: { sight: Sight; parent: Element; box: Box; block?: Element }[] = []
  const covers: { element: Element; box: Box }[] = []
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
    // Text that shows a gradient through itself is transparent too.
    const isInked = alphaOf(style.color) >= FAINTEST || style.backgroundImage !== 'none'
    if (!hasArea(box) || style.visibility !== 'visible' || !isInked) return
    const shown = around.isStarred ? starred(text) : text
    if (continues) last.sight.text += box.top >= last.box.bottom ? ` ${shown}` : shown
    else
      add({ element: around.block, role: around.role, text: shown, top: box.top }, parent, box, around.block)
  }

  function add(sight: Sight, parent: Element, box: Box, block?: Element): void {
    if (found.length < MAX_SIGHTS) found.push({ sight, parent, box, block })
  }

  /** True if it lies below the screen. */
  function visitElement(element: Element, around: Surroundings): boolean {
    const { localName } = element
    if (UNDRAWN.test(localName) || localName === INDICATOR_TAG) return false
    const box = element.getBoundingClientRect()
    if (hasArea(box) && !hasArea(overlap(box, screen)) && !leads.has(element)) return box.top >= screen.bottom
    const style = getComputedStyle(element)
    const { display, position } = style
    if (display === 'none' || Number(style.opacity) < FAINTEST || isFoldedAway(element)) return false
    if (position === 'absolute' && /^rect\((?:[01]px,? ?){4}\)$/.test(style.clip)) return false

    const outer = { fixed: screen, absolute: around.positionedClip }[position] || around.clip
    const part = overlap(box, outer)
    const isSeen = hasArea(part) && style.visibility === 'visible'
    if (position === 'fixed') onMet(element)
    const isOpaque = position !== 'static' && (localName === 'img' || alphaOf(style.backgroundColor) > 0.9)
    if (isSeen && isOpaque) covers.push({ element, box: part })

    const whole: [string, string] | undefined = element.matches(BLOCKED)
      ? ['private', '']
      : wholeOf(element, style)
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
    // The overflow of the root and of the body is the screen's own.
    const cuts = !isInline && style.overflow !== 'visible' && localName !== 'body' && localName !== 'html'
    const clip = cuts ? part : outer
    const role = roleOf(element)
    const isBlock = role
      ? !(role === 'link' && isInline && isWithinText(around.block))
      : !isInline && !around.role
    const countBefore = found.length
    visitChildren(element, style, {
      clip,
      positionedClip: position === 'static' && style.transform === 'none' ? around.positionedClip : clip,
      role: (isBlock && role) || around.role,
      block: isBlock ? element : around.block,
      isStarred,
    })
    const last = found[found.length - 1]
    if (!isInline && !isBlock && last?.block === around.block) last.sight.text += ' '
    // A button that shows only an icon goes by its label.
    const label = role && isSeen && found.length === countBefore && element.getAttribute('aria-label')
    if (label) add({ element, role, text: isStarred ? starred(label) : label, top: part.top }, element, part)
    if (localName === 'svg' && isSeen && !around.role && found.length === countBefore)
      add({ element, role: 'image', text: '', top: part.top }, element, part)
    return false
  }

  function isWithinText(block: Element): boolean {
    return found[found.length - 1]?.block === block
  }

  function isCovered({ parent, box }: (typeof found)[number]): boolean {
    const [x, y] = [(box.left + box.right) / 2, (box.top + box.bottom) / 2]
    const over = covers.filter(
      ({ element, box }) =>
        x >= box.left && x < box.right && y >= box.top && y < box.bottom && !holds(element, parent),
    )
    if (over.length === 0) return false
    const stack = (parent.getRootNode() as Document).elementsFromPoint(x, y)
    const depth = stack.indexOf(parent)
    // One that takes no taps is not in the stack, and then nothing says which is on top.
    return (
      depth > 0 &&
      over.some(({ element }) =>
        stack.slice(0, depth).some((upper) => holds(upper, element) && !holds(upper, parent)),
      )
    )
  }

  const root = document.documentElement
  visitElement(root, { clip: screen, positionedClip: screen, role: '', block: root, isStarred: false })
  return joinRows(found.filter((one) => !isCovered(one)).map(({ sight }) => sight))
}

function isFoldedAway(element: Element): boolean {
  const parent = element.parentElement
  return parent?.localName === 'details' && !parent.hasAttribute('open') && element.localName !== 'summary'
}

/** Whether one is drawn within the other, also through shadow roots and slots. */
function holds(outer: Element, inner: Node | null): boolean {
  for (let node = inner; node; node = parentOf(node)) if (node === outer) return true
  return false
}

export function parentOf(node: Node): Node | null {
  return (node as Element).assignedSlot || node.parentNode || (node as ShadowRoot).host || null
}

/** A name and its amount, side by side, read as one line. */
function joinRows(sights: Sight[]): Sight[] {
  const rows: Sight[] = []
  for (const sight of sights) {
    sight.text = sight.text.replace(/\s+/g, ' ').trim().slice(0, MAX_CHARACTERS)
    const last = rows[rows.length - 1]
    const isBeside =
      last &&
      !last.role &&
      !sight.role &&
      Math.abs(last.top - sight.top) < 8 &&
      last.element.parentNode?.contains(sight.element)
    if (isBeside) last.text += ` ${sight.text}`
    else rows.push(sight)
  }
  return rows
}
