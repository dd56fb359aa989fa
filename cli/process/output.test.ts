import { formatWithOptions } from 'node:util'
import { expect, test } from 'vitest'
import { assertOnHostileText } from '../../e2e/hostile-text.ts'
import { createCapture } from '../../probes/core/capture.ts'
import { createMasker } from '../../probes/core/mask.ts'
import { createLineSplitter, createProbeJoiner, probeIn } from './output.ts'

const masker = createMasker('salt', { mask: true, maskKeys: [] })

test.each([
  ['[tapline] pay', { name: 'pay', data: null }],
  ['\uFEFF[tapline] pay H2 {"id":9007199254740993}', { hypothesis: 'H2', data: { id: '9007199254740993' } }],
  ["    pay_test.go:12: [tapline] pay { via: 'click' }", { name: 'pay', data: { via: 'click' } }],
  ['[tapline] pay { via: process.exit() }', { data: '{ via: process.exit() }' }],
])('reads the probe in %j', (line, probe) => {
  expect(probeIn(line, masker, 100)).toMatchObject(probe)
})

function read(text) {
  const found = []
  const joiner = createProbeJoiner((line) => found.push(probeIn(line, masker, 100)?.data ?? line))
  createLineSplitter(joiner.add).write(`${text}\n`)
  joiner.end()
  return found
}

test.each([
  { via: 'click', 'order.total': -8.3e-7, token: 'abcdefgh', none: null, empty: [{}] },
  { text: `it's "so"`, all: '\'"`\\ \x1b\ud800 a: {', lines: `${'订单'.repeat(50)}\n}\n[ok]` },
  { gone: undefined, nan: Number.NaN, zero: -0, big: 10n, when: new Date(0), pay() {} },
  [
    new (class Order {
      id = 1
    })(),
    Array.from({ length: 40 }, (_, i) => i),
  ],
])('what Node prints is read as a page’s probe records it: %#', (value) => {
  const captured = createCapture({
    settings: { stringBytes: 1e4, depth: 10, eventBytes: 1e5 },
    masker,
    describe() {},
  })(value)
  for (const colors of [false, true]) {
    const printed = formatWithOptions({ colors }, '[tapline] pay H1', value)
    expect(read(`${printed}\n  after`)).toEqual([captured, '  after'])
  }
})

test('spaces at the ends of lines change nothing', () => {
  expect(read('[tapline] a { \r\n  y: 2 \r\n} ')).toEqual([{ y: 2 }])
})

test('a value that is never closed takes no other line with it', () => {
  expect(read('[tapline] a {\n  [tapline] b [\nplain')).toEqual(['{', '[', 'plain'])
})

test('any output is split and read in linear time, into lines of bounded size', () => {
  assertOnHostileText(
    [
      '[tapline] ',
      'H1',
      ' ',
      '\n',
      '\r',
      '{',
      '[',
      '"',
      '\\',
      '\x1b[',
      '\x1b]',
      '1;',
      'a',
      'token=',
      "'",
      'A {',
      ' + ',
    ],
    (text) => {
      let longest = 0
      const lines = createLineSplitter((line) => {
        longest = Math.max(longest, line.length)
        probeIn(line, masker, 100)
      })
      lines.write(text)
      lines.end()
      expect(longest).toBeLessThan(257 * 1024)
    },
  )
})
