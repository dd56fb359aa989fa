import { expect, test } from 'vitest'
import { assertOnHostileText } from '../../e2e/hostile-text.ts'
import { createMasker } from '../../probes/core/mask.ts'
import { createLineSplitter, probeIn } from './output.ts'

const masker = createMasker('salt', { mask: true, maskKeys: [] })

test.each([
  ['[tapline] pay', { name: 'pay', data: null }],
  ['\uFEFF[tapline] pay H2 {"id":9007199254740993}', { hypothesis: 'H2', data: { id: '9007199254740993' } }],
  ["    pay_test.go:12: [tapline] pay { via: 'click' }", { name: 'pay', data: "{ via: 'click' }" }],
])('reads the probe in %j', (line, probe) => {
  expect(probeIn(line, masker, 100)).toMatchObject(probe)
})

test('any output is split and read in linear time, into lines of bounded size', () => {
  assertOnHostileText(
    ['[tapline] ', 'H1', ' ', '\n', '\r', '{', '[', '"', '\\', '\x1b[', '\x1b]', '1;', 'a', 'token='],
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
