import { record } from '@rrweb/record'
import type { Kernel } from '../../core/kernel.ts'
import { RRWEB_EVENT } from '../../core/screen-wire.ts'
import type { Json } from '../../core/wire.ts'
import { listen } from '../../web/listen.ts'
import { INDICATOR_TAG } from '../dom/elements.ts'
import { secretKeypadTap } from '../dom/keypads.ts'
import { type FilmEvent, MUTATION, type NodeOf } from './film-event.ts'
import { maskEvent } from './film-masking.ts'
import { dropPrivate } from './film-privacy.ts'
import { BLOCKED, trackTypingInPauses, valueShownIn } from './private.ts'
import { restoreWrittenSheets } from './written-sheets.ts'

/** rrweb copies each new node on the main thread, so limit it to a burst of `nodes`, refilled at `perSecond`. */
const BUDGET = { nodes: 12000, perSecond: 3000 }
const MAX_ELEMENTS = 30000
const BYTES_PER_NODE = 150
const CHUNK_MS = 1000
const CHECK_MS = 250
/**
 * Take a new snapshot after this many changes.
 * A full buffer drops the oldest events, and playback must start at a snapshot.
 */
const CHANGES_PER_SNAPSHOT = 20000
const WATCHED = { subtree: true, childList: true, attributes: true, characterData: true }

const nodeOf: NodeOf = (id) => record.mirror.getNode(id)

/** Films the page with rrweb. Filming stops while the page changes too much, and a `hole` event marks the gap. */
export function startFilm(kernel: Kernel): void {
  const { clock, deep, masker } = kernel
  let stopRecording: (() => void) | undefined
  let events: FilmEvent[] = []
  let nodes = 0
  let sinceSnapshot = 0
  let credit = BUDGET.nodes
  let creditedAt = clock.now()
  let isChanged = false
  let isCheckScheduled = false
  let hole: { why: 'busy' | 'paused'; t: number } | undefined
  const keypads = new WeakSet<Node>()
  const watched = new WeakSet<Node>()
  const noteTyping = trackTypingInPauses(kernel)
  // Observers run in the order of their creation, so this one can stop rrweb before rrweb handles a flood of changes.
  const observer = new MutationObserver(kernel.guard(charge))

  /** Observes a document or a shadow root. An observer does not see inside a shadow root or a frame by itself. */
  function watch(root: Node): void {
    if (watched.has(root)) return
    watched.add(root)
    observer.observe(root, WATCHED)
    listen(kernel, (root as Document).defaultView, 'beforeinput input', (event) => {
      const field = event.composedPath?.()[0] || event.target
      noteTyping(field as Element)
    })
  }

  /** Counts a node's descendants, including those in shadow roots, and starts watching those roots. */
  function elementsIn(node: Node): number {
    const elements = (node as Element).querySelectorAll?.('*') || []
    let count = elements.length + elementsInShadowOf(node as Element)
    for (let index = 0; index < elements.length && count <= MAX_ELEMENTS; index++)
      count += elementsInShadowOf(elements[index] as Element)
    return count
  }

  function elementsInShadowOf(element: Element): number {
    const { shadowRoot } = element
    if (!shadowRoot || element.localName === INDICATOR_TAG) return 0
    watch(shadowRoot)
    return elementsIn(shadowRoot)
  }

  /**
   * Charges the budget for a shadow root that was attached to an existing element.
   * Only rrweb's events reveal such a root.
   */
  function chargeUnwatched({ data }: FilmEvent): void {
    if (data.source !== MUTATION) return
    for (const { node } of data.adds || []) {
      const root = nodeOf(node.id)?.getRootNode?.()
      if (!root || watched.has(root)) continue
      watch(root)
      credit -= elementsIn(root) * 2
    }
  }

  function send(): void {
    if (!deep.isRecording()) return
    sendEvents()
    if (!hole) return
    const { why, t } = hole
    deep.add({ kind: 'film', name: 'hole', t, data: () => ({ why }), bytes: 50 })
    hole = undefined
  }

  function sendEvents(): void {
    const [first] = events
    if (!first) return
    const sent = events
    const t = first.timestamp
    deep.add({
      kind: 'film',
      name: first.type === RRWEB_EVENT.meta ? 'snapshot' : 'changes',
      t,
      ms: (sent[sent.length - 1] as FilmEvent).timestamp - t,
      bytes: (nodes + sent.length) * BYTES_PER_NODE,
      data: () => ({ events: sent.length }),
      body() {
        for (const event of sent) maskEvent(event, masker)
        return sent.map((event) => ({ ...event, timestamp: event.timestamp - t })) as unknown as Json
      },
    })
    events = []
    nodes = 0
  }

  function take(event: FilmEvent): void {
    if (!deep.isRecording() || !dropPrivate(event, { nodeOf, masker, keypads })) return
    chargeUnwatched(event)
    restoreWrittenSheets(event.data, nodeOf)
    if (event.type === RRWEB_EVENT.meta) send()
    const { node, adds = [], texts = [], attributes = [] } = event.data
    const count = node ? elementsIn(document) * 2 : adds.length + texts.length + attributes.length
    nodes += count
    sinceSnapshot = node ? 0 : sinceSnapshot + count
    if (sinceSnapshot > CHANGES_PER_SNAPSHOT) checkSoon()
    if (events.push(event) === 1) clock.after(CHUNK_MS, kernel.guard(send))
  }

  function begin(): void {
    const elements = elementsIn(document)
    if (elements > MAX_ELEMENTS) return
    credit = Math.min(credit, BUDGET.nodes - elements)
    stopRecording = record({
      emit: kernel.guard(take) as () => void,
      recordAfter: 'DOMContentLoaded',
      blockSelector: BLOCKED,
      maskAllInputs: true,
      maskInputFn: (value, field) => valueShownIn(field, value),
      slimDOMOptions: { script: true, comment: true, headFavicon: true, headWhitespace: true },
      // Tapline records taps and swipes itself.
      sampling: { mousemove: false, mouseInteraction: false, scroll: 100, media: 1000 },
      errorHandler: () => true,
    })
  }

  function stepBack(why: 'busy' | 'paused'): void {
    stopRecording?.()
    stopRecording = undefined
    hole = { why, t: clock.now() }
    send()
    checkSoon()
  }

  function refill(): void {
    const now = clock.now()
    credit = Math.min(BUDGET.nodes, credit + (Math.max(0, now - creditedAt) * BUDGET.perSecond) / 1000)
    creditedAt = now
  }

  function charge(changes: MutationRecord[]): void {
    isChanged = true
    if (!stopRecording) return
    refill()
    credit -= changes.length
    for (const { addedNodes } of changes) {
      if (credit < 0) break
      for (let index = 0; index < addedNodes.length; index++)
        credit -= elementsIn(addedNodes[index] as Node) * 2
    }
    if (credit >= 0) return
    credit = 0
    stepBack('busy')
  }

  function checkSoon(): void {
    if (!isCheckScheduled) clock.after(CHECK_MS, kernel.guard(check))
    isCheckScheduled = true
  }

  /** Starts filming, or takes a new snapshot, once the budget allows. It repeats only while one of those is due. */
  function check(): void {
    isCheckScheduled = false
    if (!deep.isRecording()) return
    refill()
    // Filming resumes when the page is quiet, or else once the budget has fully recovered.
    if (!stopRecording && (isChanged ? credit >= BUDGET.nodes : credit >= 0)) begin()
    else if (stopRecording && sinceSnapshot > CHANGES_PER_SNAPSHOT && credit >= BUDGET.nodes / 2)
      record.takeFullSnapshot()
    isChanged = false
    if (!stopRecording || sinceSnapshot > CHANGES_PER_SNAPSHOT) checkSoon()
  }

  function followPause(isPaused: boolean): void {
    if (!stopRecording) checkSoon()
    else if (isPaused) stepBack('paused')
  }

  watch(document)
  listen(kernel, window, 'pointerdown touchstart click', (event) => {
    const path = event.composedPath?.() || []
    const tap = secretKeypadTap(path.filter((node): node is Element => node instanceof Element))
    // Only a tap on a key counts. For a tap beside the keys, their whole surroundings would be taken for the keypad.
    if (tap?.key) keypads.add(tap.keypad)
  })
  kernel.onPause(followPause)
  // A view may turn the deep record off or on.
  kernel.onView(() => followPause(!deep.isRecording()))
  kernel.onFlush(() => {
    // Restart filming for an answer, even over budget, so that the film shows that moment.
    if (!stopRecording && deep.isRecording() && kernel.currentCard()) begin()
    send()
    if (!stopRecording && elementsIn(document) > MAX_ELEMENTS)
      kernel.record('blind', 'picture', { subject: 'of the page', why: `over ${MAX_ELEMENTS} elements` })
  })
  check()
}
