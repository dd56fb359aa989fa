/**
 * Anyone with the report key can send a film, so this removes everything that could run code or fetch a
 * resource. It is one of several defences, which docs/viewer.md lists.
 */
import { RRWEB_EVENT } from '../../../probes/core/screen-wire.ts'
import { isObject } from '../base/json.ts'
import { candidatesIn } from './addresses.ts'
import type { FilmEvent } from './film.ts'

/** Resolves a film's URLs to URLs that need no network. */
export interface Files {
  /** Returns undefined if the file was not stored. */
  find(address: string): string | undefined
  /** Returns a placeholder for an image that was not stored. */
  missingPicture(address: string): string
  missingSheet(address: string): void
  css(text: string): string
  /** The text of a stored style sheet, already cleaned. */
  sheet(address: string): string | undefined
}

export const PRIVATE_MARK = 'data-tapline-blocked'

/** rrweb's numbers for the kinds of change that are played. */
const SOURCE = { mutation: 0, scroll: 3, input: 5, rule: 8, declaration: 13, adopted: 15 }
const ELEMENT = 2
const TEXT = 3

/** These elements are emptied instead of removed, because selectors such as `:nth-child` count siblings. */
const INERT_TAGS = new Set(['script', 'noscript', 'base', 'frame', 'frameset', 'tapline-indicator'])
const FRAME_TAGS = new Set(['object', 'embed', 'applet', 'portal', 'fencedframe'])
const PICTURE_TAGS = new Set(['img', 'input', 'image', 'feimage'])
const DROPPED_ATTRIBUTE =
  /^(?:on.*|srcdoc|http-equiv|(?:form)?action|ping|data|codebase|archive|manifest|imagesrcset|poster|attributionsrc|auto(?:focus|play)|sandbox|csp|allow|target|integrity|crossorigin|nonce|is|loading|xml:base|rr_(?:src|dataurl|media.*))$/
const UNANIMATED = /href|src|^on/i

type Fields = Record<string, unknown>

function fieldsOf(value: unknown): Fields {
  return isObject(value) ? value : {}
}

function inPlaceOf({ type, id, rootId, isShadow }: Fields): Fields {
  return { type, id, rootId, isShadow, childNodes: [] }
}

function listOf(value: unknown): Fields[] {
  return Array.isArray(value) ? value.filter(isObject) : []
}

/** In SVG, `a:script` is a script too. */
function tagOf({ tagName }: Fields): string {
  return String(tagName).toLowerCase().replace(/^.*:/, '')
}

/**
 * Returns a function that cleans one shot's events, in order. That function never mutates an event. It
 * returns undefined for an event that is not played, and throws on an event that no recorder could have made.
 */
export function createCleaner(files: Files): (event: FilmEvent) => Fields | undefined {
  const tags = new Map<unknown, string>()
  const styleTexts = new Set<unknown>()
  const css = (value: unknown): unknown => (typeof value === 'string' ? files.css(value) : value)

  /**
   * Later changes are cleaned according to the node's tag. An id must keep its tag, since rrweb may apply a
   * change to the first node that had the id.
   */
  function noteTag(node: Fields): string {
    const tag = node.type === ELEMENT ? tagOf(node) : `#${node.type}`
    if ((tags.get(node.id) ?? tag) !== tag) throw new Error('A node of the film changed its tag.')
    tags.set(node.id, tag)
    return tag
  }

  function addressFor(tag: string, name: string, address: string, rel: unknown): string | undefined {
    if (tag === 'a' || tag === 'area') return '#'
    if (address.startsWith('#') && name !== 'src') return address
    const mayLoad = PICTURE_TAGS.has(tag) || tag === 'use' || tag === 'link' || name === 'background'
    const found = mayLoad ? files.find(address) : undefined
    if (found || !address) return found
    if (tag === 'link' && rel === 'stylesheet') files.missingSheet(address)
    return PICTURE_TAGS.has(tag) ? files.missingPicture(address) : undefined
  }

  function srcsetOf(srcset: string): string | undefined {
    const kept = candidatesIn(srcset).flatMap(({ address, size }) => {
      const found = files.find(address)
      return found ? `${found} ${/^[\d.]+[wx]$/.test(size) ? size : ''}` : []
    })
    return kept.join(', ') || undefined
  }

  /** Returns null to remove an attribute from its element, and undefined to ignore the attribute. */
  function cleanAttribute(tag: string, name: string, value: unknown, all: Fields): unknown {
    if (DROPPED_ATTRIBUTE.test(name) || INERT_TAGS.has(tag)) return undefined
    if (value === null) return null
    if (name === 'style' && isObject(value)) return cleanStyleChanges(value)
    // rrweb turns whatever it is given into text.
    const text = value === true ? '' : String(value)
    if (/^(?:src|background|(?:.*:)?href)$/.test(name)) return addressFor(tag, name, text, all.rel) ?? null
    if (name === 'srcset') return srcsetOf(text) ?? null
    if (name === 'attributename' && UNANIMATED.test(text)) return undefined
    // Some kinds of link open a connection that no content security policy covers.
    if (name === 'rel' && tag === 'link') return text === 'stylesheet' ? text : null
    if (name === 'content' && tag === 'meta') return all.name === 'color-scheme' ? text : null
    // The recorder adds `href` if the browser's copy of the sheet is incomplete. In that case, prefer the stored file.
    if (name === '_csstext') return (typeof all.href === 'string' && files.sheet(all.href)) || files.css(text)
    if (name === 'style' || name === 'media') return files.css(text)
    if (name !== 'value' && /url\(/i.test(text)) return files.css(text)
    return typeof value === 'object' ? text : value
  }

  function cleanStyleChanges(changes: Fields): unknown {
    const entries = Object.entries(changes).map(([property, value]) => [
      property,
      Array.isArray(value) ? value.map((part) => files.css(String(part))) : value && files.css(String(value)),
    ])
    return Object.fromEntries(entries)
  }

  function cleanAttributes(tag: string, given: unknown): Fields {
    const all = fieldsOf(given)
    const entries = Object.entries(all)
      .map(([name, value]) => [name, cleanAttribute(tag, name.toLowerCase(), value, all)])
      .filter(([, value]) => value !== undefined)
    return Object.fromEntries(entries)
  }

  function cleanNode(node: Fields, parentId: unknown): Fields {
    const tag = noteTag(node)
    if (node.type === TEXT) {
      const isStyle = tags.get(parentId) === 'style'
      if (isStyle) styleTexts.add(node.id)
      return { ...node, textContent: isStyle ? files.css(String(node.textContent)) : node.textContent }
    }
    const children = (): unknown => listOf(node.childNodes).map((child) => cleanNode(child, node.id))
    if (node.type !== ELEMENT) return { ...node, childNodes: children() }

    if (INERT_TAGS.has(tag)) return { ...inPlaceOf(node), tagName: 'noscript', attributes: {} }
    const attributes = cleanAttributes(tag, node.attributes)
    if (attributes.rr_width !== undefined) attributes[PRIVATE_MARK] = ''
    if (FRAME_TAGS.has(tag)) return { ...inPlaceOf(node), tagName: 'iframe', attributes }
    return { ...node, attributes, childNodes: children() }
  }

  function cleanMutation({ adds, removes, texts, attributes }: Fields): Fields {
    // A text node may be listed before the <style> that contains it.
    for (const { node } of listOf(adds)) noteTag(fieldsOf(node))
    return {
      source: SOURCE.mutation,
      removes: listOf(removes),
      adds: listOf(adds).flatMap((add) =>
        INERT_TAGS.has(tags.get(add.parentId) ?? '')
          ? []
          : { ...add, node: cleanNode(fieldsOf(add.node), add.parentId) },
      ),
      texts: listOf(texts).map(({ id, value }) => ({ id, value: styleTexts.has(id) ? css(value) : value })),
      attributes: listOf(attributes).map(({ id, attributes }) => ({
        id,
        attributes: cleanAttributes(tags.get(id) ?? '', attributes),
      })),
    }
  }

  function cleanRules(rules: unknown): unknown {
    return listOf(rules).map((one) => ({ ...one, rule: files.css(String(one.rule)) }))
  }

  function cleanChange(data: Fields): Fields | undefined {
    switch (data.source) {
      case SOURCE.mutation:
        return cleanMutation(data)
      case SOURCE.scroll:
      case SOURCE.input:
        return data
      case SOURCE.rule: {
        // `replace` is asynchronous, and would take effect only after the frame has been drawn.
        const { replace, replaceSync = replace, ...rest } = data
        return { ...rest, adds: cleanRules(data.adds), replaceSync: css(replaceSync) }
      }
      case SOURCE.declaration: {
        const { set } = data
        return {
          ...data,
          set: isObject(set) ? { ...set, value: files.css(String(set.value)) } : undefined,
        }
      }
      case SOURCE.adopted: {
        const styles = listOf(data.styles).map((style) => ({ ...style, rules: cleanRules(style.rules) }))
        return { ...data, styles }
      }
      default:
        return undefined
    }
  }

  return ({ type, data }) => {
    if (type === RRWEB_EVENT.incremental) return cleanChange(data)
    if (type !== RRWEB_EVENT.fullSnapshot) return undefined
    const { left, top } = fieldsOf(data.initialOffset)
    return {
      node: cleanNode(fieldsOf(data.node), undefined),
      initialOffset: { left: Number(left) || 0, top: Number(top) || 0 },
    }
  }
}
