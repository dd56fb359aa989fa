import { record } from '@rrweb/record'
import type { Kernel } from '../../core/kernel.ts'
import { RRWEB_EVENT } from '../../core/screen-wire.ts'
import type { Json } from '../../core/wire.ts'
import { listen } from '../../web/listen.ts'
import { secretKeypadTap } from '../dom/keypads.ts'
import { dropChangesIn, dropPrivate, type FilmEvent, maskEvent } from './film-masking.ts'
import { BLOCKED, STARRED, starred, valueShownIn } from './private.ts'
import { restoreWrittenSheets } from './written-sheets.ts'

/** rrweb copies each new node on the main thread, so it is given this many at once and this many more a second. */
const BUDGET = { nodes: 12000, perSecond: 3000 }
const MAX_ELEMENTS = 30000
const BYTES_PER_NODE = 150
const CHUNK_MS = 1000
const CHECK_MS = 250
/** A full buffer drops the oldest changes, and the film can then begin only at a snapshot. */
const CHANGES_PER_SNAPSHOT = 20000

/** Films the page with rrweb. It steps back from a page that changes too much, and says so in a `hole`. */
export function startFilm(kernel: Kernel): void {
  const { clock, deep, masker } = kernel
  let stopRecording: (() => void) | undefined
  let events: FilmEvent[] = []
  let nodes = 0
  let sinceSnapshot = 0
  let credit = BUDGET.nodes
  let creditedAt = clock.now()
  let isChanged = false
  let secretKeypad: Element | undefined

  function send(): void {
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
    if (!deep.isRecording() || !dropPrivate(event, (id) => record.mirror.getNode(id))) return
    restoreWrittenSheets(event.data, (id) => record.mirror.getNode(id))
    if (secretKeypad) dropChangesIn(secretKeypad, event, (id) => record.mirror.getNode(id))
    if (event.type === RRWEB_EVENT.meta) send()
    // The pieces of a secret are known as such only now.
    if (masker.isEntering()) maskEvent(event, masker)
    const { node, adds = [], texts = [], attributes = [] } = event.data
    const count = node ? elementsIn(document) * 2 : adds.length + texts.length + attributes.length
    nodes += count
    sinceSnapshot = node ? 0 : sinceSnapshot + count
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
      maskTextSelector: STARRED,
      maskTextFn: starred,
      maskAllInputs: true,
      maskInputFn: (value, field) => valueShownIn(field, value),
      slimDOMOptions: { script: true, comment: true, headFavicon: true, headWhitespace: true },
      // Taps and swipes are Tapline's own events.
      sampling: { mousemove: false, mouseInteraction: false, scroll: 100, media: 1000 },
      errorHandler: () => true,
    })
  }

  function stepBack(why: 'busy' | 'paused'): void {
    stopRecording?.()
    stopRecording = undefined
    send()
    deep.add({ kind: 'film', name: 'hole', data: () => ({ why }), bytes: 50 })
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

  function check(): void {
    clock.after(CHECK_MS, kernel.guard(check))
    refill()
    if (!deep.isRecording()) return void (stopRecording && stepBack('paused'))
    // It comes back when the page is quiet, or else once it has saved up again.
    if (!stopRecording && (isChanged ? credit >= BUDGET.nodes : credit >= 0)) begin()
    else if (stopRecording && sinceSnapshot > CHANGES_PER_SNAPSHOT && credit >= BUDGET.nodes / 2)
      record.takeFullSnapshot()
    isChanged = false
  }

  // Observers are told in the order of their making, so this one can stop rrweb's before that sees a flood.
  new MutationObserver(kernel.guard(charge)).observe(document, {
    subtree: true,
    childList: true,
    attributes: true,
    characterData: true,
  })
  listen(kernel, window, 'pointerdown touchstart', (event) => {
    const path = event.composedPath().filter((node): node is Element => node instanceof Element)
    secretKeypad = secretKeypadTap(path)?.keypad || secretKeypad
  })
  kernel.onFlush(() => {
    // The moment of an answer is always on the film.
    if (!stopRecording && deep.isRecording() && kernel.currentCard()) begin()
    send()
    if (!stopRecording && elementsIn(document) > MAX_ELEMENTS)
      kernel.record('blind', 'picture', { subject: 'of the page', why: `over ${MAX_ELEMENTS} elements` })
  })
  check()
}

function elementsIn(node: Node): number {
  return (node as Element).getElementsByTagName?.('*').length || 0
}
