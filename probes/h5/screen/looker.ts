import type { Kernel } from '../../core/kernel.ts'
import { maskedStart } from '../../core/screen/shown-secrets.ts'
import { listen } from '../../web/listen.ts'
import { elementsAt, INDICATOR_TAG, targetOf } from '../dom/elements.ts'
import { parentOf } from '../dom/rendered-tree.ts'
import { createLookBudget } from './look-budget.ts'
import { type Scan, scanScreen } from './scan.ts'

export interface Look extends Scan {
  /** When the change that caused this look was made. */
  t: number
  /** How long the page had been changing unread before `t`. It is 0 if every change was read promptly. */
  unwatchedMs: number
  /** Whether something came into view, or left it, only because the page was scrolled. */
  isScrolled(sight: { element: object }): boolean
}

export interface Looker {
  lookNow(): void
  /** Reads the screen at once if a change has not been read yet. */
  catchUp(): void
  /** When the page's elements last changed. */
  changedAt(): number
}

const WATCHED = { subtree: true, childList: true, attributes: true, characterData: true }
/** Changes that are this close together count as simultaneous. */
const CLOSE_MS = 150
/** After a frame this late, the app's overdue timers may change the screen again before our own timer runs. */
const LATE_FRAME_MS = 100
const AFTER_SCROLL_MS = 150
/** By this time, a typical fade is mostly over. */
const INTO_MOTION_MS = 120
const MAX_TOUCHED = 30

/** Reads the screen just after each paint that may have changed it. The layout is then up to date, so reading is cheap. */
export function startLooking(kernel: Kernel, onLook: (look: Look) => void): Looker {
  const { clock } = kernel
  const observer = new MutationObserver(kernel.guard(noteChanges))
  const budget = createLookBudget()
  const watchedRoots = new WeakSet<Node>()
  let fixed = new Set<Element>()
  let touched = new Set<Node>()
  let dueSince = 0
  let firstChangedAt = 0
  let changedAt = 0
  let hasScrolled = false
  let isFirst = true
  let isMotionAwaited = false
  let cancelWait = (): void => {}
  let cancelScroll = (): void => {}

  function noteChanges(changes: MutationRecord[]): void {
    const apps = changes.slice(0, MAX_TOUCHED).filter((change) => !isOfCard(change))
    if (apps.length === 0) return
    for (const { target, addedNodes } of apps)
      if (touched.size < MAX_TOUCHED) touched.add(addedNodes[0] || target)
    changedAt = clock.now()
    firstChangedAt ||= changedAt
    lookSoon()
  }

  function lookSoon(): void {
    if (dueSince) return
    dueSince = clock.now()
    const wait = budget.earliest() - dueSince
    if (wait > 0) cancelWait = clock.after(wait, lookAfterPaint)
    else lookAfterPaint()
  }

  function lookAfterPaint(): void {
    const askedAt = clock.now()
    const frame = requestAnimationFrame(
      kernel.guard(() => {
        if (clock.now() - askedAt > LATE_FRAME_MS) look()
        else cancelWait = clock.after(0, kernel.guard(look))
      }),
    )
    cancelWait = () => cancelAnimationFrame(frame)
  }

  function leadsTo(nodes: Node[]): Set<Node> {
    const leads = new Set<Node>()
    for (const start of nodes)
      for (let node: Node | null = start; node && !leads.has(node); node = parentOf(node)) leads.add(node)
    return leads
  }

  function look(): void {
    noteChanges(observer.takeRecords())
    cancelWait()
    const spread = firstChangedAt && changedAt - firstChangedAt
    const unwatchedMs = spread > CLOSE_MS ? spread : 0
    const t = (firstChangedAt || dueSince || clock.now()) + unwatchedMs
    dueSince = firstChangedAt = 0
    if (!document.body || !kernel.deep.isRecording()) return
    const startedAt = performance.now()
    // Search the viewport's edges, since a fixed bar's ancestors may be far out of view and would be skipped.
    const atEdges = isFirst
      ? [1, innerHeight / 2, innerHeight - 1].map((y) => elementsAt(innerWidth / 2, y).slice(0, 1))
      : []
    const leads = leadsTo(([] as Node[]).concat(Array.from(fixed), Array.from(touched), ...atEdges))
    fixed = new Set()
    const scan = scanScreen({
      leads,
      startOf: (text, length) => maskedStart(kernel.masker, text, length),
      onMet(met) {
        if (met instanceof Element) fixed.add(met)
        else if (!watchedRoots.has(met)) {
          watchedRoots.add(met)
          observer.observe(met, WATCHED)
        }
      },
    })
    const [changed, wasScrolled] = [Array.from(touched), hasScrolled]
    touched = new Set()
    hasScrolled = isFirst = false
    budget.noteLook(clock.now(), performance.now() - startedAt)
    const isTouched = (element: Element): boolean =>
      changed.some((node) => node.contains(element) || element.contains(node))
    onLook({
      ...scan,
      t,
      unwatchedMs,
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
    if (!targetOf(event) || isMotionAwaited) return
    isMotionAwaited = true
    clock.after(INTO_MOTION_MS, () => {
      isMotionAwaited = false
      lookSoon()
    })
  })
  listen(kernel, window, 'pointerdown', (event) => targetOf(event) && budget.noteAct())
  // A style sheet or an image that loads may move anything.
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
    lookNow: look,
    catchUp() {
      if (dueSince) look()
    },
  }
}

function isOfCard({ target, addedNodes, removedNodes }: MutationRecord): boolean {
  const moved = addedNodes.length + removedNodes.length === 1 && (addedNodes[0] || removedNodes[0])
  return ((moved || target) as Element).localName === INDICATOR_TAG
}
