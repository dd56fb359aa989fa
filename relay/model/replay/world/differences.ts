/** How the phone differs from a plain browser, for `--why`. */
import type {
  Database,
  Store,
  StoredRecord,
  World,
  WorldSettings,
} from '../../../../probes/core/replay/world.ts'
import { textOfValue } from '../../../../probes/core/stored-wire.ts'
import type { Need } from '../../base/replay-data.ts'

interface Setting {
  what: string
  /** How the phone differs, in a word or two. */
  differs(settings: WorldSettings): string | boolean | undefined
  plain: Partial<WorldSettings>
}

const ROOMY = { width: 1280, height: 1024 }
const PLAIN_LOCALE = 'en-US'
const SAME_CLOCK_MS = 10_000
/** If a store has more records than this, they are removed together instead of one by one. */
const FEW_RECORDS = 32
const SWITCHES = ['dark', 'reducedMotion', 'moreContrast', 'dataSaver', 'homeScreen', 'insecure'] as const

const SETTINGS: Setting[] = [
  { what: 'locale', differs: localeText, plain: { language: PLAIN_LOCALE, formats: undefined } },
  {
    what: 'timezone',
    differs: ({ timeZone }) => !/^(?:Etc\/)?(?:UTC|GMT)$/.test(timeZone ?? 'UTC') && timeZone,
    plain: { timeZone: 'UTC' },
  },
  {
    what: 'viewport',
    differs: ({ viewport: { width, height } }) =>
      (width !== ROOMY.width || height !== ROOMY.height) && `${width}×${height}`,
    plain: { viewport: ROOMY, screen: ROOMY },
  },
  {
    what: 'fontSize',
    differs: ({ textPercent = 100 }) => textPercent !== 100 && `${textPercent}%`,
    plain: { textPercent: 100 },
  },
  { what: 'safeArea', differs: ({ safeArea }) => safeArea?.join(' '), plain: { safeArea: undefined } },
  {
    what: 'pixelRatio',
    differs: ({ pixelRatio = 1 }) => pixelRatio !== 1 && String(pixelRatio),
    plain: { pixelRatio: 1 },
  },
  { what: 'userAgent', differs: ({ userAgent }) => !!userAgent, plain: { userAgent: undefined } },
  ...SWITCHES.map(
    (what): Setting => ({ what, differs: (settings) => settings[what], plain: { [what]: false } }),
  ),
]

function localeText({ language, formats }: WorldSettings): string | undefined {
  const { locale, digits, calendar } = formats ?? {}
  const usual = new Intl.DateTimeFormat(locale).resolvedOptions()
  const parts = [
    ...new Set([language, locale].filter((tag) => tag !== PLAIN_LOCALE)),
    digits && digits !== usual.numberingSystem && `${digits} digits`,
    calendar && calendar !== usual.calendar && `${calendar} calendar`,
  ]
  return parts.filter(Boolean).join(', ') || undefined
}

export function worldDifferences(
  { settings, lacks, blocked, loads, databases }: World,
  now = Date.now(),
): Need[] {
  const items = new Map(
    loads
      .flatMap((load) => load.items)
      .map(({ area, key }) => [`${area} ${key}`, { what: 'storage', area, key }]),
  )
  const clock = loads[0]?.now ?? now
  const clockText = `${new Date(clock).toISOString().slice(0, 16).replace('T', ' ')} UTC`
  return [
    ...items.values(),
    ...databases.flatMap(partsOf).map((key) => ({ what: 'storage', area: 'indexedDB', key })),
    ...blocked.map((key) => ({ what: 'blocked', key })),
    ...SETTINGS.flatMap(({ what, differs }): Need[] => {
      const value = differs(settings)
      if (!value) return []
      return [value === true ? { what } : { what, value }]
    }),
    ...lacks.map((key) => ({ what: 'builtins', key })),
    ...(Math.abs(clock - now) > SAME_CLOCK_MS ? [{ what: 'clock', value: clockText }] : []),
    ...(loads.some(({ chance }) => chance) ? [{ what: 'random' }] : []),
  ]
}

/** The database itself is last, so that it is named only if the bug needs its schema and none of its records. */
function partsOf(database: Database): string[] {
  const parts = database.stores.flatMap((store) =>
    store.records.map((record) => partOf(database, store, record)),
  )
  return [...new Set(parts), database.name]
}

function partOf(database: Database, store: Store, { key }: StoredRecord): string {
  const path = `${database.name}/${store.name}`
  return store.records.length > FEW_RECORDS ? path : `${path}/${textOfValue(key)}`
}

export function worldWithout(world: World, removed: Need[]): World {
  const ids = new Set(removed.map(({ what, area, key }) => JSON.stringify([what, area, key])))
  const isGone = (what: string, key?: string, area?: string): boolean =>
    ids.has(JSON.stringify([what, area, key]))

  function whatIsLeftOf(database: Database): Database[] {
    const stores = database.stores.map((store) => ({
      ...store,
      records: store.records.filter(
        (record) => !isGone('storage', partOf(database, store, record), 'indexedDB'),
      ),
    }))
    const isEmpty = stores.every(({ records }) => records.length === 0)
    return isEmpty && isGone('storage', database.name, 'indexedDB') ? [] : [{ ...database, stores }]
  }

  const plain = SETTINGS.filter(({ what }) => isGone(what)).map((setting) => setting.plain)
  return {
    settings: Object.assign({}, world.settings, ...plain),
    lacks: world.lacks.filter((key) => !isGone('builtins', key)),
    blocked: world.blocked.filter((key) => !isGone('blocked', key)),
    loads: world.loads.map((load) => ({
      ...load,
      now: isGone('clock') ? undefined : load.now,
      chance: isGone('random') ? undefined : load.chance,
      items: load.items.filter(({ area, key }) => !isGone('storage', key, area)),
    })),
    databases: world.databases.flatMap(whatIsLeftOf),
  }
}
