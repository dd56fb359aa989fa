import { expect, test } from 'vitest'
import { changeCells } from './change-cells.ts'

test('a step that differs only in its duration shows both durations', () => {
  expect(changeCells({ kind: 'network', what: 'GET /cart', counts: [1, 2], ms: [3000, 40] })).toEqual([
    { times: '1×', detail: '3.0s' },
    { times: '2×', detail: 'up to 40ms' },
  ])
})

test('a side without the step has no duration', () => {
  expect(changeCells({ kind: 'perf', what: 'longest stall', counts: [1, 0], ms: [8000, 0] })).toEqual([
    { times: '1×', detail: '8.0s' },
    { times: 'never', detail: '' },
  ])
})

test('a run’s setting shows its value and no count', () => {
  expect(changeCells({ kind: 'run', what: 'model', counts: [0, 1], values: [[], ['"small"']] })).toEqual([
    { times: undefined, detail: 'none' },
    { times: undefined, detail: '"small"' },
  ])
})
