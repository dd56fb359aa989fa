/** What the kit's `Person` does within the page. */
import type { Hands } from '../../core/replay/hands.ts'
import { nameOf, roleOf, rowOf } from '../../h5/dom/signs.ts'
import { aimAt } from './aim.ts'
import { findBest } from './find.ts'

type Field = HTMLInputElement

let found: Element = document.documentElement
let touched: Element | null = null
let changes = 0

new MutationObserver(() => changes++).observe(document, {
  subtree: true,
  childList: true,
  attributes: true,
  characterData: true,
})

/** Uses the prototype's setter, bypassing the property that React puts on a field, so that React notices the change. */
function setValue(field: Field, value: string): void {
  Reflect.set(Object.getPrototypeOf(field), 'value', value, field)
}

function send(element: Element, type: string, fields: object = {}): boolean {
  const event = new Event(type, { bubbles: true, cancelable: true, composed: true })
  return element.dispatchEvent(Object.assign(event, fields))
}

function override(owner: object, name: string, value: unknown): void {
  if (value === undefined) Reflect.deleteProperty(owner, name)
  else Object.defineProperty(owner, name, { configurable: true, get: () => value })
}

export const hands: Hands = {
  find(target) {
    const best = findBest(target)
    if (!best) return undefined
    found = best.element
    const { left, top } = found.getBoundingClientRect()
    const [role, name] = [roleOf(found) ?? found.localName, nameOf(found)]
    const row = target.row && rowOf(found)
    return { trust: best.trust, hasRival: best.hasRival, role, name, row, place: `${left},${top}` }
  },

  aim: (target, share) => aimAt(found, target, share),

  focus(select) {
    const field = found as Field
    if ((field.getRootNode() as Document).activeElement !== field) field.focus()
    if (select === 'all' && field.isContentEditable)
      field.ownerDocument.getSelection()?.selectAllChildren(field)
    else if (select === 'all') field.select?.()
    else if (select && typeof field.selectionStart === 'number') field.setSelectionRange(...select)
  },

  paste(text) {
    const clipboardData = new DataTransfer()
    clipboardData.setData('text/plain', text)
    return send(found, 'paste', { clipboardData })
  },

  choose(values) {
    const list = found as HTMLSelectElement
    const held = (): string =>
      String(list.options ? [...list.selectedOptions].map(({ value }) => value) : list.value)
    const before = held()
    if (list.options) {
      const options = [...list.options]
      const wanted = values.map(
        (text) => options.find(({ value }) => value === text) ?? options.find(({ label }) => label === text),
      )
      if (wanted.includes(undefined)) return false
      for (const option of options) option.selected = wanted.includes(option)
    } else setValue(found as Field, values[0] ?? '')
    // Fire no events if the value is unchanged, as when a slider has already been dragged there.
    if (held() !== before) for (const type of ['input', 'change']) send(found, type)
    return true
  },

  scroll([left, top], isPage, share = 1) {
    const element = isPage ? (document.scrollingElement ?? document.documentElement) : found
    const towards = (from: number, to: number): number => from + (to - from) * share
    element.scrollTo({
      left: towards(element.scrollLeft, left),
      top: towards(element.scrollTop, top),
      behavior: 'instant',
    })
    return Math.hypot(element.scrollLeft - left, element.scrollTop - top) < 2
  },

  touch(phase, [clientX, clientY]) {
    if (phase === 'start') touched = document.elementFromPoint(clientX, clientY)
    if (!touched) return
    const place = { clientX, clientY, pageX: clientX + scrollX, pageY: clientY + scrollY }
    const finger = { ...place, identifier: 1, target: touched }
    const touches = phase === 'end' ? [] : [finger]
    const pointer = { start: 'pointerdown', move: 'pointermove', end: 'pointerup' }[phase]
    send(touched, pointer, { ...place, pointerId: 1, pointerType: 'touch', isPrimary: true, button: 0 })
    send(touched, `touch${phase}`, { touches, targetTouches: touches, changedTouches: [finger] })
  },

  setVisibleHeight(height) {
    if (!window.visualViewport) return
    override(window.visualViewport, 'height', height)
    window.visualViewport.dispatchEvent(new Event('resize'))
  },

  setHidden(isHidden) {
    override(document, 'hidden', isHidden || undefined)
    override(document, 'visibilityState', isHidden ? 'hidden' : undefined)
    window.dispatchEvent(new Event(isHidden ? 'blur' : 'focus'))
    document.dispatchEvent(new Event('visibilitychange', { bubbles: true }))
  },

  activity() {
    const isAnimating = (document.getAnimations?.() ?? []).some(
      ({ playState, effect }) => playState === 'running' && effect?.getComputedTiming().endTime !== Infinity,
    )
    return { changes, isAnimating, isLoading: document.readyState !== 'complete' }
  },
}
