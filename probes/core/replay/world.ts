import type { StoreSchema } from '../stored-wire.ts'
import type { Json } from '../wire.ts'
import type { Size } from './steps.ts'

/** The phone's settings. For a missing setting, the browser keeps its default. */
export interface WorldSettings {
  viewport: Size
  hasTouch: boolean
  screen?: Size | undefined
  pixelRatio?: number | undefined
  userAgent?: string | undefined
  /** `navigator.language` and `Accept-Language`. */
  language?: string | undefined
  /** What `Intl` uses by default. */
  formats?: Formats | undefined
  timeZone?: string | undefined
  textPercent?: number | undefined
  /** On iOS, the text size setting affects only system fonts such as `-apple-system-body`. */
  isIos?: boolean | undefined
  /** Top, right, bottom and left. */
  safeArea?: number[] | undefined
  dark?: boolean | undefined
  reducedMotion?: boolean | undefined
  moreContrast?: boolean | undefined
  dataSaver?: boolean | undefined
  homeScreen?: boolean | undefined
  insecure?: boolean | undefined
}

export interface Formats {
  locale: string
  digits?: string | undefined
  calendar?: string | undefined
}

/** A stored item that a page found when it loaded, and that no earlier page of the session had written. */
export interface FoundItem {
  area: 'localStorage' | 'sessionStorage' | 'cookie'
  key: string
  /** Missing if the item had been removed. */
  value?: string | undefined
  /** The value that the previous page found. */
  was?: string | undefined
  /** The value was masked, so an unmasked value from elsewhere is preferred. */
  isMasked?: boolean | undefined
}

export interface Chance {
  /** The seed of `Math.random`, if the app called it. */
  seed?: number[] | undefined
  /** The first eight characters of each value that `crypto.randomUUID` returned, in order. */
  uuids: string[]
}

/** One load of a page. */
export interface Load {
  path: string
  /** The page was reached by Back or Forward. */
  isReturn: boolean
  /** The phone's `Date.now()` at the load. */
  now?: number | undefined
  chance?: Chance | undefined
  items: FoundItem[]
}

/** A record of IndexedDB. A key or value whose type JSON lacks is tagged with that type. */
export interface StoredRecord {
  key: Json
  value: Json
  isMasked?: boolean | undefined
}

export interface Store extends Omit<StoreSchema, 'count'> {
  records: StoredRecord[]
}

export interface Database {
  name: string
  version: number
  stores: Store[]
}

/** The phone as a replay restores it. Plain JSON. */
export interface World {
  settings: WorldSettings
  /** The built-ins that the phone lacks, such as `Array.at`. */
  lacks: string[]
  /** The areas of storage that a page may not use. */
  blocked: string[]
  loads: Load[]
  /** IndexedDB at the first load. */
  databases: Database[]
}

/** A pattern to search for in CSS, and its replacement. */
export type StyleRule = [pattern: string, replacement: string]

/** What the script `world` is given, in a page or a worker. */
export interface DeviceScript extends Pick<World, 'settings' | 'lacks'> {
  /** How far the phone's clock is ahead of this computer's. For frames and workers that get no time from a page. */
  aheadMs: number
  styleRules?: StyleRule[]
  /** The default text size in percent, for a browser that has no such setting. */
  rootPercent?: number | undefined
  /** In a page: this same script's code, to put into a worker that is created from a `Blob`. */
  prelude?: string
}

/** What the script `world-stored` is given. */
export interface StoredScript extends Pick<World, 'blocked' | 'loads'> {
  origin: string
  /** The name of the cookie in which each page tells the next how far the replay has got. */
  cookie: string
}
