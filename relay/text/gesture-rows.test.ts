import { expect, test } from 'vitest'
import { compareOutlines, outlineOf } from '../model/diff.ts'
import { digest } from './digest.ts'

const PAY = { selector: '#pay', label: 'Pay', x: 10, y: 300, prevented: false }
const touch = (name, data = {}) => ({ kind: 'touch', name, data: { ...PAY, ...data } })
const press = [touch('pointerdown'), touch('touchstart')]
const release = [touch('pointerup'), touch('touchend')]
const tap = [...press, ...release, touch('click')]
const probe = { kind: 'probe', name: 'paid', data: null }
const mini = (name, y = 1) => ({ kind: 'touch', name, data: { selector: '#pay', handler: 'pay', x: 1, y } })
const stall = (ms, data = {}) => ({ kind: 'perf', name: 'stall', ms, data })
const lifecycle = (name, data = null) => ({ kind: 'lifecycle', name, data })

const timeline = (lines) => lines.map((line, seq) => ({ seq, at: seq, device: 'd', stream: 's', ...line }))
const summarise = (lines, focus?) =>
  digest(timeline(lines), { bytes: 4000, expected: [], preexisting: [], focus })
const rows = (lines, focus?) => summarise(lines, focus).rows.map((row) => row.replace(/^\S+ \S+ \w+ +/, ''))

test.each([
  ['a tap', [...tap, probe], ['tap #pay "Pay"', 'paid']],
  ['two taps', [...tap, ...tap], ['tap #pay "Pay" ×2']],
  ['no click', [...press, ...release], ['tap #pay "Pay" (no click followed)']],
  [
    'a click that falls through',
    [...press, ...release, touch('click', { selector: '#ad', label: 'Ad' })],
    ['tap #pay "Pay" (the click went to another element, #ad "Ad")'],
  ],
  [
    'a selector that changes under the finger',
    [...press, ...release, touch('click', { selector: '.on', sameElement: true })],
    ['tap #pay "Pay"'],
  ],
  [
    'a double fire',
    [...press, ...release, probe, touch('click'), probe],
    ['touchend #pay "Pay"', 'paid', 'click #pay "Pay"', 'paid'],
  ],
  [
    'a click from a script beside the real one',
    [...press, ...release, touch('click', { synthetic: true }), touch('click')],
    ['tap #pay "Pay"', 'click #pay "Pay" (sent by a script)'],
  ],
  [
    'a swipe in an old recording',
    [...press, touch('pointercancel'), touch('touchend', { y: 100 })],
    ['swipe up 200px on #pay "Pay"'],
  ],
  ['a tap in a mini program', [mini('touchstart'), mini('touchend'), mini('tap')], ['tap #pay']],
  ['a mini program that does not listen for taps', [mini('touchstart'), mini('touchend')], ['tap #pay']],
  ['a swipe in a mini program', [mini('touchstart'), mini('touchend', 91)], ['swipe down 90px on #pay']],
  [
    'routine lines',
    [
      lifecycle('pagehide'),
      lifecycle('hidden'),
      lifecycle('viewport', { scale: 1 }),
      stall(300),
      lifecycle('hidden'),
    ],
    ['hidden'],
  ],
  ['a freeze', [stall(8000)], ['freeze: the page was blocked for 8.0s']],
])('the rows of %s', (_name, lines, expected) => {
  expect(rows(lines)).toEqual(expected)
})

test('a row stands for all its lines, which a focus shows', () => {
  expect(summarise(tap).shown.get('touch')).toBe(5)
  expect(rows(tap, 'touch')).toHaveLength(5)
  expect(rows(tap, 'tap')).toEqual(['tap #pay "Pay"'])
})

test('durations are compared with a tolerance', () => {
  const request = (ms) => ({
    kind: 'network',
    name: 'fetch',
    ms,
    data: { method: 'GET', url: '/a', status: 200 },
  })
  const changes = (a, b) =>
    compareOutlines(timeline(a).map(outlineOf), timeline(b).map(outlineOf)).changes.map(({ ms }) => ms)
  expect(changes([stall(8000), request(20)], [stall(7000), stall(300), request(300)])).toEqual([])
  expect(changes([stall(300)], [])).toEqual([])
  expect(changes([stall(8000), request(3000)], [request(200)])).toEqual([
    [8000, 0],
    [3000, 200],
  ])
})
