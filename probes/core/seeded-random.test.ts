import { expect, test } from 'vitest'
import { seededRandom } from './seeded-random.ts'

const SEED = [0x9e3779b9, 0x243f6a88, 0xb7e15162, 0xdeadbeef]
const draw = (seed, length) => Array.from({ length }, seededRandom(seed))

test('a seed decides the sequence', () => {
  expect(draw(SEED, 5)).toEqual(draw(SEED, 5))
  expect(draw([...SEED].reverse(), 5)).not.toEqual(draw(SEED, 5))
})

test('values are spread evenly from 0 up to 1, in their first digits and their last', () => {
  const values = draw(SEED, 16_000)
  expect(values.every((value) => value >= 0 && value < 1)).toBe(true)
  for (const scale of [16, 2 ** 53]) {
    const counts = Array(16).fill(0)
    for (const value of values) counts[Math.floor(value * scale) % 16]++
    expect(counts.filter((count) => Math.abs(count - 1000) > 130)).toEqual([])
  }
})
