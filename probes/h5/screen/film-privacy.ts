/** Takes out of the film what only the live page shows to be private. So it is done at once, unlike the masking. */
import type { Masker } from '../../core/mask.ts'
import {
  type Attributes,
  DRAWING,
  type FilmEvent,
  type FilmNode,
  MUTATION,
  type NodeOf,
} from './film-event.ts'
import { BLOCKED, holderOf, isStarred, keepSecret, starred } from './private.ts'
import { blanked, findPieces } from './secret-pieces.ts'

/** Within a starred part, any other attribute may hold the person's words. */
const STRUCTURE =
  /^(id|for|slot|part|is|dir|lang|src|srcset|sizes|rel|media|(col|row)?span|rows|cols|size|contenteditable|data-state)$/
const SPOKEN = /^(aria-|data-|title$)/

export interface LivePage {
  nodeOf: NodeOf
  masker: Masker
  /** Those that a secret has been entered on. */
  keypads: WeakSet<Node>
}

/** False if nothing of the event may be kept. */
export function dropPrivate({ data }: FilmEvent, { nodeOf, masker, keypads }: LivePage): boolean {
  const isInBlocked = within((element) => element.matches(BLOCKED))
  const isInStarred = within(isStarred)
  const isInKeypad = within((element) => keypads.has(element))
  const withoutPieces = findPieces(masker)
  const isEntering = masker.isEntering()

  function cleanText(id: number, text: string, isRewritten: boolean): string {
    const node = nodeOf(id)
    if (!node || node.parentNode?.nodeName.toLowerCase() === 'style') return text
    return isInStarred(node) || isInBlocked(node) ? starred(text) : withoutPieces(node, text, isRewritten)
  }

  function cleanAttributes(id: number, attributes: Attributes): void {
    const element = nodeOf(id) as HTMLInputElement | null
    if (!element) return
    if (isHiddenField(element)) delete attributes.value
    if (element.localName === 'meta' && !/^(viewport|color-scheme)$/.test(element.name))
      delete attributes.content
    if (element.type === 'password') keepSecret(element)
    const isMarked = isInStarred(element)
    if (!isMarked && !isEntering) return
    for (const name of Object.keys(attributes)) {
      const value = attributes[name]
      if (typeof value !== 'string' || !mayHoldWords(element, name) || /^(true|false)$/.test(value)) continue
      if (isMarked) attributes[name] = starred(value)
      else if (/^[\d\s]+$/.test(value) && masker.text(value) !== value) attributes[name] = blanked(value)
      else attributes[name] = masker.text(value)
    }
  }

  function cleanNode(node: FilmNode, isRewritten = false): void {
    if (node.textContent) node.textContent = cleanText(node.id, node.textContent, isRewritten)
    if (node.attributes) cleanAttributes(node.id, node.attributes)
    for (const child of node.childNodes || []) cleanNode(child)
  }

  if (data.node) cleanNode(data.node)
  if (data.source !== MUTATION) {
    if (data.id === undefined) return true
    const target = nodeOf(data.id)
    if (isHiddenField(target)) return false
    if (data.text && isInStarred(target)) data.text = starred(data.text)
    else if (data.text && isEntering && masker.text(data.text) !== data.text) data.text = blanked(data.text)
    return data.id >= 0 && !isInBlocked(target)
  }

  // rrweb does not see the marks around a shadow root. And a key that lights up under the finger would spell the PIN.
  const mayChange = (node: Node | null | undefined): boolean => !isInBlocked(node) && !isInKeypad(node)
  data.adds = data.adds?.filter(({ parentId }) => mayChange(nodeOf(parentId)))
  data.removes = data.removes?.filter(({ parentId }) => mayChange(nodeOf(parentId)))
  data.texts = data.texts?.filter(({ id }) => mayChange(nodeOf(id)))
  data.attributes = data.attributes?.filter(({ id }) => {
    const node = nodeOf(id)
    // The keypad itself may still slide away.
    return mayChange(node && keypads.has(node) ? holderOf(node) : node)
  })

  const { adds = [], removes = [], texts = [], attributes = [] } = data
  const added = new Set(adds.map(({ node }) => node.id))
  for (const { node, parentId } of adds) cleanNode(node, !added.has(parentId))
  for (const text of texts) text.value &&= cleanText(text.id, text.value, true)
  for (const change of attributes) cleanAttributes(change.id, change.attributes)
  // Even an empty change would tell when a key was pressed, and it costs bytes.
  return adds.length + removes.length + texts.length + attributes.length > 0
}

/** Nobody sees it, and it often holds a token. */
function isHiddenField(node: Node | null): boolean {
  return (node as HTMLInputElement | null)?.type === 'hidden'
}

function mayHoldWords(element: Element, name: string): boolean {
  if (DRAWING.test(name) || STRUCTURE.test(name)) return false
  return SPOKEN.test(name) || !('ownerSVGElement' in element || element.localName === 'link')
}

/** Tells whether a node is, or lies within, an element that passes the test. Each element is tested once. */
function within(test: (element: Element) => boolean): (node: Node | null | undefined) => boolean {
  const answers = new Map<Node, boolean>()
  return function isWithin(node): boolean {
    if (!node) return false
    if (node.nodeType !== Node.ELEMENT_NODE) return isWithin(holderOf(node))
    if (!answers.has(node)) answers.set(node, isWithin(holderOf(node)) || test(node as Element))
    return !!answers.get(node)
  }
}
