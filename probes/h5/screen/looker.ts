import type { Kernel } from '../../core/kernel.ts'
import { listen } from '../../web/listen.ts'
import { elementsAt, INDICATOR_TAG, targetOf } from '../dom/elements.ts'
import { parentOf, type Sight, scanScreen } from './scan.ts'

export interface Look {
  screen: Sight[]
  /** When the change that led to it was made. */
  t: number
  /** Whether something came into view, or left it, only because the page was scrolled. */
  isScrolled(sight: { element: object }): boolean
}

export interface Looker {
  /** Looks at once if anything may have changed. */
  catchUp(): void
  /** When the page's elements last changed. */
  changedAt(): number
}

const WATCHED = { subtree: true, childList: true, attributes: true, characterData: true }
const SHORTEST_GAP_MS = 60
/** Looking takes at most this share of the time. */
const SHARE = 0.05
const LONGEST_GAP_MS = 2000
const AFTER_SCROLL_MS = 150
/** By then most of a fade has been. */
const INTO_MOTION_MS = 120
const MAX_TOUCHED = 30

/** Reads the screen just after each paint that may have changed it, when the layout costs nothing more. */
export function startLooking(kernel: Kernel, onLook: (look: Look) => void): Looker {
  const { clock } = kernel
  const observer = new MutationObserver(kernel.guard(noteChanges))
  const watchedRoots = new WeakSet<Node>()
  let fixed = new Set<Element>()
  let touched = new Set<Node>()
  let dueSince = 0
  let changedAt = 0
  let hasScrolled = false
  let isFirst = true
  let earliest = 0
  let cancelScroll = (): void => {}

  function noteChanges(changes: MutationRecord[]): void {
    const apps = changes.slice(0, MAX_TOUCHED).filter((change) => !isCards(change))
    if (apps.length === 0) return
    for (const { target, addedNodes } of apps)
      if (touched.size < MAX_TOUCHED) touched.add(addedNodes[0] || target)
    changedAt = clock.now()
    lookSoon()
  }

  function lookSoon(): void {
    if (dueSince) return
    dueSince = clock.now()
    const afterPaint = (): void => void requestAnimationFrame(() => clock.after(0, kernel.guard(look)))
    if (dueSince >= earliest) afterPaint()
    else clock.after(earliest - dueSince, afterPaint)
  }

  function leadsTo(nodes: Node[]): Set<Node> {
    const leads = new Set<Node>()
    for (const start of nodes)
      for (let node: Node | null = start; node && !leads.has(node); node = parentOf(node)) leads.add(node)
    return leads
  }

  function look(): void {
    const t = dueSince
    dueSince = 0
    if (!t || !document.body || !kernel.deep.isRecording()) return
    const startedAt = performance.now()
    // A bar that is fixed to an edge may belong to a part of the page that is far out of view.
    const atEdges = isFirst
      ? [1, innerHeight / 2, innerHeight - 1].map((y) => elementsAt(innerWidth / 2, y).slice(0, 1))
      : []
    const leads = leadsTo(([] as Node[]).concat(Array.from(fixed), Array.from(touched), ...atEdges))
    fixed = new Set()
    const screen = scanScreen(leads, (met) => {
      if (met instanceof Element) fixed.add(met)
      else if (!watchedRoots.has(met)) {
        watchedRoots.add(met)
        observer.observe(met, WATCHED)
      }
    })
    const [changed, wasScrolled] = [Array.from(touched), hasScrolled]
    touched = new Set()
    hasScrolled = isFirst = false
    earliest =
      clock.now() +
      Math.min(LONGEST_GAP_MS, Math.max(SHORTEST_GAP_MS, (performance.now() - startedAt) / SHARE))
    const isTouched = (element: Element): boolean =>
      changed.some((node) => node.contains(element) || element.contains(node))
    onLook({
      screen,
      t,
      isScrolled: ({ element }) =>
        wasScrolled && (element as Element).isConnected && !isTouched(element as Element),
    })
  }

  observer.observe(document, WATCHED)
  listen(
    kernel,
    window,
    'input change toggle transitionend animationend',
    (event) => targetOf(event) && lookSoon(),
  )
  listen(kernel, window, 'transitionstart animationstart', (event) => {
    if (targetOf(event) && !dueSince) clock.after(INTO_MOTION_MS, lookSoon)
  })
  // A style or a picture that arrives may move anything.
  listen(kernel, document, 'load DOMContentLoaded', lookSoon)
  function noteMove(): void {
    hasScrolled = true
    cancelScroll()
    cancelScroll = clock.after(AFTER_SCROLL_MS, lookSoon)
  }
  listen(kernel, window, 'scroll resize', noteMove)
  listen(kernel, window.visualViewport, 'resize', noteMove)
  lookSoon()

  return {
    changedAt: () => changedAt,
    catchUp() {
      noteChanges(observer.takeRecords())
      dueSince ||= clock.now()
      look()
    },
  }
}

function isCards({ target, addedNodes, removedNodes }: MutationRecord): boolean {
  const moved = addedNodes.length + removedNodes.length === 1 && (addedNodes[0] || removedNodes[0])
  return ((moved || target) as Element).localName === INDICATOR_TAG
}
