import { AREAS, type StoredData, textOfValue } from '../../probes/core/stored-wire.ts'
import { size, valueText } from '../model/kinds/storage.ts'
import type { AttemptItem } from '../model/stored.ts'
import { clip, listed, paragraph, plural, words } from '../plain.ts'

interface Shown extends StoredData {
  items: AttemptItem[]
  isMiniProgram?: boolean | undefined
}

const ROWS_BYTES = 2900
const WHOLE_BYTES = 3000
const SHORTEST_VALUE_BYTES = 70
const LONGEST_VALUE_BYTES = 300

function sizeText({ bytes, becameBytes = bytes }: AttemptItem): string {
  const [before, after] = [size(bytes), size(becameBytes)]
  return before === after ? before : `${before} -> ${after}`
}

function rowOf(item: AttemptItem, valueBytes: number): string {
  const { key, bytes, value, became, becameBytes = 0, read, added, removed } = item
  const room = became === undefined || added ? valueBytes : valueBytes / 2
  const isLarge = Math.max(bytes, becameBytes) > 200
  const notes = [isLarge && sizeText(item), read && 'read', added && 'added', removed && 'removed'].filter(
    Boolean,
  )
  return words(
    `  ${clip(key, 100) || '""'}${notes.length > 0 ? ` (${notes.join(', ')})` : ''} `,
    !added && valueText(value, room),
    !added && became !== undefined && '->',
    became !== undefined && valueText(became, room),
  )
}

/** Items that the app touched come first. Then areas and stores take turns, so that a large one does not hide the rest. */
function fitting(items: AttemptItem[], valueBytes: number): Set<AttemptItem> {
  const turns = new Map<string, number>()
  const queue = items.map((item) => {
    const isTouched = item.read || item.removed || item.became !== undefined
    const group = `${isTouched} ${item.area} ${item.record ? `${item.record.database}/${item.record.store}` : ''}`
    const turn = turns.get(group) ?? 0
    turns.set(group, turn + 1)
    return { item, place: isTouched ? turn - 10 : turn }
  })
  const kept = new Set<AttemptItem>()
  let room = ROWS_BYTES
  for (const { item } of queue.sort((a, b) => a.place - b.place)) {
    room -= Buffer.byteLength(rowOf(item, valueBytes)) + 1
    if (room < 0 && kept.size > 0) break
    kept.add(item)
  }
  return kept
}

function unreadText({ unread }: Shown): string | false {
  return (
    unread.length > 0 &&
    clip(`Not read: ${unread.map(({ area, why }) => `${area} (${why})`).join('; ')}.`, 300)
  )
}

function databasesText({ databases }: Shown): string {
  const stores = databases.map(({ name, version, stores }) => {
    const counts = stores.map((store) => `${store.name} ${store.count}`)
    return `${name} v${version}: ${listed(counts, 5) || 'no stores'}`
  })
  return clip(stores.join('; '), 250)
}

/** The count and the size are of what is left, so they leave out the removed items that are listed below them. */
function totalText(items: AttemptItem[]): string {
  const left = items.filter(({ removed }) => !removed)
  const total = size(left.reduce((sum, { bytes, becameBytes = bytes }) => sum + becameBytes, 0))
  const removed = items.length - left.length
  return `${plural(left.length, 'item')}, ${total}${removed > 0 ? `, and ${removed} removed` : ''}`
}

/** `command` is what was typed, to which a key or `--json` can be added. */
export function storedListText(data: Shown, command: string): string {
  const { items } = data
  const valueBytes = Math.min(
    LONGEST_VALUE_BYTES,
    Math.max(SHORTEST_VALUE_BYTES, ROWS_BYTES / items.length - 50),
  )
  const kept = fitting(items, valueBytes)
  const sections = AREAS.flatMap((area) => {
    const own = items.filter((item) => item.area === area)
    const about = area === 'indexedDB' ? databasesText(data) : ''
    if (own.length === 0 && !about) return []
    const heading = `${area}: ${totalText(own)}${about && ` (${about})`}`
    return [heading, ...own.filter((item) => kept.has(item)).map((item) => rowOf(item, valueBytes))]
  })
  const leftOut = items.length - kept.size
  return paragraph(
    ...sections,
    sections.length === 0 &&
      (data.isMiniProgram
        ? 'Nothing is stored.'
        : 'Nothing is stored that the page can see. It cannot see HttpOnly cookies.'),
    unreadText(data),
    leftOut > 0 && `Left out: ${plural(leftOut, 'item')}. --json lists all.`,
    items.length > 0 && `For a whole value: ${command} <key>`,
  )
}

/** The one item that a key names. */
export function storedValueText(item: AttemptItem): string {
  const { area, key, value, became, added, removed } = item
  const values = [...(added ? [] : [value]), ...(became === undefined ? [] : [became])].map(textOfValue)
  const shown = values.map((text) => clip(text, WHOLE_BYTES / values.length))
  const isCut = shown.some((text, index) => text.endsWith('…') && !values[index]?.endsWith('…'))
  return paragraph(
    words(area, clip(key, 300), `(${sizeText(item)})`, added && 'was added meanwhile'),
    shown.join('\nbecame\n') || '""',
    removed && 'It was then removed.',
    isCut && 'The value is truncated. Add --json for all of it.',
  )
}
