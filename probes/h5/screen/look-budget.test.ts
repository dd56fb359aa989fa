import { expect, test } from 'vitest'
import { createLookBudget } from './look-budget.ts'

function lookFor(budget, ms, times) {
  let now = 0
  for (let look = 0; look < times; look++) {
    now = budget.earliest() + ms
    budget.noteLook(now, ms)
  }
  return now
}

test('one slow look does not put off the next', () => {
  const budget = createLookBudget()
  const now = lookFor(budget, 80, 1)
  expect(budget.earliest() - now).toBe(60)
})

test('slow looks keep to their share of the time, until the person acts', () => {
  const budget = createLookBudget()
  const now = lookFor(budget, 40, 200)
  expect((40 * 200) / now).toBeLessThan(0.055)
  budget.noteAct()
  expect(budget.earliest() - now).toBe(60)
})
