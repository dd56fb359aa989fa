/** Reads the data of a page and its components as lines, masked. */
import type { Kernel } from '../core/kernel.ts'
import type { Json } from '../core/wire.ts'
import type { ViewData } from './page-data.ts'
import type { Untyped } from './vendors.ts'

export interface DataLine {
  /** Identifies the same value across two readings. */
  id: string
  /** Missing if a framework generated the key. `text` is then plain text, and otherwise JSON. */
  path?: string | undefined
  text: string
}

const LINES_FOR_A_KEY = 500
const MAX_TEXTS = 2000
const MORE = '(more, which is not recorded)'
/** The keys that hosts and frameworks keep in `data` for their own use. */
const INTERNAL_KEY = /^(\$|__|r0$)/
/** Values that uni-app's compiler puts among the texts: the names of handlers, and the ids of components. */
const UNI_PLUMBING = /^(e\d+(_\w+)?|[\da-f]{8}-\d[\da-f,-]*|\d+,\d+,\d+)$/

export function lineText({ path, text }: DataLine): string {
  return path ? `${path}: ${text}` : text
}

/** Taro keeps a tree of nodes, in which `cn` is the children and `v` a text. */
function taroLines(root: Untyped): DataLine[] {
  const lines: DataLine[] = []
  function visit(node: Untyped): void {
    if (!Array.isArray(node?.cn) || node.cl === 'tapline-dock') return
    let line: DataLine | undefined
    node.cn.forEach((child: Untyped, index: number) => {
      if (child?.v === undefined || child.cn) {
        line = undefined
        visit(child)
      } else if (line) line.text += child.v
      else {
        line = { id: `${node.sid} ${index}`, text: String(child.v) }
        lines.push(line)
      }
    })
  }
  visit(root)
  const texts = lines.filter(({ text }) => text.trim())
  return texts.length > MAX_TEXTS ? [...texts.slice(0, MAX_TEXTS), { id: 'more', text: MORE }] : texts
}

function leavesOf(key: string, root: Json, isMinified: boolean): DataLine[] {
  const lines: DataLine[] = []
  function visit(path: string, value: Json): void {
    if (lines.length > LINES_FOR_A_KEY) return
    const keys = typeof value === 'object' && value ? Object.keys(value) : []
    for (const name of keys)
      visit(Array.isArray(value) ? `${path}[${name}]` : `${path}.${name}`, (value as Untyped)[name])
    if (keys.length > 0) return
    // Under a generated key, a string is listed without its path.
    // A boolean keeps its path, as it is the only trace of a `v-if`.
    if (!isMinified || typeof value === 'boolean') lines.push({ id: path, path, text: JSON.stringify(value) })
    else if (typeof value === 'string' && value && !UNI_PLUMBING.test(value))
      lines.push({ id: path, text: value })
  }
  visit(key, root)
  if (lines.length > LINES_FOR_A_KEY) lines[LINES_FOR_A_KEY] = { id: `${key} more`, path: key, text: MORE }
  return lines
}

/**
 * Returns a function that reads a page and its components.
 * It caches the lines, and rereads only the keys that were set.
 */
export function createDataReader({ capture, masker }: Kernel): (views: ViewData[]) => DataLine[] {
  const read = new WeakMap<ViewData, Map<string, DataLine[]>>()

  function linesOfKey({ data, instance }: ViewData, key: string): DataLine[] {
    if (key === 'root' && Array.isArray(data.root?.cn)) return taroLines(data.root)
    // Mask the key together with its siblings, since some fields are recognised as secret only by a sibling.
    const fields = Object.assign({}, data, capture({ [key]: data[key] }))
    masker.fields(fields)
    return leavesOf(key, fields[key], !!instance.$vm && 'r0' in data)
  }

  return (views) => {
    const all: DataLine[] = []
    views.forEach((view, index) => {
      const byKey = read.get(view) || new Map<string, DataLine[]>()
      read.set(view, byKey)
      const name = /([^/]*?)(\/index)?$/.exec(view.instance.is || 'component')?.[1]
      const placed = ({ id, path, text }: DataLine): DataLine => ({
        id: `${view.id} ${id}`,
        path: path && index > 0 ? `<${name}> ${path}` : path,
        text,
      })
      view.changed.forEach((key) => {
        if (!INTERNAL_KEY.test(key)) byKey.set(key, linesOfKey(view, key).map(placed))
      })
      view.changed.clear()
      byKey.forEach((lines) => void all.push(...lines))
    })
    return all
  }
}
