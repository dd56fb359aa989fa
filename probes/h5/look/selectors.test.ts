import { expect, test } from 'vitest'
import { specificityOf, splitOutside } from './selectors.ts'

test.each([
  ['*', 0],
  ['ul > li a', 3],
  ['#pay.big:hover', 1_002_000],
  ['a[href="#x .y"]', 1001],
  ['.md\\:w-1\\/2', 1000],
  ['li:nth-child(2n + 1)', 1001],
  [':where(#a, .b) p', 1],
  ['p:not(.a, :is(#b, c))', 1_000_001],
])('the specificity of %s', (selector, expected) => {
  expect(specificityOf(selector)).toBe(expected)
})

test('a list is split outside brackets and quotes', () => {
  expect(splitOutside('a:is(b, c), [x=","]', ',')).toEqual(['a:is(b, c)', '[x=","]'])
  expect(splitOutside('content: ";"; background: url(a;b);', ';')).toHaveLength(2)
})
