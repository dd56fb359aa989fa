import { expect, test } from 'vitest'
import { createPace } from './pace.ts'

function goInTurn(pace, at, order) {
  const turn = pace.takeTurn(at)
  return turn.ready(60_000).then(() => {
    order.push(at)
    turn.done()
  })
}

test('turns go in the phone’s order, whatever the order in which they are taken', async () => {
  const pace = createPace()
  const order = []
  const held = pace.takeTurn(5)
  const all = Promise.all([30, 10, 20].map((at) => goInTurn(pace, at, order)))
  held.done()
  await all
  expect(order).toEqual([10, 20, 30])
})

test('a step waits for a response that the app has yet to ask for', async () => {
  const pace = createPace()
  const order = []
  let isAsked = false
  pace.expectTurn(10, () => isAsked)
  const step = goInTurn(pace, 20, order)
  await new Promise(setImmediate)
  isAsked = true
  await Promise.all([goInTurn(pace, 10, order), step])
  expect(order).toEqual([10, 20])
})

test('a skip ends a wait, and the wait for a turn that never comes', async () => {
  const pace = createPace()
  const order = []
  pace.expectTurn(10, () => false)
  const waits = Promise.all([pace.wait(3_600_000), goInTurn(pace, 20, order)])
  await pace.skip(3_600_000)
  await waits
  expect(order).toEqual([20])
})
