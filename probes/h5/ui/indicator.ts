import { BADGE_TEXT, inLanguage } from '../../core/badge-text.ts'
import type { Probe } from '../../core/probe.ts'
import { doNothing } from '../../core/text.ts'
import type { DeviceInfo } from '../../core/wire.ts'
import { INDICATOR_TAG } from '../elements.ts'
import { listen } from '../listen.ts'
import type { Look } from '../look/index.ts'
import { BUTTON, currentTheme, element, fill, surface } from './dom.ts'
import { drawPanel, type Extension } from './panel.ts'
import { placeIndicator } from './placement.ts'

const HOST_STYLE =
  'all:initial;position:fixed;z-index:2147483647;pointer-events:none;transform-origin:100% 100%;direction:ltr;font:15px/1.4 system-ui,sans-serif;'
/** The app must not take a tap on the card for a tap outside its own menu or dialog. */
const OWN_EVENTS =
  'pointerdown pointerup touchstart touchmove touchend mousedown mouseup click keydown keyup input change focusin focusout'
/** Each state has a shape and a word as well as a colour. */
const SHAPES = { connecting: '◌', connected: '●', offline: '✕', paused: '‖', full: '!' }
const SIDES = ['top', 'right', 'bottom', 'left']
const RECEIPT_MS = 4000
const PLACE_EVERY_MS = 1000

export function showIndicator(
  probe: Probe,
  info: DeviceInfo,
  loadLook: () => Promise<Look>,
  extension?: Extension,
): void {
  const model = probe.card
  const host = document.createElement(INDICATOR_TAG)
  const badge = element('button', '', [], { 'data-action': 'toggle' })
  const panel = element('div', '', [], { role: 'dialog', 'aria-label': 'Tapline' })
  const shape = element('span', 'margin:0 6px 0 0', [], { 'aria-hidden': 'true' })
  const label = document.createTextNode('')
  const note = element('textarea', '')
  const insets = element(
    'div',
    `position:absolute;visibility:hidden;padding:${SIDES.map((side) => `env(safe-area-inset-${side})`).join(' ')}`,
  )
  host.style.cssText = HOST_STYLE.replace(/;/g, '!important;')
  fill(host.attachShadow ? host.attachShadow({ mode: 'open' }) : host, [
    panel,
    fill(badge, [shape, label]),
    insets,
  ])

  const placement = placeIndicator(host, badge, panel)
  const place = probe.guard(placement.update)
  badge.onclick = (event) => (event.detail && placement.wasDragged()) || model.toggle()
  for (const type of OWN_EVENTS.split(' '))
    host.addEventListener(type, (event) => event.stopPropagation(), { passive: true })
  // Otherwise a tap on the card would take the focus from the app's field, and close the keyboard.
  for (const part of [badge, panel])
    part.onmousedown = (event) => 'placeholder' in (event.target as Element) || event.preventDefault()

  let drawn = ''
  let cancelFold = doNothing
  const draw = probe.guard(() => {
    const { link, paused, full, card, words, started, sending, receipt } = model.state
    const open = !!words && !!model.state.open
    const theme = currentTheme()
    const state = paused ? 'paused' : link
    const shown = full && state === 'connected' ? 'full' : state
    const isAsking = !!card && !open && !sending
    const colour =
      shown === 'connected' ? theme.good : shown === 'offline' || shown === 'full' ? theme.bad : theme.soft
    host.setAttribute('data-state', state)
    badge.setAttribute('aria-expanded', String(open))
    badge.style.cssText = `${BUTTON}${surface(theme)}display:block;margin:0 0 0 auto;height:36px;padding:0 12px;border-radius:18px;font-weight:600;font-size:13px;touch-action:none;${isAsking ? `border:2px solid ${theme.accent}` : ''}`
    shape.style.color = colour
    // The same nodes stay, since a finger may be on one.
    shape.textContent = SHAPES[shown]
    label.data = inLanguage(
      navigator.language,
      BADGE_TEXT[isAsking && shown === 'connected' ? 'todo' : shown],
    )

    // Redrawing would take the focus from a note that is being written, so only what shows counts as a change.
    const showing = JSON.stringify([
      open,
      card,
      started,
      sending,
      link === 'offline',
      receipt,
      paused,
      theme.ink,
    ])
    if (showing !== drawn) {
      drawn = showing
      panel.style.cssText = `box-sizing:border-box;${surface(theme)}display:${open ? 'block' : 'none'};margin:0 0 8px;padding:0 16px;border-radius:18px;overflow:auto;overflow-wrap:break-word`
      fill(panel, open ? drawPanel({ cardModel: model, words, theme, note, loadLook, extension }) : [])
      cancelFold()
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
    info.safeArea = SIDES.map(
      (side) => parseFloat(getComputedStyle(insets).getPropertyValue(`padding-${side}`)) || 0,
    )
    listen(probe, window, 'resize', place)
    listen(probe, window.visualViewport, 'resize scroll', place)
    new MutationObserver(place).observe(document.documentElement, {
      subtree: true,
      attributeFilter: ['open'],
    })
  }

  // Until the parser is done, a node added to <html> would land before <body>.
  if (document.readyState !== 'loading') start()
  else document.addEventListener('readystatechange', probe.guard(start), { once: true })
}
