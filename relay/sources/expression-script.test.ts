import { runInNewContext } from 'node:vm'
import { expect, test } from 'vitest'
import { expressionScript } from './expression-script.ts'

/** Its clock gains a millisecond at each look, so that a loop runs out of time at once. */
function load(expression: string) {
  const script = {}
  class Document {
    get currentScript() {
      return script
    }
  }
  let now = 1
  const page = { Document, document: new Document(), setTimeout() {}, Date: { now: () => now++ }, ran: [] }
  runInNewContext(expressionScript(expression), page)
  return { page, evaluate: script.taplineModule.evaluate }
}

test.each([
  ['1 + 1 // two', 2],
  ['{ a: 1 }', { a: 1 }],
  ['const a = 2\n;[a, a]', [2, 2]],
  ['let sum = 0; for (const n of [1, 2]) sum += n\nsum;;', 3],
  ['let n = 0; outer: while (n < 3) for (;;) { n++; continue outer }; n', 3],
  ['let n = 0; do n++; while (n < 2)\nn', 2],
  ['for (let n = 0; n < 2; n++);7', 7],
  ['if (true) return 5', 5],
  ['function f() { return 4 } f()', 4],
  ['await Promise.resolve(6)', 6],
  ['var unused', undefined],
])('%j gives %j', async (expression, value) => {
  expect(await load(expression).evaluate()).toEqual(value)
})

test.each([
  'while (true) {}',
  'for (;;) try { do ; while (1) } catch {}',
  '(() => { for (;;); })()',
  'while (true) await 0',
])('%j is stopped', (expression) =>
  expect(async () => load(expression).evaluate()).rejects.toThrow('stopped a loop'),
)

test('loading the script runs nothing, and an expression cannot break out of it', () => {
  expect(load('ran.push(1)').page.ran).toEqual([])
  expect(() => expressionScript('} }; ran.push(1); ({ a() {')).toThrow('not JavaScript')
})

test('only an expression that awaits needs a browser with async functions', () => {
  expect(expressionScript('"await"')).not.toContain('async')
})
