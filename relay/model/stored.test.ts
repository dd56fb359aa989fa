import { expect, test } from 'vitest'
import { storedListText, storedValueText } from '../text/stored.ts'
import { allAbout, specialAbout } from './phone.ts'
import { storageDuring, unshownReads } from './stored.ts'

const attempt = { id: 'a1', beganAt: 100, answer: { device: 'd1' } }
const item = (key, value, area = 'localStorage') => ({ area, key, bytes: 1, value })
const record = (key) => ({
  ...item(`db/s/${key}`, key, 'indexedDB'),
  record: { database: 'db', store: 's', key },
})

function linesOf(...lines) {
  return lines.map(([at, name, data, body, stream = 'new'], seq) => ({
    seq,
    at,
    kind: 'storage',
    name,
    data,
    body,
    stream,
    device: 'd1',
  }))
}
const snapshot = (at, of, items, stream?) => [
  at,
  'snapshot',
  { of, parts: 1, count: items.length },
  { items },
  stream,
]
const during = (...lines) => storageDuring(attempt, linesOf(...lines), ({ body }) => body)

test('it starts from the page on which the person began, and applies what succeeded', () => {
  const { items, unread } = during(
    snapshot(1, 'text', [item('stale', '0')], 'old'),
    snapshot(50, 'text', [item('a', '1'), item('b', '2'), item('c', '3', 'sessionStorage')]),
    snapshot(51, 'databases', [1, 2, 3].map(record)),
    [110, 'write', item('a', '9')],
    [111, 'write', { ...item('b', '9'), failed: 'full' }],
    [112, 'clear', { area: 'sessionStorage', key: '' }],
    [113, 'write', item('brief', '1')],
    [114, 'remove', item('brief', undefined)],
    [
      115,
      'remove',
      item('db/s', undefined, 'indexedDB'),
      [{ ...item('db/s', undefined, 'indexedDB'), range: { lower: 1, upper: 2, lowerOpen: true } }],
    ],
  )
  expect(items.map(({ key, value, became, removed }) => [key, value, removed ? 'removed' : became])).toEqual([
    ['a', '1', '9'],
    ['b', '2', undefined],
    ['c', '3', 'removed'],
    ['db/s/1', 1, undefined],
    ['db/s/2', 2, 'removed'],
    ['db/s/3', 3, undefined],
  ])
  expect(unread).toEqual([])
})

test('a part that is missing or malformed is said to be, and is not taken for an empty store', () => {
  const { items, unread } = during([
    50,
    'snapshot',
    { of: 'text', parts: 2, count: 2 },
    { items: [7, { key: 'x' }] },
  ])
  expect([items, unread.map(({ area }) => area)]).toEqual([[], ['Web Storage and cookies', 'indexedDB']])
})

test('a summary names the old data that its rows do not show', () => {
  const lines = linesOf(
    [1, 'snapshot', { of: 'text', keys: ['prefs', 'shown', 'other', 'debug'] }],
    [2, 'read', { ...item('prefs', '12,50'), old: true }],
    [110, 'read', { ...item('shown', '1'), old: true }],
  )
  expect(unshownReads(attempt, lines, lines.slice(2))).toBe(
    'The page read data stored earlier: localStorage prefs 12,50. Stored, with no read seen: other. See tapline storage --attempt a1.',
  )
  expect(unshownReads(attempt, lines.slice(2), lines)).toBeUndefined()
})

test('a long list stays under 4 kB, keeps every area, and cannot move the cursor', () => {
  const items = [
    ...Array.from({ length: 5000 }, (_, n) => item(`键${n}\n`, '\u001b[2J'.repeat(99))),
    record(1),
  ]
  const text = storedListText({ items, databases: [], unread: [] }, 'tapline storage')
  expect(Buffer.byteLength(text)).toBeLessThan(4000)
  expect(text).toMatch(/db\/s\/1 +1\nLeft out: \d+ items/)
  expect(text).not.toContain('\u001b')
})

test('the line about a phone has only what is unusual, and survives settings of the wrong type', () => {
  const settings = {
    locale: 'de-DE',
    number: '1.234,5',
    digits: 'latn',
    textPercent: 125,
    dark: false,
    homeScreen: true,
    viewport: 'x',
    lacks: 3,
  }
  const info = {
    platform: 'h5',
    language: 'de-DE',
    settings,
    safeArea: [47, 0, 34, 0],
    clockAheadMs: -120_000,
    inApp: 'WeChat',
  }
  expect(specialAbout(info)).toBe(
    'de-DE, numbers as 1.234,5, clock 2min slow, text at 125%, safe area top 47 bottom 34, home-screen app, inside WeChat',
  )
  expect(allAbout(info)).toContain('latn digits')
  expect(specialAbout({ platform: 'wechat', settings: 7 })).toBe('')
})

test('a size is that of the value beside it, however often the item was written', () => {
  const sized = (key, value) => ({ ...item(key, value), bytes: value.length })
  const found = during(
    snapshot(50, 'text', [sized('old', 'a'), sized('back', 'b')]),
    [110, 'write', sized('new', 'x')],
    [111, 'read', sized('new', 'x')],
    [112, 'write', sized('new', 'x'.repeat(300))],
    [113, 'write', sized('old', 'y'.repeat(400))],
    [114, 'write', sized('back', 'z'.repeat(500))],
    [115, 'write', sized('back', 'b')],
  )
  expect(found.items.map(({ key, bytes, becameBytes }) => [key, bytes, becameBytes])).toEqual([
    ['old', 1, 400],
    ['back', 1, undefined],
    ['new', 300, undefined],
  ])
  const text = storedListText(found, 'tapline storage')
  expect(text).toContain('localStorage: 3 items, 701 B')
  expect(text).toContain('old (1 B -> 400 B)')
  expect(text).toContain('new (300 B, read, added)')
  expect(storedValueText(found.items[0])).toContain('localStorage old (1 B -> 400 B)')
})

test('an added item is marked as cut only if its last value was', () => {
  const write = (at, cut) => [at, 'write', record(1), [{ ...record(1), cut }]]
  const cutAfter = (...writes) => during(snapshot(50, 'text', []), ...writes).items[0].cut
  expect(cutAfter(write(110, true), write(111, undefined))).toBeUndefined()
  expect(cutAfter(write(110, undefined), write(111, true))).toBe(true)
})

test('an area’s heading counts what was left at the answer, and removed items apart', () => {
  const sized = (key, bytes, area?) => ({ ...item(key, 'x'.repeat(bytes), area), bytes })
  const found = during(
    snapshot(50, 'text', [
      ...[sized('grown', 1), sized('gone', 5000), sized('grewgone', 1), sized('again', 1)],
      sized('cleared', 900, 'sessionStorage'),
    ]),
    [110, 'write', sized('grown', 400)],
    [111, 'write', sized('grewgone', 3000)],
    ...['gone', 'grewgone', 'again'].map((key) => [112, 'remove', item(key, undefined)]),
    [113, 'write', sized('again', 300)],
    [114, 'clear', { area: 'sessionStorage', key: '' }],
  )
  const lines = storedListText(found, 'tapline storage').split('\n')
  expect(lines.filter((line) => /^\w+Storage/.test(line))).toEqual([
    'localStorage: 2 items, 700 B, and 2 removed',
    'sessionStorage: 0 items, 0 B, and 1 removed',
  ])
})

test.each([
  ['a later value', undefined, [{ value: 'c' }], undefined],
  ['its first value', undefined, [{ value: 'a' }], undefined],
  ['a removal', undefined, [{ value: undefined }], undefined],
  ['nothing', undefined, [], true],
  ['a later value, when the first was cut too', true, [{ value: 'c' }], true],
])(
  'an item is marked as cut only for a value that it shows: a cut one, then %s',
  (_name, first, later, cut) => {
    const writes = [{ value: 'b', cut: true }, ...later].map((change) => [
      110,
      'write',
      record(1),
      [{ ...record(1), ...change }],
    ])
    const { items } = during(snapshot(50, 'databases', [{ ...record(1), value: 'a', cut: first }]), ...writes)
    expect(items[0].cut).toBe(cut)
  },
)

test.each([
  ['is whole', {}, { items: [item('kept', '1')] }, ['gone']],
  ['lacks a part', { parts: 2 }, { items: [item('kept', '1')] }, []],
  ['lacks its body', {}, undefined, []],
  ['could not read the area', { unread: [{ area: 'localStorage', why: 'denied' }] }, { items: [] }, []],
])(
  'a later page’s snapshot shows unrecorded removals only if it is whole: it %s',
  (_name, data, body, removed) => {
    const { items } = during(
      snapshot(50, 'text', [item('kept', '1'), item('gone', '1'), item('tab', '1', 'sessionStorage')]),
      [200, 'snapshot', { of: 'text', parts: 1, count: 1, ...data }, body, 'later'],
    )
    expect(items.filter((one) => one.removed).map(({ key }) => key)).toEqual(removed)
  },
)
