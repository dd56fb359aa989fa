import { Replayer } from '@rrweb/replay'
import type { eventWithTime } from '@rrweb/types'
import { RRWEB_EVENT } from '../../../../probes/core/screen-wire.ts'
import { createCleaner, type Files } from '../../../model/film/clean.ts'
import type { FilmEvent, Shot } from '../../../model/film/film.ts'
import { createAnimations } from './animations.ts'
import { drawBoxes } from './boxes.ts'

/** Finding when an animation starts forces a layout, so it is done only for the last few changes before a moment. */
const TIMED = { ms: 3000, events: 40 }
/** An animation that was running when the snapshot was taken is assumed to have begun this long before. */
const SETTLED_MS = 10_000
const LOAD_MS = 3000

/** Plays one shot. It only goes forwards. */
export interface Projector {
  advance(at: number, isStill: boolean): void
  /** Resolves once the current moment's images, style sheets and fonts have loaded. */
  settle(): Promise<void>
  remove(): void
}

export function createProjector(shot: Shot, files: Files, holder: HTMLElement): Projector {
  const clean = createCleaner(files)
  const animations = createAnimations()
  const knownRoots = new Set<Document | ShadowRoot>()
  /** The last scroll of each element. */
  const scrolls = new Map<unknown, eventWithTime>()
  let next = 0
  let played = 0
  let shown = { at: 0, isStill: true }

  const replayer = new Replayer([], {
    root: holder,
    liveMode: true,
    useVirtualDom: false,
    mouseTail: false,
    pauseAnimation: false,
    showWarning: false,
    blockClass: 'tapline-unused',
    plugins: [{ onBuild: (node) => noteNode(node as Node) }],
  })
  // The film has its own clock. With this start time every event is in rrweb's past, so rrweb applies each at once.
  replayer.startLive(Number.MAX_SAFE_INTEGER)
  const { iframe } = replayer
  iframe.style.display = 'block'

  function noteNode(node: Node): void {
    const root = node.getRootNode()
    if ('getAnimations' in root && root.nodeType !== Node.ELEMENT_NODE) knownRoots.add(root as Document)
    const { shadowRoot } = node as Element
    if (shadowRoot) knownRoots.add(shadowRoot)
  }

  function roots(): (Document | ShadowRoot)[] {
    return [...knownRoots].filter((root) => root.isConnected)
  }

  function apply(event: Omit<eventWithTime, 'timestamp'>): void {
    replayer.addEvent({ ...event, timestamp: ++played } as eventWithTime)
  }

  function play(event: FilmEvent): void {
    const data = clean(event)
    if (!data) return
    const cleaned = { type: event.type, data } as unknown as eventWithTime
    apply(cleaned)
    if ('x' in data) scrolls.set(data.id, cleaned)
    if (event.type === RRWEB_EVENT.fullSnapshot) {
      drawAllBoxes()
      animations.adopt(roots(), event.at - SETTLED_MS)
    }
  }

  /** Repeats the scrolls. Images make the page longer as they load, and only then can it scroll as far as it had. */
  function scrollAgain(): void {
    const mirror = replayer.getMirror()
    const { left = 0, top = 0 } = (shot.events[1]?.data.initialOffset ?? {}) as ScrollToOptions
    iframe.contentWindow?.scrollTo(left, top)
    for (const id of mirror.getIds()) {
      const meta = mirror.getMeta(mirror.getNode(id) as Node)
      const { rr_scrollLeft = 0, rr_scrollTop = 0 } = meta && 'attributes' in meta ? meta.attributes : {}
      if (rr_scrollLeft || rr_scrollTop)
        (mirror.getNode(id) as Element).scrollTo(Number(rr_scrollLeft), Number(rr_scrollTop))
    }
    scrolls.forEach(apply)
  }

  function drawAllBoxes(): void {
    const mirror = replayer.getMirror()
    for (const root of roots())
      drawBoxes(root, ({ contentDocument }) => !!contentDocument && mirror.hasNode(contentDocument))
  }

  /** This is polled, because some browsers run no event listeners in a frame that has scripts disabled. */
  function isLoaded(): boolean {
    return roots().every(
      (root) =>
        [...root.querySelectorAll('img')].every((image) => image.complete) &&
        [...root.querySelectorAll<HTMLLinkElement>('link[rel=stylesheet][href]')].every(
          ({ sheet, disabled }) => disabled || !!sheet,
        ) &&
        (!('fonts' in root) || root.fonts.status === 'loaded'),
    )
  }

  return {
    advance(at, isStill) {
      const { events } = shot
      const { width, height } = shot.viewports.findLast((viewport) => viewport.at <= at) ?? {}
      Object.assign(iframe.style, { width: `${width}px`, height: `${height}px` })
      let end = next
      while (end < events.length && (events[end] as FilmEvent).at <= at) end++
      const hasChanged = end > next
      for (; next < end; next++) {
        const event = events[next] as FilmEvent
        const following = next + 1 < end ? (events[next + 1] as FilmEvent).at : at
        const isTimed = end - next <= TIMED.events && at - following <= TIMED.ms
        if (isTimed) animations.moveTo(event.at)
        play(event)
        if (isTimed) animations.adopt(roots(), event.at)
      }
      if (hasChanged) drawAllBoxes()
      animations.moveTo(at, isStill)
      shown = { at, isStill }
    },
    async settle() {
      const deadline = performance.now() + LOAD_MS
      // Wait at least once, because fonts and backgrounds are requested only by the first layout.
      do await new Promise((resolve) => setTimeout(resolve, 50))
      while (iframe.isConnected && !isLoaded() && performance.now() < deadline)
      if (!iframe.isConnected) return
      scrollAgain()
      // Loading a style sheet starts transitions, which had finished long before on the phone.
      animations.adopt(roots(), shown.at - SETTLED_MS)
      animations.moveTo(shown.at, shown.isStill)
    },
    remove() {
      replayer.timer.clear()
      replayer.destroy()
    },
  }
}
