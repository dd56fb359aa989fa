/**
 * Registers the card in a mini program's `app.json`, and takes it out again. JSON has no comments, so the entry is
 * its own marker. Only its characters are touched, so other edits and the file's layout survive.
 */
import { findNodeAtLocation, type Node, parseTree } from 'jsonc-parser'
import { COPY_FOLDER } from './regions.ts'

const SECTION = 'usingComponents'
/** A second name for the card. It records that the file already had an empty section, which must be kept on removal. */
const KEEP = `${COPY_FOLDER}-keeps-section`
const entry = (name: string): string => `"${name}": "/${COPY_FOLDER}/card"`

function objectAt(json: string, ...path: string[]): Node | undefined {
  const root = parseTree(json, [], { allowTrailingComma: true })
  const node = root && findNodeAtLocation(root, path)
  return node?.type === 'object' ? node : undefined
}

const nameOf = (property: Node): unknown => property.children?.[0]?.value

function prepend(json: string, object: Node, property: string): string {
  const first = object.children?.[0]
  const at = first?.offset ?? object.offset + 1
  const spacing = json.slice(json.slice(0, at).trimEnd().length, at)
  return json.slice(0, at) + property + (first ? `,${spacing}` : '') + json.slice(at)
}

function remove(json: string, object: Node | undefined, name: string): string {
  const properties = object?.children ?? []
  const index = properties.findIndex((property) => nameOf(property) === name)
  const previous = properties[index - 1]
  const property = properties[index]
  if (!property) return json
  const end = property.offset + property.length
  const comma = /^\s*,\s*/.exec(json.slice(end))?.[0]
  const start = comma || !previous ? property.offset : previous.offset + previous.length
  return json.slice(0, start) + json.slice(end + (comma?.length ?? 0))
}

export function withCard(json: string): string {
  const root = objectAt(json)
  const section = objectAt(json, SECTION)
  if (!section) return root ? prepend(json, root, `"${SECTION}": { ${entry(COPY_FOLDER)} }`) : json
  return prepend(
    json,
    section,
    [COPY_FOLDER, ...(section.children?.length ? [] : [KEEP])].map(entry).join(', '),
  )
}

export function withoutCard(json: string): string {
  if (!json.includes(`"${COPY_FOLDER}"`) || !/^\s*[{/]/.test(json)) return json
  const names = objectAt(json, SECTION)?.children?.map(nameOf) ?? []
  if (names.length === 1 && names[0] === COPY_FOLDER) return remove(json, objectAt(json), SECTION)
  return [COPY_FOLDER, KEEP].reduce((text, name) => remove(text, objectAt(text, SECTION), name), json)
}
