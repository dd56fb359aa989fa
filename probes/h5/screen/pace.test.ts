import { expect, test } from 'vitest'
import { createPace } from './pace.ts'

function lookFor(pace, ms, times) {
  let now = 0
  for (let look = 0; look < times; look++) {
    now = pace.earliest() + ms
    pace.noteLook(now, ms)
  }
  return now
}

test('one slow look does not put off the next', () => {
  const pace = createPace()
  const now = lookFor(pace, 80, 1)
  expect(pace.earliest() - now).toBe(60)
})

test('slow looks keep to their share of the time, until the person acts', () => {
  const pace = createPace()
  const now = lookFor(pace, 40, 200)
  expect((40 * 200) / now).toBeLessThan(0.055)
  pace.noteAct()
  expect(pace.earliest() - now).toBe(60)
})
