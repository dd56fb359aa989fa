import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { createCapture } from './capture.ts'
import { createMasker } from './mask.ts'
import { headBytes, utf8Length } from './text.ts'
import { DEFAULT_SETTINGS } from './wire.ts'

function capture(value, overrides = {}) {
  const settings = { ...DEFAULT_SETTINGS, ...overrides }
  const copy = createCapture({ settings, masker: createMasker('salt', settings), describe: () => undefined })
  return JSON.parse(JSON.stringify(copy(value)))
}

describe('a captured value', () => {
  test.each([
    [1n, '[BigInt 1]'],
    [undefined, '[undefined]'],
    [Number.NaN, '[NaN]'],
    [-0, '[-0]'],
    [Symbol('s'), '[Symbol(s)]'],
    [function pay() {}, '[Function pay]'],
    [new Date(0), '[Date 1970-01-01T00:00:00.000Z]'],
    [/a+/gi, '/a+/gi'],
    [new Map([['k', 1]]), { '@type': 'Map', entries: [['k', 1]] }],
    [new Set([1]), { '@type': 'Set', values: [1] }],
    [new Uint8Array([1, 2]), { '@type': 'Uint8Array', values: [1, 2] }],
    [
      new (class Cart {
        items = 1
      })(),
      { '@type': 'Cart', items: 1 },
    ],
  ])('keeps what JSON would lose of %o', (value, expected) => {
    expect(capture(value)).toEqual(expected)
  })

  test("keeps an error's message, cause and own fields", () => {
    const error = Object.assign(new TypeError('outer', { cause: new Error('inner') }), { code: 7 })
    expect(capture({ error }).error).toMatchObject({
      name: 'TypeError',
      message: 'outer',
      code: 7,
      cause: { message: 'inner' },
    })
  })

  test('marks a cycle, but not an object that is merely met twice', () => {
    const shared = { n: 1 }
    const root = { a: shared, b: shared }
    root.self = root
    expect(capture(root)).toEqual({ a: { n: 1 }, b: { n: 1 }, self: '[Circular]' })
  })

  test("runs none of the app's code", () => {
    let calls = 0
    const count = () => ++calls
    const value = {
      get x() {
        return count()
      },
      toJSON: count,
      toString: count,
    }
    Object.defineProperty(value, 'bound', { get: count.bind(null), enumerable: true })
    const list = Object.defineProperty([], 0, { get: count })
    const map = Object.assign(new Map([[1, 2]]), { entries: count, [Symbol.iterator]: count })
    expect(capture([value, list, map])).toMatchObject([
      { x: '[Getter]', bound: '[Getter]' },
      ['[Getter]'],
      { entries: [[1, 2]] },
    ])
    expect(calls).toBe(0)
  })

  test('stands a placeholder in for a revoked Proxy, and keeps its neighbours', () => {
    const { proxy, revoke } = Proxy.revocable({}, {})
    revoke()
    expect(capture({ proxy, after: 1 })).toEqual({ proxy: '[Unreadable]', after: 1 })
  })

  test('treats __proto__ as a key', () => {
    expect(JSON.stringify(capture(JSON.parse('{"__proto__":{"a":1}}')))).toBe('{"__proto__":{"a":1}}')
  })

  test('is cut with a mark that gives the full size', () => {
    expect(capture('订单'.repeat(5), { stringBytes: 7 })).toBe('订单…[cut: 30 bytes in all]')
    expect(capture({ a: { b: { c: 1 } } }, { depth: 2 })).toEqual({ a: { b: '[cut: deeper than 2]' } })
    expect(capture(new Array(2 ** 32 - 1)).at(-1)).toBe('[cut: 4294967295 items in all]')
  })

  test('is bounded even when shared references multiply', () => {
    let value = ['leaf']
    for (let level = 0; level < 9; level++) value = Array(100).fill(value)
    expect(JSON.stringify(capture(value)).length).toBeLessThan(DEFAULT_SETTINGS.eventBytes)
  })

  test('equals the original for plain JSON', () => {
    const plain = fc.jsonValue({ maxDepth: 5 }).map((value) => JSON.parse(JSON.stringify(value)))
    fc.assert(
      fc.property(plain, (value) => void expect(capture(value, { mask: false })).toEqual(value)),
      { seed: 1 },
    )
  })

  test('is JSON whatever was logged', () => {
    const anything = fc.anything({
      withBigInt: true,
      withDate: true,
      withMap: true,
      withSet: true,
      withTypedArray: true,
      withBoxedValues: true,
      withNullPrototype: true,
      withSparseArray: true,
    })
    fc.assert(
      fc.property(anything, (value) => !JSON.stringify(capture(value)).includes('[Unreadable]')),
      { seed: 2 },
    )
  })
})

test('text is measured and cut in UTF-8 bytes, between characters', () => {
  const property = fc.property(fc.string({ unit: 'binary' }), fc.nat(30), (text, bytes) => {
    const head = headBytes(text, bytes)
    const next = [...text.slice(head.length)][0]
    expect(utf8Length(text)).toBe(Buffer.byteLength(text))
    expect(head.isWellFormed() && text.startsWith(head) && Buffer.byteLength(head) <= bytes).toBe(true)
    if (next) expect(Buffer.byteLength(head + next)).toBeGreaterThan(bytes)
  })
  fc.assert(property, { seed: 3 })
})
