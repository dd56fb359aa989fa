/**
 * Removes from the film what can be recognised as private only in the live page.
 * So unlike masking, it cannot be deferred.
 */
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

/**
 * Structural attributes, which are kept inside a starred element. Any other attribute there may hold the person's text.
 */
const STRUCTURE =
  /^(id|for|slot|part|is|dir|lang|src|srcset|sizes|rel|media|(col|row)?span|rows|cols|size|contenteditable|data-state)$/
const SPOKEN = /^(aria-|data-|title$)/

export interface LivePage {
  nodeOf: NodeOf
  masker: Masker
  /** The keypads on which a secret has been entered. */
  keypads: WeakSet<Node>
}

/** Cleans the event in place. Returns false if the whole event must be dropped. */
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

  // rrweb does not see privacy marks outside a shadow root. Changes in a keypad are dropped too, because keys
  // that light up under the finger would reveal the PIN.
  const mayChange = (node: Node | null | undefined): boolean => !isInBlocked(node) && !isInKeypad(node)
  data.adds = data.adds?.filter(({ parentId }) => mayChange(nodeOf(parentId)))
  data.removes = data.removes?.filter(({ parentId }) => mayChange(nodeOf(parentId)))
  data.texts = data.texts?.filter(({ id }) => mayChange(nodeOf(id)))
  data.attributes = data.attributes?.filter(({ id }) => {
    const node = nodeOf(id)
    // Keep changes to the keypad's own element, so that it can still slide away.
    return mayChange(node && keypads.has(node) ? holderOf(node) : node)
  })

  const { adds = [], removes = [], texts = [], attributes = [] } = data
  const added = new Set(adds.map(({ node }) => node.id))
  for (const { node, parentId } of adds) cleanNode(node, !added.has(parentId))
  for (const text of texts) text.value &&= cleanText(text.id, text.value, true)
  for (const change of attributes) cleanAttributes(change.id, change.attributes)
  // Drop an empty change, which would still reveal when a key was pressed, and costs bytes.
  return adds.length + removes.length + texts.length + attributes.length > 0
}

/** A hidden field is never shown, and often holds a token. */
function isHiddenField(node: Node | null): boolean {
  return (node as HTMLInputElement | null)?.type === 'hidden'
}

function mayHoldWords(element: Element, name: string): boolean {
  if (DRAWING.test(name) || STRUCTURE.test(name)) return false
  return SPOKEN.test(name) || !('ownerSVGElement' in element || element.localName === 'link')
}

/** Returns a function that checks whether a node is, or is inside, an element that passes `test`. Results are cached. */
function within(test: (element: Element) => boolean): (node: Node | null | undefined) => boolean {
  const answers = new Map<Node, boolean>()
  return function isWithin(node): boolean {
    if (!node) return false
    if (node.nodeType !== Node.ELEMENT_NODE) return isWithin(holderOf(node))
    if (!answers.has(node)) answers.set(node, isWithin(holderOf(node)) || test(node as Element))
    return !!answers.get(node)
  }
}
