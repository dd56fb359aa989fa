/** Finds a step's target by scoring each element against the recorded clues. */
import type { Sighting } from '../../core/replay/hands.ts'
import type { Target } from '../../core/replay/steps.ts'
import { ACTIVE, nameOf, roleOf, rowOf, testIdOf } from '../../h5/dom/signs.ts'

export interface Candidate {
  element: Element
  score: number
  trust: Sighting['trust']
  hasRival?: boolean
}

/** An ordinary `touch` line holds only this much of a label. */
const LABEL_LENGTH = 40
const NEAR_PX = 24
const FAR_PX = 300
/** The best candidate's score must beat the next one's by this much. */
const CLEAR_LEAD = 0.5

/** Returns the best candidate. It is marked doubtful if another is as good. */
export function findBest(target: Target): Candidate | undefined {
  const { selector, within, inFrame } = target
  const all = (inFrame ? framesIn(document) : [document]).flatMap(elementsIn)
  const holders = within ? all.filter((element) => matches(element, within)) : undefined
  const shown = all.filter(
    (element) => (!holders || holders.some((one) => one.contains(element))) && isShown(element),
  )
  const selected = new Set(selector ? shown.filter((element) => matches(element, selector)) : [])
  const tag = /(?:^| )([a-z][\w-]*)[^ ]*$/.exec(selector ?? '')?.[1]
  const ranked = shown
    .filter(
      (element) => !tag || element.localName === tag || selected.has(element) || element.matches(ACTIVE),
    )
    .map((element) => assess(element, target, selected, tag))
    .sort((a, b) => b.score - a.score)
  const trusted = ranked.filter(({ trust }) => trust !== 'doubtful')
  const leaders = trusted.filter(({ score }) => score > (trusted[0]?.score ?? 0) - CLEAR_LEAD)
  // A wrapper has the same text as the element inside it, so prefer the innermost.
  const [best, rival] = leaders.filter(
    (one) => !leaders.some((other) => other !== one && one.element.contains(other.element)),
  )
  if (!best) return ranked[0]
  return rival ? { ...best, trust: 'doubtful', hasRival: true } : best
}

function assess(
  element: Element,
  target: Target,
  selected: Set<Element>,
  tag: string | undefined,
): Candidate {
  const { name, role, testId, row, selector = '' } = target
  const naming = name ? likeness(name, nameOf(element)) : 0
  const isNamed = naming === 1
  const isOfKind = role ? roleOf(element) === role : !tag || element.localName === tag
  const hasTestId = !!testId && testIdOf(element) === testId
  const isSelected = selected.has(element)
  const isOnlySelected = isSelected && selected.size === 1
  const isInRow = !row || ((isOfKind || isSelected) && rowOf(element) === row)
  const offset = offsetFrom(element, target)
  const isNear = offset <= NEAR_PX
  const score =
    4 * naming +
    (hasTestId ? 5 : 0) +
    (isSelected ? 2 : 0) +
    (isOfKind ? 1 : 0) +
    (row && isInRow ? 4 : 0) +
    (isNear ? 1 : 0) +
    Math.max(0, 1 - offset / FAR_PX)

  const hasId = isOnlySelected && /(?:#|\[name=)[^ ]*$/.test(selector)
  const isByPosition = selector.includes(':nth-child')
  const isSure =
    isInRow && (name ? isNamed && (isOfKind || isSelected || hasTestId) : hasTestId || isOnlySelected)
  // The text may have changed, as after a fix or in another language. But in a list, other text means another item.
  const isRenamed =
    isOnlySelected && isOfKind && (isByPosition ? isNear && naming >= 0.5 : isNear || naming >= 0.5)
  const isInPlace = isOfKind && isNear && isInRow && (name ? naming >= 0.5 : hasSameSize(element, target))
  const isRowChanged =
    !!row && isOnlySelected && (isNamed || !name || isRenamed) && likeness(row, rowOf(element)) > 0.5
  const isLikely =
    hasId ||
    (isInRow && (hasTestId || isRenamed || (isNamed && element.matches(ACTIVE)))) ||
    isInPlace ||
    isRowChanged
  if (isSure) return { element, score, trust: 'sure' }
  return { element, score, trust: isLikely ? 'likely' : 'doubtful' }
}

/** Returns 1 for the same text, and otherwise the share of words in common, up to 0.9. */
function likeness(wanted: string, found: string): number {
  if (wanted === found || (wanted.length >= LABEL_LENGTH - 1 && found.startsWith(wanted))) return 1
  const [ours, theirs] = [wordsIn(wanted), wordsIn(found)]
  const shared = ours.filter((word) => theirs.includes(word)).length
  return Math.min(0.9, shared / Math.max(ours.length, theirs.length, 1))
}

function wordsIn(text: string): string[] {
  return text.toLowerCase().match(/\d+(?:[.,:]\d+)*\p{L}*|\p{L}+/gu) ?? []
}

/** How far the element is from where the target was on the phone. */
function offsetFrom(element: Element, { box }: Target): number {
  if (!box) return Infinity
  const [x, y, width, height] = box
  const { left, top, right, bottom } = element.getBoundingClientRect()
  if (width > 0 || height > 0) return Math.hypot(left - x, top - y)
  return Math.hypot(Math.max(left - x, x - right, 0), Math.max(top - y, y - bottom, 0)) * 4
}

function hasSameSize(element: Element, { box }: Target): boolean {
  const { width, height } = element.getBoundingClientRect()
  return !!box && Math.abs(width - box[2]) + Math.abs(height - box[3]) <= NEAR_PX
}

function isShown(element: Element): boolean {
  return element.getClientRects().length > 0 && getComputedStyle(element).visibility !== 'hidden'
}

/** In a recorded selector, a space with no `>` beside it leads into a shadow root. */
function matches(element: Element, selector: string): boolean {
  try {
    if (element.matches(selector)) return true
    const [, outer, inner] = /^(.*[^>]) ([^>].*)$/.exec(selector) ?? []
    const { host } = element.getRootNode() as ShadowRoot
    return !!outer && !!inner && host?.nodeType === 1 && element.matches(inner) && matches(host, outer)
  } catch {
    // The selector is invalid.
    return false
  }
}

function elementsIn(root: Document | ShadowRoot): Element[] {
  return [...root.querySelectorAll('*')].flatMap((element) =>
    element.shadowRoot ? [element, ...elementsIn(element.shadowRoot)] : element,
  )
}

function framesIn(root: Document): Document[] {
  return elementsIn(root).flatMap((element) => {
    const inner = element.localName === 'iframe' && (element as HTMLIFrameElement).contentDocument
    return inner ? [inner, ...framesIn(inner)] : []
  })
}
