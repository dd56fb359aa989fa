import {
  findNodeAtLocation,
  getNodeValue,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from 'jsonc-parser'
import type { ConfigFormat } from './config.ts'

const SERVERS = 'mcpServers'

/** Edits splice the text, and `remove` exactly undoes `add`, so comments and layout are preserved. */
export const jsonConfig: ConfigFormat = {
  read(text) {
    const root = parse(text)
    const entry = findNodeAtLocation(root, [SERVERS, 'tapline'])
    return { server: entry && getNodeValue(entry), hasSection: !!findNodeAtLocation(root, [SERVERS]) }
  },

  add: (text, server) => merge(text, [], SERVERS, { tapline: server }),

  remove(text, withSection) {
    const entry = findNodeAtLocation(parse(text), [SERVERS, 'tapline'])?.parent
    if (!entry) return text
    const servers = entry.parent as Node
    return cut(text, withSection && servers.children?.length === 1 ? (servers.parent as Node) : entry)
  },

  empty: '{}\n',
}

function parse(text: string): Node {
  const errors: ParseError[] = []
  const root = parseTree(text.replace(/^\uFEFF/, ' '), errors, { allowTrailingComma: true })
  const [error] = errors
  if (error)
    throw new Error(
      `${printParseErrorCode(error.error)} on line ${text.slice(0, error.offset).split('\n').length}`,
    )
  if (root?.type !== 'object') throw new Error('it is not a JSON object')
  if ((findNodeAtLocation(root, [SERVERS])?.type ?? 'object') !== 'object')
    throw new Error(`${SERVERS} is not an object`)
  return root
}

/** Sets a key of the object at `path`. Objects are merged, so whatever the user has added to Tapline's entry is kept. */
function merge(text: string, path: string[], key: string, value: unknown): string {
  const parent = findNodeAtLocation(parse(text), path) as Node
  const old = findNodeAtLocation(parent, [key])
  if (!old) return insert(text, parent, key, value)
  if (old.type === 'object' && typeof value === 'object' && !Array.isArray(value))
    return Object.entries(value as object).reduce(
      (current, [name, inner]) => merge(current, [...path, key], name, inner),
      text,
    )
  const isSame = JSON.stringify(getNodeValue(old)) === JSON.stringify(value)
  return isSame
    ? text
    : text.slice(0, old.offset) + JSON.stringify(value) + text.slice(old.offset + old.length)
}

/** Inserts a property at the start of an object, on its own line if the next property is on its own line. */
function insert(text: string, object: Node, key: string, value: unknown): string {
  const at = object.offset + 1
  const [first] = object.children ?? []
  const lead = first && /\r?\n[ \t]*$/.exec(text.slice(at, first.offset))?.[0]
  return `${text.slice(0, at)}${lead ?? ' '}"${key}": ${JSON.stringify(value)}${first ? ',' : ''}${text.slice(at)}`
}

function cut(text: string, property: Node): string {
  const siblings = property.parent?.children ?? []
  const previous = siblings[siblings.indexOf(property) - 1]
  const before = text.slice(0, property.offset)
  const after = text.slice(property.offset + property.length)
  const comma = /^((?:\s|\/\/[^\n]*\n|\/\*[\s\S]*?\*\/)*),/
  // A line that ends in a comment keeps its line break.
  const head = /\/\/[^\n"]*\s*$/.test(
    before.slice(previous ? previous.offset + previous.length : (property.parent as Node).offset),
  )
    ? before
    : before.trimEnd()
  if (comma.test(after) || !previous) return head + after.replace(comma, '$1')
  const end = previous.offset + previous.length
  return head.slice(0, end) + head.slice(end).replace(comma, '$1') + after
}
