import { expect, test } from 'vitest'
import { standingFindings } from './standing.ts'

const line = (kind, name, at, data = {}, more = {}) => ({
  kind,
  name,
  at,
  data,
  device: 'd',
  stream: 's',
  deepN: 2,
  ...more,
})
const loaded = line('trace', 'calls', 0, { loaded: 1 }, { deepN: 1 })

function stands(finding, { deep = [loaded], timeline = [], blind } = {}) {
  const attempt = { answer: { at: 10_000 }, tally: { streams: ['d/s'] } }
  return standingFindings(attempt, { streams: { 'd/s': { blind } } }, [...deep, finding], timeline).includes(
    finding,
  )
}

test('a tap ran no code only where code would have been seen, and nothing followed', () => {
  const tap = line('call', 'none', 5000)
  expect(stands(tap)).toBe(true)
  expect(stands(tap, { deep: [] })).toBe(false)
  expect(stands(tap, { blind: [{ what: 'script', text: 'script a.js', seq: 1 }] })).toBe(false)
  expect(stands(tap, { timeline: [line('network', 'fetch', 5010, { url: '/pay' })] })).toBe(false)
  expect(stands(tap, { timeline: [line('network', 'fetch', 8000, { url: '/pay' })] })).toBe(true)
})

test('busy functions need a freeze at the same time', () => {
  const busy = line('call', 'busy', 5000, {}, { ms: 1200 })
  const stall = (at, ms) => ({ timeline: [line('perf', 'stall', at, {}, { ms })] })
  expect([stands(busy), stands(busy, stall(5000, 1200)), stands(busy, stall(1000, 1200))]).toEqual([
    false,
    true,
    false,
  ])
})

test('a call is unsettled only if it still waited at the answer, and not for a request that had just begun', () => {
  const waiting = (at, waitedMs) => line('call', 'unsettled', at, { id: 1, waitedMs })
  const request = (at) => ({ timeline: [line('network', 'fetch', at, { url: '/pay', unfinished: true })] })
  expect(stands(waiting(9700, 300))).toBe(true)
  expect(stands(waiting(2000, 300))).toBe(false)
  expect(stands(waiting(9000, 300), { deep: [line('trace', 'calls', 9500, {}, { deepN: 3 })] })).toBe(false)
  expect(stands(waiting(9700, 300), request(9700))).toBe(false)
  expect(stands(waiting(4000, 6000), request(4000))).toBe(true)
})
