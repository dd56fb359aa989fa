import { expect, test } from 'vitest'
import { createLoopDetector } from './loops.ts'

const tool = (name, args, result = 'same') => ({ kind: 'tool', name, data: { args, result } })
const llm = (prompt) => ({ kind: 'llm', name: 'm', data: { prompt } })
const times = (count, turn) => Array.from({ length: count }, (_, index) => turn(index)).flat()

const asks = (turn, names, told = 'no such tool') => ({
  kind: 'llm',
  name: 'm',
  data: {
    prompt: [
      { role: 'assistant', content: `thought ${turn}` },
      { role: 'user', content: [{ type: 'tool_result', tool_use_id: `id-${turn}`, content: told }] },
    ],
    toolCalls: names.map((name) => ({ name, args: {} })),
  },
})
const rotated = (names, by) => names.map((_, index) => tool(names[(index + by) % names.length], 1))

function loopsIn(calls) {
  const detect = createLoopDetector()
  return calls.flatMap((call, index) => detect(call, index + 1) ?? [])
}

test.each([
  ['one call', times(9, () => tool('a', { x: 1 })), 'tool a', [1, 2, 3]],
  [
    'arguments in another order or as text',
    [tool('a', { x: 1, y: 2 }), tool('a', { y: 2, x: 1 }), tool('a', '{"x": 1, "y": 2}')],
    'tool a',
    [1, 2, 3],
  ],
  [
    'a model and a tool in turn',
    times(9, () => [llm('go'), tool('a', 1)]),
    'llm m → tool a',
    [1, 2, 3, 4, 5, 6],
  ],
  [
    'a tool under a growing prompt',
    times(9, (turn) => [llm(`turn ${turn}`), tool('a', 1)]),
    'tool a',
    [2, 4, 6],
  ],
  ['two tools in turn', times(9, () => [tool('a', 1), tool('b', 1)]), 'tool a → tool b', [1, 2, 3, 4, 5, 6]],
  [
    'tools that finish in any order',
    times(9, (turn) => [asks(turn, ['a', 'b']), ...rotated(['a', 'b'], turn)]),
    'tool a + tool b',
    [2, 3, 5, 6, 8, 9],
  ],
  [
    'the same, when the requests were not recorded',
    times(9, (turn) => [llm(`turn ${turn}`), ...rotated(['a', 'b'], turn)]),
    'tool a + tool b',
    [2, 3, 5, 6, 8, 9],
  ],
  [
    'a request that never runs',
    times(9, (turn) => asks(turn, ['missing'])),
    'request for missing',
    [1, 2, 3],
  ],
  [
    'a result that is new only in its ids and its time',
    times(9, (n) =>
      tool(
        'a',
        1,
        JSON.stringify({ request_id: n, said: `busy at ${new Date(Date.now() + n).toISOString()}` }),
      ),
    ),
    'tool a',
    [1, 2, 3],
  ],
  [
    'a failure in new words',
    times(9, (n) => ({ kind: 'tool', name: 'a', data: { args: 1, error: `timeout ${n}` } })),
    'tool a',
    [1, 2, 3],
  ],
  ['one prompt', times(4, () => llm('go')), 'llm m', [1, 2, 3]],
])('%s is reported once, with its evidence', (_name, calls, pattern, evidence) => {
  expect(loopsIn(calls).filter((loop) => loop.isNew)).toEqual([
    { pattern, evidence, repetitions: 3, isNew: true },
  ])
})

test.each([
  ['paging', times(20, (page) => [llm('next'), tool('list', { page })])],
  ['paging by a secret token', times(20, (page) => tool('list', { pageToken: `t${page}` }))],
  ['paging with no arguments', times(20, (page) => tool('next', {}, `page ${page}`))],
  ['long arguments that differ at the end', times(5, (n) => tool('a', `${'x'.repeat(300_000)}${n}`))],
  ['64-bit ids', times(5, (n) => tool('a', `{"id":900719925474099300${n}}`))],
  ['scrolling', times(20, (n) => tool('scroll', { direction: 'down' }, `screen ${n}`))],
  ['scrolling through old dates', times(9, (n) => tool('scroll', 1, `2020-01-0${n + 1}T00:00:00Z`))],
  ['scrolling that has no tool lines', times(20, (turn) => asks(turn, ['scroll'], `screen ${turn}`))],
  [
    'turns that share two of three tools',
    times(9, (turn) => [asks(turn, ['a', 'b', 'c']), ...rotated(['a', 'b'], turn), tool('c', turn)]),
  ],
  ['a retry', [tool('a', 1), tool('a', 1), tool('b', 1), tool('a', 1)]],
])('%s is no loop', (_name, calls) => {
  expect(loopsIn(calls)).toEqual([])
})

test('the count goes on past the warning, and another loop gets its own', () => {
  const loops = loopsIn([...times(50, () => tool('a', 1)), ...times(3, () => tool('a', 2))])
  expect(loops.at(-2).repetitions).toBe(50)
  expect(loops.filter((loop) => loop.isNew)).toHaveLength(2)
})
