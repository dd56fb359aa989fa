import fc from 'fast-check'
import { expect, test } from 'vitest'
import { findNeeds } from './needs.ts'

const keys = Array.from({ length: 40 }, (_, n) => ({ what: 'storage', key: `key${n}` }))
const groups = ['locale', 'timezone', 'viewport', 'fontSize', 'network'].map((what) => ({ what }))
const DIFFERENCES = [...keys, ...groups]

async function search(isShownBy, mostRuns = Infinity) {
  let runs = 0
  const found = await findNeeds(DIFFERENCES, {
    mayGoOn: () => runs < mostRuns,
    async showsWithout(removed) {
      runs++
      return isShownBy(DIFFERENCES.filter((one) => !removed.includes(one)))
    },
  })
  return { ...found, runs }
}

test('it finds exactly what a bug needs', async () => {
  const isExact = async (needed) => {
    const { needs, isSmallest } = await search((kept) => needed.every((one) => kept.includes(one)))
    expect([needs, isSmallest]).toEqual([needed, true])
  }
  await fc.assert(fc.asyncProperty(fc.subarray(DIFFERENCES, { maxLength: 4 }), isExact), { seed: 20 })
})

test('one key among forty takes few runs', async () => {
  for (const key of keys) expect((await search((kept) => kept.includes(key))).runs).toBeLessThanOrEqual(12)
})

test('where either of two is enough, it names one', async () => {
  const { needs } = await search((kept) => kept.includes(groups[0]) || kept.includes(groups[3]))
  expect(needs).toEqual([groups[3]])
})

test('a search that is cut short keeps all that it has not ruled out, and says so', async () => {
  const { needs, isSmallest, runs } = await search((kept) => kept.includes(keys[7]), 5)
  expect([isSmallest, runs]).toEqual([false, 5])
  expect(needs).toContain(keys[7])
})
