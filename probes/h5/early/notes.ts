/**
 * Observes what must be hooked before the app's first line. This code blocks the page, so it only takes
 * notes. Modules that load later read the notes from `kernel.early`, and interpret them.
 */
import type { Kernel } from '../../core/kernel.ts'
import type { Json } from '../../core/wire.ts'
import { listen } from '../dom/rewrites.ts'

export interface AddedListener {
  args: unknown[]
  /**
   * This error's stack shows who added the listener.
   * It is cheap, because an engine formats a stack only when it is read.
   */
  site: Error
}

/** A pasted probe passes these notes to modules of later versions, so like `Kernel` this interface may only grow. */
export interface EarlyNotes {
  listeners: WeakMap<object, AddedListener[]>
  /** Periods in which the main thread was too busy to run the probe's timer, as `performance.now` times. */
  silences: [from: number, to: number][]
  /** Notes that the main thread is running. */
  beat(): void
  onSilence?(): void
  /** Called for each `touch` line before the app gets the event. It may add to the line's data. */
  onTouch?(event: Event, data: Record<string, Json>): void
}

/** The probes of earlier versions have no notes. */
export type PageKernel = Kernel & { early?: EarlyNotes }

/** The interval of the timer that detects stalls, and so the precision of a stall's start. */
export const BEAT_MS = 50
export const DIALOGS = ['alert', 'confirm', 'prompt', 'print']
const SHORTEST_STALL_MS = 250
/** The list needs a cap, because we never see the removal of a listener that uses `once` or a signal. */
const MAX_LISTENERS_EACH = 300

export function takeEarlyNotes(kernel: PageKernel): void {
  const now = performance.now.bind(performance)
  const notes: EarlyNotes = { listeners: new WeakMap(), silences: [], beat }
  let lastBeat = now()
  kernel.early = notes

  function excuse(): void {
    lastBeat = now()
  }

  function beat(): void {
    const from = lastBeat
    excuse()
    if (lastBeat - from < SHORTEST_STALL_MS || document.hidden) return
    notes.silences.push([from, lastBeat])
    notes.onSilence?.()
  }

  // A frame's timers are slowed while it is out of view, which would look like a stall.
  if (window === top) setInterval(beat, BEAT_MS)
  listen(kernel, document, 'visibilitychange', excuse)
  for (const name of DIALOGS) kernel.patch(window, name, () => excuse)

  for (const method of ['addEventListener', 'removeEventListener']) {
    kernel.patch(EventTarget.prototype, method, ({ receiver, args }) => () => {
      const target = receiver || window
      const others = (notes.listeners.get(target) || []).filter(
        (other) => other.args[0] !== args[0] || other.args[1] !== args[1],
      )
      if (method === 'addEventListener') others.push({ args, site: new Error() })
      notes.listeners.set(target, others.slice(-MAX_LISTENERS_EACH))
    })
  }
}
