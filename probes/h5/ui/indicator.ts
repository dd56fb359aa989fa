import { viewBadge } from '../../core/card-view.ts'
import { INDICATOR_TAG } from '../dom/elements.ts'
import { afterRewrite, listen } from '../dom/rewrites.ts'
import { createBadge } from './badge.ts'
import type { CardHost } from './card-host.ts'
import { isolate } from './isolation.ts'
import { createMounter } from './mounting.ts'
import { currentTheme, element, fill } from './nodes.ts'
import { createPanel } from './panel.ts'
import { placeIndicator } from './placement.ts'
import { watchTopLayer } from './top-layer.ts'

const HOST_STYLE =
  'all:initial;position:fixed;right:12px;bottom:12px;z-index:2147483647;pointer-events:none;transform-origin:100% 100%;direction:ltr;font:15px/1.4 system-ui,sans-serif;'
const SIDES = ['top', 'right', 'bottom', 'left']
const PLACE_EVERY_MS = 1000

/** Puts the badge and its card into the page, and keeps them up to date. */
export function showIndicator(running: CardHost): void {
  const { probe, info, storage } = running
  const model = probe.card
  let isStarted = false

  const place = probe.guard(() => {
    // A page that is rewriting itself has no body to attach the badge to yet.
    if (!isStarted || !document.body) return
    mount()
    placement.update()
  })

  const badge = createBadge()
  const panel = createPanel(running, place)
  const safeAreaPadding = SIDES.map((side) => `env(safe-area-inset-${side})`).join(' ')
  const insets = element('div', `position:absolute;visibility:hidden;padding:${safeAreaPadding}`)
  const host = createHost([panel.node, badge.node, panel.picker, insets])
  const mount = createMounter(host, watchTopLayer(probe, place))
  const placement = placeIndicator(host, badge.node, panel.node, storage)
  const keepEventsFromApp = isolate(probe, host)

  function listenToPerson(): void {
    badge.node.onclick = ({ detail: tapCount }) => {
      // A click from the keyboard has a count of 0, and cannot be the end of a drag.
      if (!tapCount || !placement.wasDragged()) model.toggle()
    }
    placement.listenForDrags()
    keepEventsFromApp()
  }

  const draw = probe.guard((isForced?: boolean) => {
    const { link, paused, words, open } = model.state
    updateAttribute(host, 'data-state', paused ? 'paused' : link)
    updateAttribute(badge.node, 'aria-expanded', String(!!words && !!open))
    badge.draw(viewBadge(model.state, navigator.language), currentTheme())
    panel.draw(isForced)
    place()
  })

  function tick(): void {
    if (!document.hidden) draw()
    probe.clock.after(PLACE_EVERY_MS, tick)
  }

  function start(): void {
    if (isStarted) return
    isStarted = true
    listenToPerson()
    afterRewrite(probe, () => {
      listenToPerson()
      probe.clock.soon(() => draw(true))
    })
    model.subscribe(draw)
    draw()
    tick()
    info.safeArea = SIDES.map(
      (side) => parseFloat(getComputedStyle(insets).getPropertyValue(`padding-${side}`)) || 0,
    )
    listen(probe, window, 'resize', place)
    listen(probe, window.visualViewport, 'resize scroll', place)
  }

  // Until the parser is done, a node added to <html> would land before <body>.
  if (document.readyState !== 'loading') start()
  else listen(probe, document, 'readystatechange', start)
}

/** Setting the same value again would trigger every MutationObserver of the page. */
function updateAttribute(node: Element, name: string, value: string): void {
  if (node.getAttribute(name) !== value) node.setAttribute(name, value)
}

function createHost(children: HTMLElement[]): HTMLElement {
  const host = document.createElement(INDICATOR_TAG)
  host.style.cssText = HOST_STYLE.replace(/;/g, '!important;')
  const root = host.attachShadow?.({ mode: 'open' })
  fill(root || host, children)
  if (root?.adoptedStyleSheets) {
    // An app's rule for `::backdrop` would dim the page behind the badge too.
    const sheet = new CSSStyleSheet()
    sheet.replaceSync(':host::backdrop{display:none!important}')
    root.adoptedStyleSheets = [sheet]
  }
  return host
}
