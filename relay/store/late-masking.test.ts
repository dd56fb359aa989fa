import { expect, test } from 'vitest'
import { maskLate } from './late-masking.ts'
import { createMasking } from './masking.ts'

const masked = (value) => maskLate(value, createMasking().masker)

test.each([
  ['cookie', 'connect.sid', 'k3Jd81nQx7Lp02vBt6Wm49zRc5Yh', true],
  ['localStorage', 'shop:pin', '4711', true],
  ['cookie', 'session_theme', 'dark', false],
])('%s %s is masked by its key', (area, key, value, isSecret) => {
  const expected = isSecret ? expect.stringMatching(/^\[masked \d+ #\w+\]$/) : value
  expect(masked([{ area, key, value, was: value }])).toEqual([{ area, key, value: expected, was: expected }])
})

test('bytes with a secret are left out, and others stay whole', () => {
  expect(masked({ base64: btoa('\xff\x00password=hunter2hunter2') })).toEqual({})
  const picture = { base64: '/wAB/AKIAIOSFODNN7EXAMPLE/w=' }
  expect(masked({ ...picture })).toEqual(picture)
})
