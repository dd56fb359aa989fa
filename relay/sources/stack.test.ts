import { expect, test } from 'vitest'
import { parseStack } from './stack.ts'

const url = 'https://a.test/@fs/app/(shop)/cart.ts?t=1'

test.each([
  ['V8', `Error: no\n    at Array.map (<anonymous>)\n    at async pay (${url}:3:9)\n    at ${url}:7:1`],
  ['WebKit', `map@[native code]\npay@${url}:3:9\n${url}:7:1`],
  ['WebKit at the top level', `pay@${url}:3:9\nmodule code@${url}:7:1`],
  ['Firefox', `@${url} line 2 > eval:1:1\nasync*pay/<@${url}:3:9\n@${url}:7:1\n`],
  [
    'V8 through eval',
    `Error\n    at eval (eval at pay (${url}:1:1), <anonymous>:1:1)\n    at pay (${url}:3:9)\n    at ${url}:7:1`,
  ],
  [
    'a message that imitates frames',
    `Error: x@${url}:1:1\n    at fake (${url}:1:1)\nmore\n    at pay (${url}:3:9)\n    at ${url}:7:1`,
  ],
])('reads %s', (_, stack) => {
  expect(parseStack(stack)).toEqual([
    { url, line: 3, column: 9, fn: 'pay' },
    { url, line: 7, column: 1 },
  ])
})

test('the message tells a stack that it ends with from the real one', () => {
  const message = `wrapped: Error\n    at inner (${url}:1:1)`
  expect(parseStack(`Error: ${message}\n    at ${url}:7:1`, message)).toEqual([{ url, line: 7, column: 1 }])
})

test('a V8 error with no frames has none, whatever its message says', () => {
  expect(parseStack(`TypeError: bad\npay@${url}:3:9`)).toEqual([])
})

test('reads Windows paths, and drops a name that is not one', () => {
  const path = 'C:\\Program Files (x86)\\app.js'
  expect(parseStack(`Error\n    at \u001b[2J (${path}:1:2)\n    at ${path}:3:4`)).toEqual([
    { url: path, line: 1, column: 2 },
    { url: path, line: 3, column: 4 },
  ])
})

test('bounds what it takes from a huge stack', () => {
  expect(parseStack(`Error${`\n    at ${url}:1:1`.repeat(500)}`)).toHaveLength(50)
  expect(parseStack(`    at ${'( :1'.repeat(200_000)}`)).toEqual([])
})
