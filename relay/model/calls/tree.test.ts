import { expect, test } from 'vitest'
import { treeText } from '../../text/calls.ts'
import { causesIn } from './causes.ts'
import { foldedRows } from './tree.ts'

const page = { device: 'd', stream: 's' }
const event = (at, kind, name, data) => ({ ...page, seq: at, at, kind, name, data })
const tap = (at) => event(at, 'touch', 'tap', { selector: 'button' })
const response = (at) => event(at, 'network', 'fetch', { method: 'GET', url: '/poll', status: 200 })
const call = (fn, at, more = {}) => ({
  fn,
  at,
  site: { name: fn, loc: { file: 'app.js', line: 1, column: 1 } },
  args: {},
  line: page,
  children: [],
  caught: [],
  others: 0,
  ...more,
})
const handler = (at) => call('onclick', at, { event: 'click' })
const times = (count, from, step) => Array.from({ length: count }, (_, n) => from + n * step)

function printed(events, calls, bytes = 4000, filter = {}) {
  const inOrder = calls.toSorted((a, b) => a.at - b.at)
  const rows = Array.from(foldedRows(inOrder, causesIn(events, undefined), filter), ([row]) => row)
  return treeText(rows, bytes).text
}
const outline = (events, calls) => printed(events, calls).replaceAll('  app.js:1', '').split('\n')

test('a timer’s call is listed below the tap that set the timer', () => {
  const calls = [handler(1000), call('load', 1500), handler(3000), call('load', 3500), call('draw', 3600)]
  expect(outline([tap(1000), tap(3000)], calls)).toEqual([
    '#1000 tap on button:',
    '  onclick()',
    'a timer or other callback:',
    '  load()',
    '#3000 tap on button:',
    '  onclick()',
    'a timer or other callback:',
    '  load()',
    '  draw()',
  ])
})

test.each([
  ['a worker', { line: { ...page, worker: 'sum.js' } }, []],
  ['an event', { event: 'resize' }, []],
  ['a load', {}, [event(900, 'navigation', 'load', { url: '/' })]],
])('calls from %s stay on their side of a response', (_name, more, events) => {
  const calls = [call('early', 1000, more), call('parse', 2000), call('late', 2500, more)]
  expect(outline([...events, response(2000)], calls).filter((line) => line.startsWith(' '))).toEqual([
    '  early()',
    '  parse()',
    '  late()',
  ])
})

test('an animation has one row between two taps, and the frame that threw keeps its place', () => {
  const polls = times(20, 2000, 1000)
  const frames = times(30, 1500, 1000).map((at) => call('frame', at))
  const threw = call('frame', 21_600, { threw: 'Lost' })
  const calls = [...frames, threw, ...polls.map((at) => call('parse', at)), handler(1000), handler(22_000)]
  const lines = outline([tap(1000), ...polls.map(response), tap(22_000)], calls)
  expect(lines.filter((line) => line.includes('frame'))).toEqual([
    '  frame() ×21',
    expect.stringContaining('Lost'),
    '  frame() ×9',
  ])
  expect(lines.findIndex((line) => line.includes('Lost'))).toBeGreaterThan(lines.lastIndexOf('  parse()'))
})

test('an animation has a row under each cause that its frames followed', () => {
  // The frame at 1990 is within the clocks' slack of the response.
  const frames = times(100, 1010, 20).map((at) => call('frame', at))
  expect(outline([tap(1000), response(2000)], frames)).toEqual([
    '#1000 tap on button:',
    '  frame() ×5',
    'a timer or other callback:',
    '  frame() ×89',
    '#2000 response to GET /poll:',
    '  frame() ×6',
  ])
})

test('a heading that repeats counts towards the room each time', () => {
  const taps = times(100, 1000, 1000)
  const calls = taps.flatMap((at) => [handler(at), call('load', at + 500)])
  expect(Buffer.byteLength(printed(taps.map(tap), calls, 1000))).toBeLessThanOrEqual(1000)
})

/** A callback with the calls of `setStatus` that it made. */
function setting(fn, at, ...texts) {
  const parent = call(fn, at)
  return [parent, ...texts.map((text) => call('setStatus', at, { parent, args: { text } }))]
}
const statuses = (events, calls, filter) => printed(events, calls, 9000, filter).match(/(?:saved|idle) \d+/g)

test.each([
  ['a filter hides the taps’ handlers', { fn: 'setStatus' }, handler],
  ['a search hides the taps’ handlers', { grep: 'd' }, handler],
  ['the taps ran no traced code', {}, () => []],
])('calls stay in order of time when %s', (_name, filter, onTap) => {
  const taps = times(10, 1000, 1000)
  const calls = taps.flatMap((at, n) =>
    [onTap(at), setting('then', at + 200, `saved ${n}`), setting('timer', at + 500, `idle ${n}`)].flat(),
  )
  const events = taps.flatMap((at) => [tap(at), response(at + 200)])
  expect(statuses(events, calls, filter)).toEqual(taps.flatMap((_at, n) => [`saved ${n}`, `idle ${n}`]))
})

test.each([
  ['one callback', (texts) => setting('timer', 1500, ...texts)],
  ['ten different callbacks', (texts) => texts.flatMap((text, n) => setting(`timer${n}`, 1500 + n, text))],
])('a filter does not make a loop of ten calls from %s', (_name, callsOf) => {
  const early = times(10, 0, 1).map((n) => `idle ${n}`)
  const calls = [...callsOf(early), ...setting('then', 2000, 'saved 0'), ...setting('timer', 2500, 'idle 10')]
  expect(statuses([response(2000)], calls, { fn: 'setStatus' })).toEqual([...early, 'saved 0', 'idle 10'])
})

test('with a filter, an animation’s calls stay together only if they are frequent too', () => {
  const shown = (isSetting) => {
    const frames = times(20, 1500, 1000).flatMap((at, n) =>
      isSetting(n) ? setting('frame', at, 'idle 0') : call('frame', at),
    )
    return statuses([response(5000)], [...frames, ...setting('then', 5000, 'saved 0')], { fn: 'setStatus' })
  }
  expect(shown(() => true)).toEqual(['idle 0', 'saved 0'])
  expect(shown((n) => n % 10 === 0)).toEqual(['idle 0', 'saved 0', 'idle 0'])
})
