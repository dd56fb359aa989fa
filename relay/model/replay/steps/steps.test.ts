import { expect, test } from 'vitest'
import { stepsOf } from './steps.ts'

const T = 1_000_000
const line = (at, kind, name, data = {}, more = {}) => ({
  at: T + at,
  kind,
  name,
  data,
  stream: 's',
  ...more,
})
const load = (at, path, stream, type = 'navigate') =>
  line(at, 'navigation', 'load', { url: `https://phone.test${path}`, type }, { stream })
const note = (at, name, data = {}, more = {}) => line(at, 'replay', name, data, more)
const pay = { selector: 'button#pay', label: 'Pay', x: 20, y: 30 }
const tap = (at, data = pay, heldMs = 60) => [
  line(at, 'touch', 'touchstart', data),
  line(at + heldMs, 'touch', 'touchend', data),
  line(at + heldMs + 1, 'touch', 'click', data),
]
const field = { selector: 'input#q' }
const typed = (at, ...edits) =>
  note(at, 'typed', { target: field }, { edits: edits.map(([how, text], n) => ({ how, text, ms: n * 100 })) })

function read(lines, fills = {}, first = '/') {
  const source = {
    lines: [load(0, first, 's'), ...lines.flat()].sort((a, b) => a.at - b.at),
    attempt: { openedAt: T - 60_000 },
    bodyOf: ({ edits }) => ({ edits }),
    startedAt: T,
    endedAt: T + 20_000,
  }
  const { part, caveats } = stepsOf(source, new Map(Object.entries(fills)))
  return { ...part, caveats, later: part.steps.slice(1) }
}
const done = (...lines) => read(lines).later.map((step) => step.do)

test('a session with no taps only opens its page, and is idle from then on', () => {
  expect(read([])).toMatchObject({
    steps: [{ do: 'open', at: 0, path: '/' }],
    idle: [[500, 19_900]],
    caveats: [],
  })
})

test.each(['//evil.test/x', '/\\evil.test/x', '/.//evil.test/x'])('%s stays a path', (path) => {
  expect(new URL(read([], {}, path).steps[0].path, 'http://app').host).toBe('app')
})

test('a tap has the signs and the point of the deep record, and a quick repeat needs none', () => {
  const target = { role: 'button', name: 'Pay', box: [10, 20, 40, 20] }
  expect(read([tap(1000), note(1001, 'press', { target }), tap(1200), tap(3000, pay, 700)]).later).toEqual([
    { do: 'tap', at: 1000, target, point: [0.25, 0.5] },
    { do: 'tapAgain', at: 1200 },
    {
      do: 'tap',
      at: 3000,
      target: { name: 'Pay', selector: 'button#pay', box: [20, 30, 0, 0] },
      holdMs: 700,
    },
  ])
})

test('a click is a step only with no press or key before it', () => {
  const click = (at) => line(at, 'touch', 'click', pay)
  expect(done(note(1000, 'key', { key: 'Enter' }), click(1001))).toEqual(['press'])
  expect(done(click(1000))).toEqual(['tap'])
  expect(done(line(1000, 'touch', 'click', { ...pay, synthetic: true }))).toEqual([])
})

test('keys and drafts are joined, and keep their gaps', () => {
  const edits = [
    ['key', 'a'],
    ['text', 'é'],
    ['key', 'Backspace'],
    ['draft', 'ni'],
    ['draft', '你'],
    ['commit', '你'],
    ['key', 'Meta+q'],
  ]
  expect(read([typed(1000, ...edits)]).later).toMatchObject([
    { do: 'type', at: 1000, text: 'aé', gaps: [100] },
    { do: 'press', at: 1200, key: 'Backspace' },
    { do: 'compose', at: 1300, drafts: ['ni', '你'], gaps: [100] },
  ])
})

test('a secret gets a stand-in and a caveat, unless it is given', () => {
  const secret = [note(1000, 'secret', { target: field, kind: 'code', maxLength: 4 })]
  expect(read(secret)).toMatchObject({
    later: [{ text: '7391' }],
    caveats: [expect.stringContaining("--fill 'input#q=<text>'")],
  })
  expect(read(secret, { 'input#q': '0000' })).toMatchObject({ later: [{ text: '0000' }], caveats: [] })
})

test('a light recording types only what is given, and says what was not used', () => {
  const lines = [
    line(1000, 'input', 'beforeinput', field),
    line(2000, 'input', 'submit', { selector: 'form' }),
  ]
  expect(read(lines)).toMatchObject({
    later: [{ key: 'Enter' }],
    caveats: [expect.stringContaining('input#q=')],
  })
  expect(read(lines, { 'input#q': 'Oslo', '#typo': 'x' })).toMatchObject({
    later: [{ do: 'type', text: 'Oslo' }, { key: 'Enter' }],
    caveats: [expect.stringContaining('was not used')],
  })
})

test('the person’s scroll is a step, and the app’s is not', () => {
  const scrolled = note(1500, 'scrolled', { x: 0, y: 300, tookMs: 400 })
  const swipe = line(1000, 'touch', 'swipe', {
    points: [
      [20, 30, 0],
      [20, 5, 80],
    ],
    scrolled: { selector: 'html' },
  })
  expect(done(tap(1000).slice(0, 2), swipe, scrolled)).toEqual(['swipe', 'scroll'])
  expect(done(tap(1000), scrolled)).toEqual(['tap'])

  const flung = note(3000, 'scrolled', { x: 0, y: 2400, tookMs: 1970 })
  const { later, idle } = read([tap(1000).slice(0, 2), swipe, flung])
  expect(later[1]).toEqual({ do: 'scroll', target: null, to: [0, 2400], at: 1080, glideMs: 1920 })
  expect(idle.at(-1)[0]).toBe(3500)
})

const hearing = note(50, 'page', { hearsLeaving: true, hasReferrer: false })
const pop = (at, path, name = 'popstate') => line(at, 'navigation', name, { url: path })

test.each([
  ['a link', [tap(1000), load(1500, '/b', 't')], ['tap']],
  ['an address', [tap(1000), load(9000, '/b', 't')], ['tap', 'open']],
  ['a reload', [tap(1000), load(3000, '/', 't', 'reload')], ['tap', 'reload']],
  ['the app’s reload', [tap(1000), load(1200, '/', 't', 'reload')], ['tap']],
  ['the app’s late redirect', [hearing, note(8000, 'app leaves'), load(9000, '/b', 't')], []],
  [
    'Tapline’s reload',
    [hearing, line(8000, 'look', 'reload'), note(8001, 'app leaves'), load(8200, '/', 't')],
    ['reload'],
  ],
  ['Back and Forward', [pop(1000, '/b', 'pushState'), pop(3000, '/'), pop(5000, '/b')], ['back', 'forward']],
  ['Back out of a dialog', [hearing, note(3000, 'popstate')], ['back']],
  [
    'a cached page',
    [tap(1000), load(1200, '/b', 't'), line(5000, 'lifecycle', 'restored', null)],
    ['tap', 'back'],
  ],
  [
    'another app',
    [line(1000, 'lifecycle', 'hidden', null), line(5000, 'lifecycle', 'visible', null)],
    ['leave', 'comeBack'],
  ],
])('%s', (_what, lines, steps) => expect(done(...lines)).toEqual(steps))

test('the keyboard shrinks the page only if it did on the phone', () => {
  const keyboard = line(1100, 'lifecycle', 'keyboard', { keyboard: true, width: 390, height: 400 })
  expect(read([keyboard]).later).toEqual([{ do: 'showKeyboard', at: 1100, heightLeft: 400 }])
  expect(read([note(1000, 'resized', { height: 400 }), keyboard]).later[0].shrinksPage).toBe(true)
})

test('time is left around a flash, and a freeze is not idle', () => {
  const lines = [line(5000, 'screen', 'changed'), line(9000, 'perf', 'stall', {}, { ms: 2000 })]
  expect(read(lines).idle).toEqual([
    [500, 4900],
    [5500, 8900],
    [11_500, 19_900],
  ])
})

test('lines of the wrong shape are left out', () => {
  const lines = [
    note(1000, 'chose', { target: 7 }),
    note(1100, 'key', { key: 'F12' }),
    note(1200, 'scrolled', { x: '1' }),
    note(1300, 'typed', { target: {} }),
  ]
  expect(done(...lines)).toEqual([])
})
