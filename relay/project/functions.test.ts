import { expect, test } from 'vitest'
import { changeRunIn } from '../model/verdict/changed-functions.ts'
import { changedFunctions } from './functions.ts'

const SOURCE = `const RATE = 2
export function total(items: Item[]) {
  return items.map((item) => {
    return item.price * RATE
  })
}
class Cart {
  clear() { this.items = [] }
}
`

test.each([
  ['a method', '= []', '= null', ['clear:8'], false],
  ['a callback, and not the function around it', 'price *', 'price +', ['map callback:3'], false],
  ['a new function', 'class', 'function fee() {}\nclass', ['fee:7'], false],
  ['nothing, for comments and layout', 'class Cart {', '// Why.\nclass Cart\n{', [], false],
  ['code outside any function', '= 2', '= 3', [], true],
])('an edit is traced to %s', (_, from, to, names, isOutside) => {
  const { functions, rest } = changedFunctions('cart.ts', SOURCE, SOURCE.replace(from, to))
  expect([functions.map(({ name, line }) => `${name}:${line}`), !!rest]).toEqual([names, isOutside])
})

test('a component keeps its lines, its template is no function, and what does not parse is unknown', () => {
  const vue = '<template>\n<p>a</p>\n</template>\n<script setup>\nconst pay = () => 1\n</script>'
  expect(changedFunctions('a.vue', vue, vue.replace('1', '2'))).toMatchObject({
    functions: [{ name: 'pay', line: 5 }],
    rest: undefined,
  })
  expect(changedFunctions('a.vue', vue, vue.replace('>a<', '>b<')).rest).toBeDefined()
  expect(changedFunctions('cart.ts', SOURCE, 'function (')).toEqual({})
})

test('a change is said not to have run only where that is certain', () => {
  const state = (text) => text && { changes: { 'cart.ts': changedFunctions('cart.ts', SOURCE, text) } }
  const fixed = SOURCE.replace('= []', '= null')
  function ran({ was, now = fixed, files = ['cart.ts'], isWhole = true, expect = [], ...file }) {
    const pass = { id: 'a2', code: state(now), expect, tally: { expectedFreshAt: 0 } }
    const trace = { isWhole, files: { 'cart.ts': { traced: [2, 3, 8], ran: [], ...file } } }
    return changeRunIn(
      pass,
      { code: state(was) },
      files.map((file) => ({ file })),
      trace,
    ).ran
  }
  expect(ran({ ran: [{ line: 8, name: 'Cart.clear', count: 1 }] })).toBe('some')
  expect(ran({ ran: [{ line: 2, name: 'total', count: 1 }] })).toBe('none')
  // An edit that was there at the reproduction is no part of the fix.
  const earlier = (text) => text.replace('items.map', 'items?.map')
  expect(
    ran({ was: earlier(SOURCE), now: earlier(fixed), ran: [{ line: 2, name: 'total', count: 1 }] }),
  ).toBe('none')
  for (const doubt of [
    { isWhole: false },
    { traced: [] },
    { files: ['cart.ts', 'cart.css'] },
    { now: fixed.replace('= 2', '= 3') },
    { was: earlier(SOURCE) },
    { ran: [{ line: 8, name: 'Cart.clear', count: 0 }] },
    { expect: ['server.total'] },
  ])
    expect(ran(doubt), JSON.stringify(doubt)).toBe('unknown')
})
