import fc from 'fast-check'
import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { fakePlatform } from './fixtures/platform.js'
import { createOutbox } from './outbox.ts'
import { DEFAULT_SETTINGS } from './wire.ts'

beforeEach(() => void vi.useFakeTimers())
afterEach(() => void vi.useRealTimers())

function open(platform, limits = {}, session = 's') {
  const outbox = createOutbox(platform, session, { ...DEFAULT_SETTINGS, ...limits })
  outbox.adopt()
  const add = (...kinds) => kinds.forEach((kind) => void outbox.add(kind, (n) => JSON.stringify({ n, kind })))
  const batches = (room = Infinity) => JSON.parse(outbox.pack(room).json)
  return { ...outbox, add, batches, numbers: () => batches().map(({ events }) => events.map(({ n }) => n)) }
}
const many = (count, kind = 'console') => Array(count).fill(kind)

test('keeps events until they are acknowledged, and then leaves nothing in storage', () => {
  const platform = fakePlatform()
  const outbox = open(platform)
  outbox.add(...many(3))
  vi.runAllTimers()
  outbox.acknowledge({ [outbox.own.stream]: 2 })
  expect([outbox.numbers(), platform.items.size]).toEqual([[[3]], 1])
  outbox.acknowledge({ [outbox.own.stream]: 3 })
  expect([outbox.isEmpty(), platform.items.size]).toEqual([true, 0])
})

test('a new page sends what an earlier one left before its own, but only within the session', () => {
  const platform = fakePlatform()
  const first = open(platform)
  first.add(...many(2))
  first.save(true)
  const second = open(platform)
  second.add('card')
  expect(second.numbers()).toEqual([[1, 2], [1]])
  expect(second.batches(1)).toMatchObject([{ stream: first.own.stream, to: 1 }])
  expect(open(platform, {}, 'another').isEmpty()).toBe(true)
})

test('a full queue drops old noise first, then errors and probes, and never an answer', () => {
  const outbox = open(fakePlatform(), { queueEvents: 10 })
  outbox.add('card', 'error', 'probe', ...many(100))
  expect(outbox.numbers()[0].slice(0, 3)).toEqual([1, 2, 3])
  expect(outbox.numbers()[0].at(-1)).toBe(103)
  outbox.add(...many(100, 'error'))
  expect(new Set(outbox.batches()[0].events.map(({ kind }) => kind))).toEqual(new Set(['card', 'error']))
})

test('with storage nearly full, the next page still learns how much was lost', () => {
  const platform = fakePlatform({ quota: 200 })
  const first = open(platform)
  first.add(...many(100))
  first.save(true)
  const [batch] = open(platform).batches()
  expect(batch.to).toBe(100)
  expect(batch.events.length).toBeLessThan(5)
})

test('does not declare lost what a live tab holds in memory, until that tab falls silent', () => {
  const platform = fakePlatform()
  const live = open(platform, { storedBytes: 100 })
  live.add(...many(100))
  live.save()
  expect(open(platform).isEmpty()).toBe(true)
  vi.advanceTimersByTime(61_000)
  expect(open(platform).batches()).toMatchObject([{ to: 100 }])
})

test('clears away a damaged record', () => {
  const platform = fakePlatform({
    items: new Map([
      ['tapline:queue:s:x', '{"entr'],
      ['cart', '1'],
    ]),
  })
  expect(open(platform).isEmpty()).toBe(true)
  expect([...platform.items.keys()]).toEqual(['cart'])
})

test('batches of any size account for every number once, in order', () => {
  const kinds = fc.array(fc.constantFrom('console', 'error', 'card'), {
    minLength: 1,
    maxLength: 80,
    size: 'max',
  })
  const property = fc.property(kinds, fc.integer({ min: 1, max: 200 }), (added, room) => {
    const outbox = open(fakePlatform(), { queueEvents: 20 })
    outbox.add(...added)
    const [queued] = outbox.numbers()
    const sent = []
    for (let turn = 0; turn <= added.length && !outbox.isEmpty(); turn++) {
      sent.push(...outbox.batches(room)[0].events.map(({ n }) => n))
      outbox.acknowledge(outbox.pack(room).expects)
    }
    expect([sent, outbox.own.acked]).toEqual([queued, added.length])
  })
  fc.assert(property, { seed: 6 })
})
