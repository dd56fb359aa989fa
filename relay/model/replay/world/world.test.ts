import { expect, test } from 'vitest'
import { worldDifferences, worldOf, worldWithout } from './world.ts'

const NOW = Date.UTC(2026, 2, 9)
const STORE = { name: 'orders', keyPath: 'id', autoIncrement: false, indexes: [], count: 0 }

const load = (stream, at, data = {}) => ({
  kind: 'navigation',
  name: 'load',
  stream,
  at,
  data: { url: 'https://a.test/', ...data },
})
const deep = (kind, name, data, body, more = {}) => ({
  kind,
  name,
  data,
  body,
  stream: 'one',
  at: NOW,
  deepN: 1,
  ...more,
})
const use = (name, data, body = undefined) => deep('storage', name, data, body)

function textSnapshot(stream, entries) {
  const items = Object.entries(entries).map(([path, value]) => {
    const [area, key] = path.split(' ')
    return { area, key, value, bytes: 1 }
  })
  return deep('storage', 'snapshot', { of: 'text', parts: 1, count: items.length }, { items }, { stream })
}

const order = (value) => ({
  area: 'indexedDB',
  key: `shop/orders/${value.id}`,
  bytes: 1,
  value,
  record: { database: 'shop', store: 'orders', key: value.id },
})
const put = (value) => use('write', { area: 'indexedDB', key: order(value).key }, [order(value)])
const got = (id, value) => use('read', { area: 'indexedDB', key: `shop/orders/${id}`, value, old: !!value })
const gotAll = (value, records) => use('read', { area: 'indexedDB', key: 'shop/orders', value, records })
const databaseSnapshot = (...values) =>
  use(
    'snapshot',
    { of: 'databases', parts: 1, count: values.length },
    { items: values.map(order), databases: [{ name: 'shop', version: 2, stores: [STORE] }] },
  )

function restore(lines, info = {}) {
  const all = [load('one', NOW), ...lines]
  return worldOf({ attempt: { id: 'a1' }, phone: { info }, lines: all, bodyOf: ({ body }) => body })
}

test('a later page gets only what the app did not write', () => {
  const { part } = restore([
    textSnapshot('one', {
      'localStorage prefs': '1',
      'localStorage tour': '1',
      'cookie old': '1',
      'sessionStorage a': '1',
    }),
    use('write', { area: 'localStorage', key: 'prefs' }),
    use('write', { area: 'localStorage', key: 'assigned', found: true }),
    use('write', { area: 'cookie', key: 'cart', found: true }),
    use('clear', { area: 'sessionStorage', key: '' }),
    load('two', NOW + 5000),
    textSnapshot('two', {
      'localStorage prefs': '2',
      'localStorage tour': '2',
      'localStorage assigned': '1',
      'cookie cart': '3',
    }),
  ])
  expect(part.loads[0].items).toHaveLength(4)
  expect(part.loads[1].items).toEqual([
    { area: 'localStorage', key: 'tour', value: '2', was: '1' },
    { area: 'cookie', key: 'cart', value: '3' },
    { area: 'cookie', key: 'old', was: '1' },
  ])
})

const [OLD, NEW, OTHER] = [{ id: 1, v: 'old' }, { id: 1, v: 'new' }, { id: 2 }]
const removal = use('remove', { area: 'indexedDB' }, [{ ...order(OLD), value: undefined }])
const clearing = use('clear', { area: 'indexedDB' }, [{ area: 'indexedDB', key: 'shop/orders', all: true }])

test.each([
  ['a change', [got(1, OLD), put(NEW), databaseSnapshot(NEW)], [OLD], 0],
  ['a change that came after the snapshot', [put(NEW), databaseSnapshot(OLD)], [OLD], 0],
  ['a new record', [put(NEW), databaseSnapshot(NEW, OTHER)], [OTHER], 0],
  ['a removal', [got(1, OLD), removal, databaseSnapshot()], [OLD], 0],
  [
    'a store that was written afresh',
    [gotAll([OLD], 1), clearing, put(OTHER), databaseSnapshot(OTHER)],
    [OLD],
    0,
  ],
  ['a change to a long value', [got(1, '{"id":1…'), put(NEW), databaseSnapshot(NEW)], [NEW], 1],
  [
    'a change within a long list',
    [gotAll('[{…', 2), put(NEW), databaseSnapshot(NEW, OTHER)],
    [NEW, OTHER],
    1,
  ],
  ['an upgrade', [deep('replay', 'upgrade', ['shop', 1]), put(NEW), databaseSnapshot(NEW)], [NEW], 1],
  ['a new database', [deep('replay', 'upgrade', ['shop', 0]), put(NEW), databaseSnapshot(NEW)], undefined, 0],
])('IndexedDB is as it was before %s, or a caveat says not', (_name, lines, values, caveatCount) => {
  const { part, caveats } = restore([textSnapshot('one', {}), ...lines])
  expect(part.databases[0]?.stores[0].records.map(({ value }) => value)).toEqual(values)
  expect(caveats).toHaveLength(caveatCount)
})

test('settings that a browser would refuse are left out, and named', () => {
  const settings = {
    locale: 'no such',
    timeZone: 'Mars/Olympus',
    utcOffsetMinutes: 180,
    textPercent: 1e9,
    lacks: ['Proxy', 'a.b.c', 'Array.at'],
  }
  const info = {
    settings,
    userAgent: 'a\r\nb',
    language: 'de_AT',
    screen: [-1, 'x'],
    pixelRatio: 0,
    safeArea: 'top',
  }
  const { part, caveats } = restore([], info)
  expect(part.settings).toEqual({
    viewport: { width: 390, height: 844 },
    hasTouch: false,
    isIos: false,
    language: 'de-AT',
    timeZone: 'Etc/GMT-3',
  })
  expect(part.lacks).toEqual(['Array.at'])
  expect(caveats.join()).toMatch(/user agent.*locale.*time zone.*lacked Proxy/)
})

test('a recording of the first release has its viewport and language, and this computer’s clock', () => {
  const viewport = {
    kind: 'lifecycle',
    name: 'viewport',
    stream: 'one',
    data: { keyboard: false, width: 412, height: 780 },
  }
  const { part, caveats } = restore([viewport], {
    language: 'de-DE',
    screen: [412, 915],
    clockAheadMs: 60_000,
  })
  expect(worldDifferences(part)).toEqual([
    { what: 'locale', value: 'de-DE' },
    { what: 'viewport', value: '412×780' },
  ])
  expect(caveats).toEqual([])
})

test('the clock is the phone’s own reading, or else the relay’s estimate', () => {
  const lines = [deep('replay', 'clock', NOW + 61_234), load('two', NOW + 5000)]
  const { loads } = restore(lines, { clockAheadMs: 60_000 }).part
  expect(loads.map(({ now }) => now - NOW)).toEqual([61_234, 65_000])
})

test('each difference can be taken away alone, and none is left after all', () => {
  const settings = {
    locale: 'en-US',
    digits: 'arab',
    timeZone: 'Asia/Tokyo',
    textPercent: 125,
    dark: true,
    lacks: ['Array.at'],
    blocked: ['cookie'],
  }
  const lines = [
    textSnapshot('one', { 'localStorage prefs': '1' }),
    databaseSnapshot(OLD),
    deep('replay', 'seed', [1, 2, 3, 4]),
  ]
  const { part } = restore(lines, { settings, userAgent: 'Phone', pixelRatio: 3, safeArea: [47, 0, 0, 0] })
  const later = NOW + 3_600_000
  const all = worldDifferences(part, later)
  expect(all.map(({ what, key }) => key ?? what).join(' ')).toBe(
    'prefs shop/orders/1 shop cookie locale timezone viewport fontSize safeArea pixelRatio userAgent dark Array.at clock random',
  )
  for (const one of all.filter(({ key }) => key !== 'shop'))
    expect(worldDifferences(worldWithout(part, [one]), later)).toEqual(all.filter((other) => other !== one))
  expect(worldDifferences(worldWithout(part, all), later)).toEqual([])
})
