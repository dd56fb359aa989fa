import { describe, expect, test } from 'vitest'
import { addressesIn, candidatesIn, fileKey, keysInSheet } from './addresses.ts'
import { createCleaner } from './clean.ts'
import { cutFilm } from './cutting.ts'
import { cutAt, gestureAt, screenAt } from './film.ts'
import { gesturesIn, keyboardsIn, lookOf } from './overlays.ts'
import { asOnPhone } from './phone-css.ts'

const SNAPSHOT = [
  { type: 4, timestamp: 0, data: { href: 'http://app.test/', width: 400, height: 800 } },
  { type: 2, timestamp: 9, data: { node: {} } },
]
const change = (timestamp, data = { source: 0 }) => ({ type: 3, timestamp, data })
const snapshot = (at, stream = 'one') => ({ at, stream, kind: 'film', name: 'snapshot', body: SNAPSHOT })
const changes = (at, ...body) => ({ at, stream: 'one', kind: 'film', name: 'changes', body })
const mark = (at, kind, name, data = null, stream = 'one') => ({ at, stream, kind, name, data })

function filmOf(deepLines, lifecycle = []) {
  const numbered = deepLines.map((line, seq) => ({ seq, ...line }))
  return {
    ...cutFilm(numbered, lifecycle, ({ body }) => body),
    keyboards: keyboardsIn(lifecycle),
    gestures: [],
  }
}
const shownAt = (film, ...times) => times.map((at) => cutAt(film, at)).map(({ shot, hole }) => hole ?? shot)

describe('cutting', () => {
  test('there is no picture from a hole or a pause until the next snapshot', () => {
    const film = filmOf([
      snapshot(100),
      mark(200, 'film', 'hole', { why: 'busy' }),
      snapshot(300),
      mark(400, 'deep', 'paused'),
      mark(450, 'deep', 'resumed'),
      changes(460, change(0)),
      snapshot(500),
    ])
    expect(shownAt(film, 50, 100, 250, 350, 470, 500)).toEqual(['loading', 0, 'busy', 1, 'paused', 2])
  })

  test('a loss begins at the last change that arrived, and what follows it is not played', () => {
    const film = filmOf([
      snapshot(100),
      changes(200, change(50)),
      mark(900, 'deep', 'lost'),
      changes(800, change(0)),
    ])
    expect(shownAt(film, 250, 260, 2000)).toEqual([0, 'lost', 'lost'])
    expect(film.shots[0].events).toHaveLength(3)
  })

  test('a loss before a snapshot does not hide it', () => {
    expect(shownAt(filmOf([mark(500, 'deep', 'lost'), snapshot(100)]), 600)).toEqual([0])
  })

  test('a missing or misshapen body is a hole', () => {
    const film = filmOf([
      snapshot(100),
      { ...changes(200), body: undefined },
      { ...snapshot(300), body: [null] },
    ])
    expect(shownAt(film, 150, 250, 350)).toEqual([0, 'damaged', 'damaged'])
  })

  test('it follows the page in front, also back to one that was kept', () => {
    const film = filmOf(
      [snapshot(100), snapshot(300, 'two'), snapshot(700, 'two')],
      [
        mark(200, 'lifecycle', 'pagehide'),
        mark(201, 'lifecycle', 'hidden'),
        mark(500, 'lifecycle', 'hidden', null, 'two'),
        mark(600, 'lifecycle', 'restored'),
      ],
    )
    expect(shownAt(film, 150, 250, 350, 550, 650, 750)).toEqual([0, 'left', 1, 1, 0, 0])
  })
})

test('the screen keeps its size when the keyboard shrinks the page, and a forged size is bounded', () => {
  const resize = (timestamp, height) => change(timestamp, { source: 4, width: 400, height })
  const film = filmOf(
    [snapshot(100), changes(200, resize(0, 500))],
    [mark(200, 'lifecycle', 'keyboard', { keyboard: true, height: 500 })],
  )
  expect(screenAt(film, 250)).toEqual({ width: 400, height: 800, keyboardTop: 500 })
  expect(screenAt(filmOf([snapshot(100), changes(200, resize(0, 1e9))]), 250).height).toBe(4000)
})

test('a press is one gesture, and is not marked on the next page', () => {
  const touch = (at, name, data) => ({ ...mark(at, 'touch', name, data), seq: at })
  const gestures = gesturesIn([
    touch(110, 'pointerdown', { x: 1, y: 2 }),
    touch(111, 'touchstart', { x: 1, y: 2 }),
    touch(160, 'pointerdown', { x: 5, y: 5 }),
    touch(161, 'swipe', {
      points: [
        [5, 5, 0],
        [5, 90, 30],
      ],
    }),
    touch(250, 'pointerdown', { x: 9, y: 9, synthetic: true }),
    touch(260, 'pointerdown', { label: 'a secret keypad' }),
  ])
  expect(gestures.map(({ seq, points }) => [seq, points.length])).toEqual([
    [110, 1],
    [161, 2],
  ])
  const film = { ...filmOf([snapshot(100), snapshot(300, 'two')]), gestures }
  expect([gestureAt(film, 290)?.seq, gestureAt(film, 310)]).toEqual([161, undefined])
})

test('addresses are found however they are written, and only the page’s own site has keys', () => {
  const css = String.raw`@import 'a.css';b{background:URL( "x (1).png" ),url(../y\ z.png?v=2#f),url(data:,x),url(#g),url(//cdn.test/c.png)}`
  expect(keysInSheet(css, '/css/app.css', 'http://app.test/cart')).toEqual([
    '/css/a.css',
    '/css/x%20(1).png',
    '/y%20z.png?v=2',
  ])
  expect(candidatesIn('/a,w_1.png 1x, /b.png, /c.png 2x').map(({ address }) => address)).toEqual([
    '/a,w_1.png',
    '/b.png',
    '/c.png',
  ])
  expect([...addressesIn([{ attributes: { src: '/i.png', style: { mask: ['url(/m.svg)'] } } }])]).toEqual([
    '/i.png',
    '/m.svg',
  ])
  expect(fileKey('http://[', 'http://app.test/')).toBeUndefined()
})

test('style sheets are answered as on the phone', () => {
  const look = lookOf({ os: 'iOS 17', info: { settings: { dark: true }, safeArea: [47, 0, 34, 0] } })
  const css =
    '@media(prefers-color-scheme: dark) and (hover){a:not(hover){top:env(safe-area-inset-top, 1px)}}'
  expect(asOnPhone(css, look)).toBe('@media(min-width:0px) and (max-width:0px){a:not(hover){top:47px}}')
})

describe('cleaning', () => {
  const files = {
    find: (address) => (address === '/kept.png' ? 'blob:kept' : undefined),
    missingPicture: () => 'data:missing',
    missingSheet() {},
    sheet() {},
    css: (text) => `clean ${text}`,
  }
  const element = (id, tagName, attributes = {}, ...childNodes) => ({
    type: 2,
    id,
    tagName,
    attributes,
    childNodes,
  })

  test('an attribute is cleaned alike in a snapshot and in a later change', () => {
    const attributes = { SRC: '/kept.png', srcset: '/gone.png 2x, /kept.png 3x', OnError: 'x()', alt: 'Kept' }
    const wanted = { SRC: 'blob:kept', srcset: 'blob:kept 3x', alt: 'Kept' }
    const clean = createCleaner(files)
    expect(clean({ type: 2, data: { node: element(1, 'IMG', attributes) } }).node.attributes).toEqual(wanted)
    const later = clean({
      type: 3,
      data: {
        source: 0,
        attributes: [
          { id: 1, attributes },
          { id: 7, attributes: { src: '/kept.png' } },
        ],
      },
    })
    expect(later.attributes).toEqual([
      { id: 1, attributes: wanted },
      { id: 7, attributes: { src: null } },
    ])
  })

  test.each([
    ['another element', element(1, 'div')],
    ['a style sheet', element(1, 'style')],
    ['a text', { type: 3, id: 1, textContent: '' }],
  ])('a link may move, but its id is refused for %s', (_what, node) => {
    const clean = createCleaner(files)
    const add = (node) => clean({ type: 3, data: { source: 0, adds: [{ parentId: 99, node }] } })
    clean({ type: 2, data: { node: element(1, 'link') } })
    expect(add(element(1, 'LINK')).adds).toHaveLength(1)
    expect(() => add(node)).toThrow('changed its tag')
  })

  test('every way that CSS arrives is cleaned, and other text is left alone', () => {
    const clean = createCleaner(files)
    const text = (id, parentId) => ({ parentId, node: { type: 3, id, textContent: 'a' } })
    const cleaned = [
      {
        source: 0,
        adds: [text(2, 1), text(4, 3), { node: element(1, 'style') }],
        texts: [{ id: 2, value: 'b' }],
      },
      { source: 8, adds: [{ rule: 'c' }], replace: 'd' },
      { source: 13, set: { value: 'e' } },
      { source: 15, styles: [{ rules: [{ rule: 'f' }] }] },
    ].map((data) => clean({ type: 3, data }))
    expect(JSON.stringify(cleaned).match(/(?<=clean )\w/g)).toEqual([...'abcdef'])
  })
})
