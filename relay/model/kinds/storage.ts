import { textOfValue } from '../../../probes/core/stored-wire.ts'
import { clip, compact, plural, words } from '../../plain.ts'
import { defineKind, withAnyName } from '../base/kind.ts'
import * as is from '../base/schema.ts'

const text = is.optional(is.string)
const count = is.optional(is.number)
const flag = is.optional(is.boolean)

/** docs/phone.md describes the fields. */
const fields = is.object({
  area: text,
  key: text,
  value: is.anyJson,
  bytes: count,
  count,
  records: count,
  old: flag,
  atLoad: flag,
  again: flag,
  found: flag,
  failed: text,
  attributes: text,
  /** The remaining fields are for snapshots. */
  of: text,
  part: count,
  parts: count,
  keys: is.optional(is.array(is.string)),
  unread: is.optional(is.array(is.object({ area: is.string, why: is.string }))),
})
export type StorageData = is.TypeOf<typeof fields>

/** Keys that development tools store for their own use. */
const TOOLS_KEY =
  /^(__(vue|react|next|nuxt|vite|redux|svelte)|debug$|loglevel|vue-?devtools|React::DevTools|tsr-scroll|sveltekit:)/i
/** The tag that wraps an IndexedDB value which JSON cannot hold. Simple values read better without it. */
const TAGGED = /\{"\$type":"(\w+)"(?:,"value":("[^"]*"|\[[^[\]{}]*\]))?\}/g
const SNAPSHOTS = new Map([
  ['text', 'Web Storage and cookies'],
  ['databases', 'IndexedDB, caches and service workers'],
])
const VALUE_BYTES = 130

export function isToolsKey(key = ''): boolean {
  return TOOLS_KEY.test(key)
}

export function size(bytes: number): string {
  if (bytes < 1000) return `${bytes} B`
  return bytes < 999_950 ? `${(bytes / 1000).toFixed(1)} kB` : `${(bytes / 1_000_000).toFixed(1)} MB`
}

export function valueText(value: StorageData['value'], bytes: number): string {
  if (value === undefined) return '(nothing)'
  const readable = textOfValue(value)
    .slice(0, bytes * 10)
    .replace(TAGGED, (_tagged, type, inner) =>
      type === 'Number' ? inner?.replaceAll('"', '') : `${type}${inner ? `(${inner})` : ''}`,
    )
  return clip(readable, bytes) || '""'
}

function accessText(name: string, data: StorageData): string {
  const { area, key, value, bytes = 0, count, records, found, failed, attributes } = data
  const hasValue = name === 'read' || (value !== undefined && !(failed && bytes > 1000))
  return words(
    failed && 'FAILED',
    name,
    area,
    key && clip(key, 80),
    records !== undefined && `(${plural(records, 'record')})`,
    bytes > 1000 && name === 'write' && `(${size(bytes)})`,
    failed && `(${failed})`,
    found && '(noticed afterwards)',
    hasValue && valueText(value, VALUE_BYTES),
    attributes && `; ${attributes}`,
    count && `(${count} times)`,
  )
}

function snapshotText({ of = '', count = 0, part, parts = 1, unread = [] }: StorageData): string {
  return words(
    `snapshot of ${SNAPSHOTS.get(of) ?? 'stored data'}:`,
    plural(count, 'item'),
    parts > 1 && `(part ${part} of ${parts})`,
    ...unread.map(({ area, why }) => `(${area} not read: ${why})`),
  )
}

export const storage = defineKind({
  schema: withAnyName(fields),
  isEvidence: true,
  text({ name, data }) {
    if (data.of) return snapshotText(data)
    return data.area ? accessText(name, data) : words(name, compact(data))
  },
  rank({ name, data: { area, key, old, failed } }) {
    // Data stored by an earlier page is the only input that neither the code nor the steps reveal.
    if (failed || (old && area !== 'cookie')) return { group: 'storage', subject: `${name} ${area} ${key}` }
    return name === 'read' || area === 'cookie' ? 'chatter' : 'ordinary'
  },
  isRoutine({ name, data: { of, area, key, value, old, atLoad, again, found, failed } }) {
    if (failed) return false
    if (of || again || isToolsKey(key)) return true
    if (name !== 'read') return !!found && !!atLoad && area === 'cookie'
    // An app reads every cookie to find one, and while loading it looks up many keys that never exist.
    if (area === 'cookie') return true
    return value === undefined ? !!atLoad : !old
  },
  step({ name, data: { area, key, value, again, found, failed } }) {
    if (!area || again || found || isToolsKey(key) || (area === 'cookie' && name === 'read')) return undefined
    return { what: words(name, area, key), value: failed ? 'failed' : valueText(value, 200) }
  },
  tone: ({ data }) => (data.failed ? 'warning' : undefined),
})
