import type { Masker } from '../../core/mask.ts'
import { INDICATOR_TAG } from '../dom/elements.ts'
import { type Attributes, DRAWING, type FilmEvent, type FilmNode } from './film-event.ts'

const BLOCKED_KEEPS = /^(class|style|rr_\w+)$/
const MASKS = /\[masked (\d+) #\w+\]/g
/** A shorter text is at most a fragment of a secret, and fragments were blanked when they were filmed. */
const SHORTEST_SECRET = 3

/** Masks every text and attribute in place. Masking an event twice does no harm. */
export function maskEvent({ data }: FilmEvent, masker: Masker): void {
  const masked = (text: string): string => (text.length < SHORTEST_SECRET ? text : masker.text(text))

  /** Replaces a secret with dots of the same length, so that the layout does not change. */
  function dotted(text: string): string {
    return masked(text).replace(MASKS, (_mask, length) => '•'.repeat(Math.min(length, text.length)))
  }

  function maskAttributes(attributes: Attributes): void {
    for (const name of Object.keys(attributes)) {
      const value = attributes[name]
      if (typeof value !== 'string' || DRAWING.test(name) || /^data:(image|font)/.test(value)) continue
      if (name.startsWith('data-') && masker.hidesField(name, value)) attributes[name] = masker.hide(value)
      else attributes[name] = name === 'value' ? dotted(value) : masked(value)
    }
  }

  function maskNode(node: FilmNode, isStyle: boolean): void {
    const { tagName, attributes, textContent, childNodes = [] } = node
    if (textContent && !isStyle && !node.isStyle) node.textContent = dotted(textContent)
    if (tagName === 'noscript') node.childNodes = []
    if (tagName === INDICATOR_TAG) node.attributes = { hidden: '' }
    else if (attributes?.rr_width)
      for (const name of Object.keys(attributes)) if (!BLOCKED_KEEPS.test(name)) delete attributes[name]
    if (attributes) maskAttributes(attributes)
    for (const child of childNodes) maskNode(child, tagName === 'style')
  }

  if (data.href) data.href = masker.text(data.href)
  if (data.text) data.text = dotted(data.text)
  if (data.node) maskNode(data.node, false)
  for (const { node } of data.adds || []) if (node) maskNode(node, false)
  for (const text of data.texts || []) text.value &&= dotted(text.value)
  for (const { attributes } of data.attributes || []) maskAttributes(attributes)
}
