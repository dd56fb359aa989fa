import type { Masker } from '../../core/mask.ts'
import { RRWEB_EVENT } from '../../core/screen-wire.ts'
import { INDICATOR_TAG } from '../dom/elements.ts'
import { BLOCKED, isWithinMarked, STARRED, starred } from './private.ts'

type Attributes = Record<string, unknown>

interface FilmNode {
  id: number
  tagName?: string
  attributes?: Attributes
  textContent?: string
  isStyle?: boolean
  childNodes?: FilmNode[]
}

/** As much of rrweb's event as holds the page's text. */
export interface FilmEvent {
  type: number
  timestamp: number
  data: {
    source?: number
    id?: number
    href?: string
    node?: FilmNode
    text?: string
    adds?: { node: FilmNode; parentId: number }[]
    removes?: { parentId: number }[]
    texts?: { id: number; value: string | null }[]
    attributes?: { id: number; attributes: Attributes }[]
  }
}

const MUTATION = 0
/** These only say how something is drawn, and are most of a page's attributes. */
const DRAWING =
  /^(class|style|d|points|viewBox|transform|fill|stroke|width|height|type|role|_cssText|rr_\w+)$/
const BLOCKED_KEEPS = /^(class|style|rr_\w+)$/

/**
 * Takes out what rrweb lets through from within shadow roots, whose hosts' marks it does not see. This must be done at
 * once, while the nodes are where they were. False if nothing of the event may be kept.
 */
export function dropPrivate({ type, data }: FilmEvent, nodeOf: (id: number) => Node | null): boolean {
  const isMarked = (id: number, marks: string): boolean => {
    const node = nodeOf(id)
    return !!node && node.getRootNode() !== document && isWithinMarked(node, marks)
  }
  const isKept = ({ id }: { id: number }): boolean => !isMarked(id, BLOCKED)
  function starWithin(node: FilmNode, isStyle: boolean): void {
    if (node.textContent && !isStyle && !node.isStyle && isMarked(node.id, STARRED))
      node.textContent = starred(node.textContent)
    for (const child of node.childNodes || []) starWithin(child, node.tagName === 'style')
  }
  if (data.node) starWithin(data.node, false)
  if (type !== RRWEB_EVENT.incremental) return true
  // A style sheet's new rules are called `adds` too.
  if (data.source !== MUTATION || !data.adds)
    return data.id === undefined || (data.id >= 0 && isKept({ id: data.id }))

  data.adds = data.adds.filter(({ node }) => isKept(node))
  data.texts = data.texts?.filter(isKept)
  data.attributes = data.attributes?.filter(isKept)
  for (const { node } of data.adds) starWithin(node, false)
  for (const text of data.texts || [])
    if (text.value && isMarked(text.id, STARRED)) text.value = starred(text.value)
  return true
}

/** A key that lights up under the finger would spell the PIN. */
export function dropChangesIn(
  keypad: Element,
  { data }: FilmEvent,
  nodeOf: (id: number) => Node | null,
): void {
  if (data.source !== MUTATION) return
  const isOutside = (id: number): boolean => !keypad.contains(nodeOf(id))
  data.adds = data.adds?.filter(({ parentId }) => isOutside(parentId))
  data.removes = data.removes?.filter(({ parentId }) => isOutside(parentId))
  data.texts = data.texts?.filter(({ id }) => isOutside(id))
  data.attributes = data.attributes?.filter(({ id }) => nodeOf(id) === keypad || isOutside(id))
}

/** Masks, in place, every text and attribute. Doing it twice does no harm. */
export function maskEvent({ data }: FilmEvent, masker: Masker): void {
  function maskAttributes(attributes: Attributes): void {
    for (const name of Object.keys(attributes)) {
      const value = attributes[name]
      if (typeof value !== 'string' || DRAWING.test(name) || /^data:(image|font)/.test(value)) continue
      const isNamedSecret = name.startsWith('data-') && masker.hidesField(name, value)
      attributes[name] = isNamedSecret ? masker.hide(value) : masker.text(value)
    }
  }

  function maskNode(node: FilmNode, isStyle: boolean): void {
    const { tagName, attributes, textContent, childNodes = [] } = node
    if (textContent && !isStyle && !node.isStyle) node.textContent = masker.text(textContent)
    // Nobody sees these, and they often hold a token.
    if (attributes?.type === 'hidden') delete attributes.value
    if (tagName === 'meta' && attributes && !/^(viewport|color-scheme)$/.test(String(attributes.name)))
      delete attributes.content
    if (tagName === 'noscript') node.childNodes = []
    if (tagName === INDICATOR_TAG) node.attributes = { hidden: '' }
    else if (attributes?.rr_width)
      for (const name of Object.keys(attributes)) if (!BLOCKED_KEEPS.test(name)) delete attributes[name]
    if (attributes) maskAttributes(attributes)
    for (const child of childNodes) maskNode(child, tagName === 'style')
  }

  if (data.href) data.href = masker.text(data.href)
  if (data.text) data.text = masker.text(data.text)
  if (data.node) maskNode(data.node, false)
  for (const { node } of data.adds || []) if (node) maskNode(node, false)
  for (const text of data.texts || []) text.value &&= masker.text(text.value)
  for (const { attributes } of data.attributes || []) maskAttributes(attributes)
}
