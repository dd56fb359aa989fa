/** The formats in which a page reports its stored data. docs/phone.md describes each part. */
import type { Json } from './wire.ts'

export const AREAS = [
  'localStorage',
  'sessionStorage',
  'cookie',
  'indexedDB',
  'cache',
  'serviceWorker',
  // The only area that a mini program has.
  'hostStorage',
] as const

export type StoredItem = {
  area: string
  /** For a record of IndexedDB, `database/store/key`. */
  key: string
  /** The value's size before masking. */
  bytes: number
  /** The masked value. An IndexedDB value whose type JSON lacks is tagged with that type. */
  value: Json
  /** `value` holds only the start of the value's text. */
  cut?: boolean
  /** Where a record of IndexedDB belongs. */
  record?: { database: string; store: string; key: Json }
}

export type KeyPath = string | string[] | null

export type StoreSchema = {
  name: string
  keyPath: KeyPath
  autoIncrement: boolean
  indexes: { name: string; keyPath: KeyPath; unique: boolean; multiEntry: boolean }[]
  /** How many records the store has, which may be more than were read. */
  count: number
}

export type DatabaseSchema = { name: string; version: number; stores: StoreSchema[] }

/** An area that could not be read, or not completely. */
export type Unread = { area: string; why: string }

export type StoredData = { items: StoredItem[]; databases: DatabaseSchema[]; unread: Unread[] }

/** One change in the body of a `write`. With no `value` the item was removed. */
export type StoredChange = Omit<StoredItem, 'value'> & {
  value?: Json
  /** Every item whose key starts with `key` was removed. */
  all?: boolean
  /** The records of a store that lie in this range were removed. */
  range?: { lower?: Json; upper?: Json; lowerOpen: boolean; upperOpen: boolean }
}

export function textOfValue(value: Json): string {
  return typeof value === 'string' ? value : JSON.stringify(value)
}

/** Whether `asked` names this item. The name of a database or a store matches all of its records. */
export function isItemAskedFor({ area, key }: Pick<StoredItem, 'area' | 'key'>, asked: string): boolean {
  return key === asked || (area === 'indexedDB' && key.startsWith(`${asked}/`))
}

const LISTED_CHARACTERS = 1000

/** Truncates an item's value for a listing. */
export function shortened(item: StoredItem): StoredItem {
  const text = textOfValue(item.value)
  if (text.length <= LISTED_CHARACTERS) return item
  return { ...item, value: text.slice(0, LISTED_CHARACTERS), cut: true }
}
