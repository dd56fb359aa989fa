import { cardText } from '../../core/card-text.ts'
import type { Probe } from '../../core/probe.ts'
import type { DeviceInfo } from '../../core/wire.ts'
import { INDICATOR_TAG } from '../elements.ts'
import { listen } from '../listen.ts'
import { BUTTON, currentTheme, element, fill, surface } from './dom.ts'
import { drawPanel } from './panel.ts'
import { placeIndicator } from './placement.ts'

const HOST_STYLE =
  'all:initial;display:block;position:fixed;z-index:2147483647;pointer-events:none;transform-origin:100% 100%;direction:ltr;font:15px/1.4 system-ui,-apple-system,sans-serif;-webkit-text-size-adjust:100%;'
/** The app must not take a tap on the card for a tap outside its own menu or dialog. */
const OWN_EVENTS =
  'pointerdown pointerup touchstart touchmove touchend mousedown mouseup click keydown keyup input change focusin focusout'
/** Each state has a shape and a word as well as a colour. */
const SHAPES = { connecting: '◌', connected: '●', offline: '✕', paused: '‖', full: '!' }
const RECEIPT_MS = 4000
const PLACE_EVERY_MS = 1000

export function showIndicator(probe: Probe, info: DeviceInfo, attach: (file: Blob) => Promise<void>): void {
  const model = probe.card
  const text = cardText(navigator.language || '')
  const host = document.createElement(INDICATOR_TAG)
  const badge = element('button', '', [], { type: 'button', 'data-action': 'toggle' })
  const panel = element('div', '', [], { role: 'dialog', 'aria-label': 'Tapline' })
  const note = element('textarea', '', [], { maxlength: '2000' })
  const insets = element(
    'div',
    `position:absolute;visibility:hidden;padding:${['top', 'right', 'bottom', 'left'].map((side) => `env(safe-area-inset-${side})`).join(' ')}`,
  )
  host.style.cssText = HOST_STYLE.replace(/;/g, '!important;')
  fill(host.attachShadow?.({ mode: 'open' }) || host, [panel, badge, insets])

  const placement = placeIndicator(host, badge, panel)
  const place = probe.guard(placement.update)
  badge.onclick = (event) => (event.detail && placement.wasDragged()) || model.toggle()
  for (const type of OWN_EVENTS.split(' '))
    host.addEventListener(type, (event) => event.stopPropagation(), { passive: true })
  // Otherwise a tap on the card would take the focus from the app's field, and close the keyboard.
  for (const part of [badge, panel])
    part.onmousedown = (event) => event.target === note || event.preventDefault()

  let drawn = ''
  let cancelFold: (() => void) | undefined
  const draw = probe.guard(() => {
    const { link, paused, full, open, card, started, sending, receipt } = model.state
    const theme = currentTheme()
    const state = paused ? 'paused' : link
    const shown = full && state === 'connected' ? 'full' : state
    const isAsking = !!card && !open && !sending
    const colour =
      shown === 'connected' ? theme.good : shown === 'offline' || shown === 'full' ? theme.bad : theme.soft
    host.setAttribute('data-state', state)
    badge.setAttribute('aria-expanded', String(open))
    badge.style.cssText = `${BUTTON}${surface(theme)}display:block;margin-left:auto;height:36px;padding:0 12px;border-radius:18px;font-size:13px;font-weight:600;white-space:nowrap;touch-action:none;${isAsking ? `border:2px solid ${theme.accent}` : ''}`
    // The same nodes stay while the words do, since a finger may be on one.
    const words = isAsking && shown === 'connected' ? text('todo') : text(shown)
    if (badge.textContent !== `${SHAPES[shown]} ${words}`) {
      fill(badge, [
        element('span', 'pointer-events:none', [SHAPES[shown]], { 'aria-hidden': 'true' }),
        ` ${words}`,
      ])
    }
    ;(badge.firstChild as HTMLElement).style.color = colour

    // Redrawing would take the focus from a note that is being written, so only what shows counts as a change.
    const showing = JSON.stringify([
      open,
      card?.attempt,
      started,
      sending && link,
      receipt,
      paused,
      theme.ink,
    ])
    if (showing !== drawn) {
      drawn = showing
      panel.style.cssText = `box-sizing:border-box;${surface(theme)}display:${open ? 'block' : 'none'};margin-bottom:8px;padding:14px 16px 6px;border-radius:16px;overflow:auto;overscroll-behavior:contain;overflow-wrap:break-word`
      fill(panel, open ? drawPanel({ model, text, theme, note, attach }) : [])
      cancelFold?.()
      if (open && receipt) cancelFold = probe.clock.after(RECEIPT_MS, model.toggle)
    }
    place()
  })

  function tick(): void {
    if (!document.hidden) draw()
    probe.clock.after(PLACE_EVERY_MS, tick)
  }

  function start(): void {
    model.subscribe(draw)
    draw()
    tick()
    const { paddingTop, paddingRight, paddingBottom, paddingLeft } = getComputedStyle(insets)
    info.safeArea = [paddingTop, paddingRight, paddingBottom, paddingLeft].map(
      (inset) => parseFloat(inset) || 0,
    )
    listen(probe, window, 'resize', place)
    listen(probe, window.visualViewport, 'resize scroll', place)
    if (!window.MutationObserver) return
    new MutationObserver(place).observe(document.documentElement, {
      subtree: true,
      attributes: true,
      attributeFilter: ['open'],
    })
  }

  // Until the parser is done, a node added to <html> would land before <body>.
  if (document.readyState !== 'loading') start()
  else document.addEventListener('readystatechange', probe.guard(start), { once: true })
}
