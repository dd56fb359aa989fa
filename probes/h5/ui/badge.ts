import type { BadgeState, BadgeView } from '../../core/card-view.ts'
import { BUTTON, element, surface, type Theme } from './nodes.ts'

const STYLE =
  'display:block;margin:0 0 0 auto;height:36px;padding:0 12px;border-radius:18px;font-weight:600;font-size:13px;touch-action:none;'
const COLOURS: Record<BadgeState, keyof Theme> = {
  connecting: 'soft',
  connected: 'good',
  offline: 'bad',
  ended: 'soft',
  paused: 'soft',
  full: 'bad',
}

export interface Badge {
  node: HTMLElement
  draw(view: BadgeView, theme: Theme): void
}

/** The badge reuses its nodes when it is redrawn, since a finger may be on one of them. */
export function createBadge(): Badge {
  const shape = element('span', 'margin:0 6px 0 0', [], { 'aria-hidden': 'true' })
  const label = document.createTextNode('')
  const node = element('button', '', [shape, label], { 'data-action': 'toggle' })
  let drawn = ''
  return {
    node,
    draw(view, theme) {
      // Even writing the same text again costs the page a layout and a paint.
      const showing = JSON.stringify([view, theme])
      if (showing === drawn) return
      drawn = showing
      const border = view.isAsking ? `border:2px solid ${theme.accent}` : ''
      node.style.cssText = BUTTON + surface(theme) + STYLE + border
      shape.style.color = theme[COLOURS[view.state]]
      shape.textContent = view.shape
      label.data = view.text
    },
  }
}
