import { expect, test } from 'vitest'
import { summariseLine } from '../../text/event.ts'
import { parseLine } from '../parse-line.ts'
import { emptyState, foldLine } from '../state.ts'
import { compareRuns } from './run-diff.ts'
import { createRunOutliner } from './run-outline.ts'

const NOW = Date.UTC(2026, 0, 1)
const linesOf = (drafts) =>
  drafts.map((draft, index) =>
    parseLine(JSON.stringify({ seq: index + 1, ts: '', at: NOW + index * 10, ...draft })),
  )
const compare = (...runs) => compareRuns(...runs.map((run) => linesOf(run).map(createRunOutliner())))
const changed = (a, b) =>
  Object.fromEntries(compare(a, b).changes.map(({ what, values }) => [what, values?.map(String)]))

const llm = (data, name = 'demo') => ({ kind: 'llm', name, data })
const tool = (name, data = {}, more = {}) => ({ kind: 'tool', name, data, ...more })
const state = (state) => ({ kind: 'state', name: 'state', data: { state } })
const run = (name, data = {}) => ({ kind: 'run', name, data })
const asks = (...names) => llm({ toolCalls: names.map((name) => ({ name })) })
const read = (trace, file) => tool('read', { trace, args: file })
const said = (response, prompt = 'Go') => llm({ prompt, response })
const stopped = (actual) => ({
  kind: 'error',
  name: 'guardrail',
  data: { guardrail: 'maxTokens', threshold: 60, message: `${actual}` },
})
const readers = (...files) => [
  run('entered', { trace: 'r' }),
  run('entered', { trace: 'r' }),
  ...files.map((file) => read('r', file)),
]
const chat = (id, text, order = 'A') => [
  {
    role: 'assistant',
    content: text,
    tool_calls: [{ id, function: { name: 'find', arguments: `{"order":"${order}"}` } }],
  },
  { role: 'tool', tool_call_id: id, content: 'found' },
  {
    role: 'assistant',
    content: [
      { type: 'text', text },
      { type: 'tool_use', id, name: 'find', input: {} },
    ],
  },
  { role: 'user', content: [{ type: 'tool_result', tool_use_id: id, content: 'found' }] },
  { lc: 1, id: ['langchain_core', 'AIMessage'], kwargs: { id, content: text } },
  { type: 'ai', id, content: text },
  { type: 'function_call_output', call_id: id, output: 'found' },
]
const answering = (answer) => {
  const messages = [{ role: 'tool', content: 'It has shipped.' }]
  return [said(answer, messages), state({ messages, answer })]
}

test.each([
  ['ids and wording in messages', [state(chat('a', 'Yes'))], [state(chat('b', 'Sure'))]],
  [
    'a reply that is kept',
    [said('All done.'), state({ log: ['> All done.'] })],
    [said('好了。'), state({ log: ['> 好了。'] })],
  ],
  ['a reply that repeats a result', answering('It has shipped.'), answering('On its way.')],
  ['the clock', ...[0, 9000].map((ms) => [state([NOW - ms, (NOW - ms) / 1000, new Date(NOW - ms)])])],
  ['the order of keys', [tool('a', { args: { x: 1, y: 2 } })], [tool('a', { args: '{"y":2,"x":1}' })]],
  [
    'tools asked for together',
    [asks('a', 'b'), tool('a'), tool('b')],
    [asks('b', 'a'), tool('b'), tool('a')],
  ],
  [
    'tools that overlap in one run',
    [tool('a', {}, { ms: 5 }), tool('b', {}, { ms: 5 })],
    [tool('b', {}, { ms: 50 }), tool('a', {}, { ms: 50 })],
  ],
  ['nested traces', [read('x', 1), read('x', 2), read('y', 3)], [read('x', 1), read('y', 3), read('x', 2)]],
  ['nested traces of one name', readers(1, 2, 3), readers(3, 1, 2)],
  ['how far past a limit', [stopped(61)], [stopped(75)]],
])('runs do not differ by %s', (_name, a, b) => {
  expect(compare(a, b)).toMatchObject({ changes: [], parting: undefined })
  expect(compare(b, a)).toMatchObject({ changes: [], parting: undefined })
})

test.each([
  ['another tool', asks('a'), asks('b')],
  [
    'a tool asked for in the content',
    ...['a', 'b'].map((name) => llm({ response: [{ type: 'tool_use', name }] })),
  ],
  ['a number', read('', 'A-1001'), read('', 'A-1002')],
  ['a booking', read('', '2026-03-01T10:00:00Z'), read('', '2026-03-01T11:00:00Z')],
  ['the end of a long result', ...['a', 'b'].map((end) => tool('a', { result: 'x'.repeat(200_000) + end }))],
  [
    'a message that is a result',
    ...['a', 'b'].map((content) => tool('a', { result: { role: 'assistant', content } })),
  ],
  ['arguments in a state', state(chat('a', 'Yes')), state(chat('a', 'Yes', 'B'))],
  ['a call that did not finish', llm({}), llm({ unfinished: true })],
  ['a step of a nested trace', read('x', 1), read('x', 2)],
])('runs part at %s', (_name, a, b) => {
  const { changes, parting } = compare([tool('first'), a], [tool('first'), b])
  expect(changes).toHaveLength(1)
  expect(parting).toMatchObject({ matched: 1, a: { seq: 2 }, b: { seq: 2 } })
})

test('the order of calls that ran in turn counts, and so does a label that the model picked', () => {
  expect(compare([tool('a'), tool('b')], [tool('b'), tool('a')]).parting?.matched).toBe(0)
  expect(compare([read('x', 1), read('x', 2)], [read('x', 2), read('x', 1)]).parting?.matched).toBe(0)
  const routed = (route) => [said(route), state({ route })]
  expect(compare(routed('sales'), routed('refunds')).parting?.matched).toBe(1)
})

test('what a run was given and how it ended are changes, each listed once', () => {
  const given = (system, task, model, tools, status) => {
    const prompt = [
      { role: 'system', content: system },
      { role: 'user', content: task },
    ]
    const later = [
      ...prompt,
      { role: 'assistant', content: task },
      { role: 'user', content: `${model} again` },
    ]
    return [llm({ prompt, tools }, model), llm({ prompt: later, tools }, model), run('ended', { status })]
  }
  const [a, b] = [
    given('Be brief', 'Pay', 'small', ['x', 'y'], 'ok'),
    given('Be kind', 'Refund', 'large', ['x'], 'error'),
  ]
  expect(changed(a, b)).toMatchObject({
    'system prompt': ['"Be brief"', '"Be kind"'],
    task: ['"Pay"', '"Refund"'],
    model: ['"small"', '"large"'],
    'tools offered': ['x y', 'x'],
    ending: ['ok', 'error'],
  })
  expect(compare(a, b).parting).toBeUndefined()
  expect(changed(...['a', 'b'].map((system) => [llm({ prompt: { system, messages: [] } })]))).toEqual({
    'system prompt': ['"a"', '"b"'],
  })
  expect(changed(...['ok', 'error'].map((status) => [run('left', { trace: 'x', status })]))).toEqual({
    '[x] ending': ['ok', 'error'],
  })
})

test('a row names its nested trace and an unfinished call, and neither ends the run', () => {
  const trace = 'research/reader'
  const lines = linesOf([
    run('started'),
    run('entered', { trace }),
    tool('read', { trace, args: 'a', unfinished: true }, { ms: 20 }),
    llm({ trace, unfinished: true }),
    { kind: 'loop', name: 'tool read', data: { trace, repetitions: 3 } },
    { kind: 'error', name: 'exception', data: { trace, message: 'no' } },
    run('left', { trace, status: 'error' }),
  ])
  expect(lines.slice(1).map((line) => summariseLine(line))).toEqual([
    'entered research/reader',
    '[research/reader] read(a) unfinished 20ms',
    '[research/reader] demo unfinished',
    '[research/reader] tool read repeated 3 times',
    '[research/reader] no',
    'left research/reader error',
  ])
  const folded = emptyState()
  for (const line of lines) foldLine(folded, line)
  expect(folded.run).toBe('running')
})
