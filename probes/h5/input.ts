import type { Probe } from '../core/probe.ts'
import { labelOf, selectorOf, targetOf } from './elements.ts'
import { listen, thin } from './listen.ts'
import { recordWithOutcome } from './touch.ts'

const TYPES = 'focusin focusout beforeinput compositionstart compositionend submit'
const SECRET_FIELDS = '[type=password],[autocomplete*=password],[autocomplete=one-time-code]'
/** Anything shorter would be found, and masked, all over ordinary text. */
const SHORTEST_KNOWN_SECRET = 4
const SCROLL_MS = 400

/** Records that and how much the person typed, never what. */
export function observeInput(probe: Probe): void {
  // A field stays secret after "show password" has changed its type, and after the app has emptied it.
  const secrets = new Map<Element, string>()

  listen(probe, window, 'focusin input change', (event) => {
    const field = targetOf(event) as HTMLInputElement | undefined
    if (!field || !(secrets.has(field) || field.matches(SECRET_FIELDS))) return
    secrets.set(field, field.value)
    const spellings = new Set<string>()
    secrets.forEach((value) => {
      if (!value || value.length < SHORTEST_KNOWN_SECRET) return
      const encoded = encodeURIComponent(value)
      const formEncoded = new URLSearchParams({ v: value }).toString().slice(2)
      spellings.add(value).add(encoded).add(formEncoded).add(JSON.stringify(value).slice(1, -1))
    })
    probe.masker.known.splice(0, Infinity, ...spellings)
  })

  listen<InputEvent>(probe, window, TYPES, (event) => {
    const field = targetOf(event)
    if (!field) return
    const isFocus = event.type.startsWith('focus')
    // Focus on a button follows from the tap. The times of a password's keystrokes would give away its length.
    if (isFocus ? !field.matches('input,textarea,select,[contenteditable]') : secrets.has(field)) return
    recordWithOutcome(probe, 'input', event, {
      selector: selectorOf(field),
      label: event.type !== 'submit' && labelOf(field),
      inputType: event.inputType,
      length: event.data && event.data.length,
      composing: event.isComposing,
    })
  })

  let scrolled: Element | undefined
  const recordScroll = thin(probe, SCROLL_MS, () => {
    const { scrollLeft = pageXOffset, scrollTop = pageYOffset } = scrolled || {}
    probe.record('input', 'scroll', {
      selector: scrolled ? selectorOf(scrolled) : 'html',
      x: Math.round(scrollLeft),
      y: Math.round(scrollTop),
    })
  })
  listen(probe, window, 'scroll', (event) => {
    scrolled = targetOf(event)
    recordScroll()
  })
}
