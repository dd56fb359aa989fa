import { expect } from '../rig/index.ts'
import { steps, test } from './agent.ts'

const WAYS = ['langgraph', 'responses', 'chat'].flatMap((library) => [library, `${library}-streamed`])

/** Runs each case with each library, streamed and not. A stream is read after `trace` has returned. */
const inEveryWay = (cases) => `import { LIBRARIES } from './scripted.mjs'
  import { taplineInputFilter } from 'tapline/agent/openai-agents'
  const call = (name, id = 'A') => [name, { id }]
  const outcomes = {}
  for (const [name, { limits, wrap = (start) => start(), ...agent }] of Object.entries(${cases})) {
    await Promise.all(${JSON.stringify(WAYS)}.map(async (way) => {
      const [library, stream] = way.split('-')
      const made = { llm: 0 }
      let stop = 'none'
      try {
        const start = (signal) => (more) => LIBRARIES[library]({ made, stream: !!stream, signal, ...agent, ...more })
        const result = await trace(name + '-' + way, ({ signal }) => wrap(start(signal)), limits)
        if (result?.[Symbol.asyncIterator]) for await (const _ of result);
      } catch (error) {
        stop = error.guardrail ?? error.stack
      }
      outcomes[name] = { ...outcomes[name], [way]: stop + ' after ' + made.llm }
    }))
  }
  console.log(JSON.stringify(outcomes))`

const always = (outcome) => Object.fromEntries(WAYS.map((way) => [way, outcome]))
const ofKind = (lines, kind) => lines.filter((line) => line.kind === kind)

test('a runaway agent is stopped, and a healthy one is not, in each library, streamed and not', async ({
  agent,
}) => {
  agent.install('scripted.mjs')
  const outcomes = await agent.run(
    inEveryWay(`{
      spends: { script: (turn) => [call('a', 'n' + turn)], limits: { maxLlmCalls: 2 } },
      parallel: { script: () => [call('a'), call('b'), call('c')], limits: { stopOnLoop: true } },
      unknown: { script: () => [call('missing')], limits: { stopOnLoop: true } },
      wrong: { script: () => [['a', { id: 7 }]], limits: { stopOnLoop: true } },
      scrolls: { script: (turn) => (turn < 8 ? [call('scroll')] : []), limits: { stopOnLoop: true } },
      together: {
        script: (turn) => (turn < 2 ? [call('a')] : []),
        wrap: (start) => Promise.all([1, 2, 3].map(async () => {
          const result = await start({ made: { llm: 0 } })
          if (result[Symbol.asyncIterator]) for await (const _ of result);
        })),
        limits: { stopOnLoop: true },
      },
    }`),
  )
  expect(outcomes).toEqual({
    spends: always('maxLlmCalls after 3'),
    parallel: always('stopOnLoop after 3'),
    unknown: always('stopOnLoop after 3'),
    wrong: always('stopOnLoop after 3'),
    scrolls: always('none after 8'),
    together: always('none after 0'),
  })
  for (const way of WAYS) {
    const ending = (name) => ofKind(agent.lines(`${name}-${way}`), 'run').slice(1)
    expect(ending('spends'), way).toMatchObject([{ name: 'ended', data: { status: 'error', llmCalls: 3 } }])
    expect(ending('scrolls'), way).toMatchObject([{ name: 'ended', data: { status: 'ok', llmCalls: 8 } }])
    expect(ending('together'), way).toMatchObject([{ name: 'ended', data: { status: 'ok', toolCalls: 3 } }])
    expect(ofKind(agent.lines(`parallel-${way}`), 'loop'), way).toMatchObject([
      { name: 'tool a + tool b + tool c' },
    ])
    const failed = (name, args) => Array(3).fill({ name, data: { args, error: expect.anything() } })
    expect(ofKind(agent.lines(`unknown-${way}`), 'tool'), way).toMatchObject(failed('missing', { id: 'A' }))
    expect(ofKind(agent.lines(`wrong-${way}`), 'tool'), way).toMatchObject(failed('a', { id: 7 }))
  }
})

test('a call that hangs is recorded as unfinished, with its prompt @long', async ({ agent }) => {
  agent.install('scripted.mjs')
  const outcomes = await agent.run(
    inEveryWay(`{
      warm: { script: () => [] },
      first: { script: () => 'hang', callModelInputFilter: taplineInputFilter, limits: { maxDurationS: 1.5 } },
      second: { script: (turn) => (turn < 2 ? [call('a')] : 'hang'), limits: { maxDurationS: 1.5 } },
      tool: { script: () => [call('hang')], limits: { maxDurationS: 1.5 } },
    }`),
  )
  expect(outcomes).toMatchObject({
    first: always('maxDurationS after 1'),
    second: always('maxDurationS after 2'),
    tool: always('maxDurationS after 1'),
  })
  for (const way of WAYS) {
    const unfinished = (name) => agent.lines(`${name}-${way}`).filter(({ data }) => data.unfinished)
    expect(unfinished('first'), way).toMatchObject([{ kind: 'llm', ms: expect.any(Number) }])
    expect(JSON.stringify(unfinished('first')[0].data.prompt), way).toContain('Refund me')
    expect(JSON.stringify(unfinished('second')[0].data.prompt), way).toMatch(/Refund me.*file 0/)
    expect(unfinished('tool'), way).toMatchObject([
      { kind: 'tool', name: 'hang', data: { args: { id: 'A' } } },
    ])
    expect(ofKind(agent.lines(`first-${way}`), 'llm'), way).toHaveLength(1)
  }
})

test('work that outlasts the function is still recorded and guarded', async ({ agent, tapline }) => {
  const outcomes = await agent.run(`import { Readable } from 'node:stream'
    import { startLlmCall } from 'tapline/agent'
    async function* turns(count) {
      for (let n = 0; n < count; n++) yield recordLlmCall({ model: 'm', prompt: n }) ?? n
    }
    async function drain(stream) {
      for await (const _ of await stream);
    }
    const limits = { maxLlmCalls: 2 }
    const cases = {
      generator: () => drain(trace('generator', () => turns(9), limits)),
      piped: async () => (await trace('piped', () => ReadableStream.from(turns(2)))).pipeTo(new WritableStream()),
      response: async () => (await trace('response', () => new Response(ReadableStream.from(turns(2)).pipeThrough(new TextEncoderStream())))).text(),
      node: () => drain(trace('node', () => Readable.from(turns(2)))),
      left: async () => { for await (const _ of await trace('left', () => turns(9))) break },
      failing: () => drain(trace('failing', async function* () { throw new RangeError('mid-stream') })),
      unawaited: async () => (await trace('unawaited', () => ({ done: new Promise(setImmediate).then(() => drain(turns(9))) }), limits)).done,
      hung: () => trace('hung', () => new Promise(() => startLlmCall({ model: 'm', prompt: 'Hello?' })), { maxDurationS: 0.01 }),
      unread: async () => void (globalThis.kept = await trace('unread', () => turns(9), { maxDurationS: 1000 })),
    }
    const outcomes = {}
    for (const [name, work] of Object.entries(cases)) outcomes[name] = await work().then(() => 'done', (error) => error.guardrail ?? error.message)
    console.log(JSON.stringify(outcomes))`)
  const { sessions } = await tapline.json('sessions', 'list')
  const seen = sessions.map(({ name, status, counts }) => [name, [outcomes[name], status, counts.llm ?? 0]])
  expect(Object.fromEntries(seen)).toEqual({
    generator: ['maxLlmCalls', 'error', 3],
    piped: ['done', 'ok', 2],
    response: ['done', 'ok', 2],
    node: ['done', 'ok', 2],
    left: ['done', 'ok', 1],
    failing: ['mid-stream', 'error', 0],
    unawaited: ['maxLlmCalls', 'error', 3],
    hung: ['maxDurationS', 'error', 1],
    unread: ['done', 'interrupted', 0],
  })
  expect(steps(agent.lines('piped'))).toEqual(['run started', 'llm m', 'llm m', 'run ended'])
  expect(steps(agent.lines('unawaited')).slice(0, 4)).toEqual([
    'run started',
    'run ended',
    'run resumed',
    'llm m',
  ])
  expect(ofKind(agent.lines('hung'), 'llm')).toMatchObject([{ data: { prompt: 'Hello?', unfinished: true } }])
})

test('a nested trace has its own name, loops and masking', async ({ agent }) => {
  const outcomes = await agent.run(`const tick = () => new Promise(setImmediate)
    async function read(count, pathOf = () => 'README') {
      for (let n = 0; n < count; n++) await tick(), recordToolCall({ name: 'read', args: { path: pathOf(n) }, result: 'text' })
    }
    const cases = {
      readers: () => Promise.all(['x', 'y', 'z'].map((name) => trace(name, () => read(1)))),
      beside: () => Promise.all([trace('healthy', () => read(30, (n) => n)), trace('stuck', () => read(30))]),
      stepwise: async () => { for (let n = 0; n < 9; n++) await trace('step', () => read(1)) },
      polling: () => trace('poll', () => read(5), { loopRepetitions: 6 }),
      masked: async () => {
        await trace('bank', () => trace('card', () => recordState({ iban: 'DE02-inner' })), { maskKeys: ['iban'] })
        recordState({ iban: 'DE02-outer' })
      },
    }
    const outcomes = {}
    for (const [name, fn] of Object.entries(cases)) outcomes[name] = await trace(name, fn, { stopOnLoop: true }).then(() => 'done', (error) => error.guardrail)
    console.log(JSON.stringify(outcomes))`)
  expect(outcomes).toEqual({
    readers: 'done',
    beside: 'stopOnLoop',
    stepwise: 'stopOnLoop',
    polling: 'done',
    masked: 'done',
  })
  expect(ofKind(agent.lines('readers'), 'tool').map(({ data }) => data.trace)).toEqual(['x', 'y', 'z'])
  expect(ofKind(agent.lines('beside'), 'loop')).toMatchObject([{ data: { trace: 'stuck', repetitions: 3 } }])
  expect(ofKind(agent.lines('masked'), 'state').map(({ data }) => [data.trace, data.state.iban])).toEqual([
    ['bank/card', expect.stringContaining('[masked')],
    [undefined, 'DE02-outer'],
  ])
})

test('a run ends with a client’s stream, however that is used', async ({ agent, tapline }) => {
  agent.install('scripted.mjs')
  await agent.run(`import OpenAI from 'openai'
    const chunk = { choices: [{ index: 0, delta: { role: 'assistant', content: 'Hi' }, finish_reason: 'stop' }] }
    const chat = (status) => new OpenAI({
      apiKey: 'none', baseURL: 'http://127.0.0.1:1', maxRetries: 0,
      fetch: async () => new Response('data: ' + JSON.stringify(chunk) + '\\n\\n', { status }),
    }).chat.completions
    const request = { model: 'm', messages: [], stream: true }
    for (const half of (await trace('split', () => chat(200).create(request))).tee()) for await (const _ of half);
    await (await trace('final', () => chat(200).stream(request))).finalChatCompletion()
    await (await trace('refused', () => chat(400).stream(request))).finalChatCompletion().catch(() => {})`)
  const { sessions } = await tapline.json('sessions', 'list')
  expect(Object.fromEntries(sessions.map(({ name, status }) => [name, status]))).toEqual({
    split: 'ok',
    final: 'ok',
    refused: 'error',
  })
})

test('a graph’s parallel branches and its interrupts are no loop, and a stuck branch is one', async ({
  agent,
  tapline,
}) => {
  agent.install('branches.mjs')
  const outcomes = await agent.run(`import { CASES } from './branches.mjs'
    const outcomes = {}
    for (const [name, work] of Object.entries(CASES))
      outcomes[name] = await trace(name, work, { stopOnLoop: true }).then(() => 'done', (error) => error.guardrail ?? error.stack)
    console.log(JSON.stringify(outcomes))`)
  expect(outcomes).toEqual({
    sameFile: 'done',
    oneStuck: 'stopOnLoop',
    allStuck: 'stopOnLoop',
    oneAdvances: 'done',
    samples: 'done',
    asks: 'done',
    forwards: 'done',
    backwards: 'done',
    awaited: 'done',
  })
  expect(ofKind(agent.lines('asks'), 'tool')[0].data).toEqual({
    args: {},
    result: { interrupted: ['Name?'] },
  })
  expect(agent.lines('awaited').at(-1)).toMatchObject({ name: 'ended', data: { status: 'ok', toolCalls: 3 } })
  const { stdout } = await tapline.run('diff', 'forwards', 'backwards')
  expect(stdout).toContain('No difference')
  expect(stdout).not.toContain('They diverge')
})

test('agents that run at once hide no handoff loop, and their order is no difference', async ({
  agent,
  tapline,
}) => {
  agent.install('teams.mjs')
  const stop = await agent.run(`import { delegates, pingPong } from './teams.mjs'
    for (const slow of ['left', 'right']) await trace(slow, () => delegates(slow))
    const error = await trace('handoffs', ({ signal }) => pingPong(signal), { stopOnLoop: true }).catch((error) => error)
    console.log(JSON.stringify(error.guardrail ?? error.stack))`)
  expect(stop).toBe('stopOnLoop')
  const { stdout } = await tapline.run('diff', 'left', 'right')
  expect(stdout).toContain('No difference')
  expect(stdout).not.toContain('They diverge')
})

test('a timeout is recorded in its own words', async ({ agent }) => {
  await agent.run(
    `await trace('run', () => recordToolCall({ name: 'get', error: new DOMException('Too slow', 'TimeoutError') }))`,
  )
  expect(agent.lines('run')[1].data.error).toMatchObject({ name: 'TimeoutError', message: 'Too slow' })
})

test('an error that the process survived is not blamed for a later run', async ({ agent }) => {
  await agent.start(`process.on('unhandledRejection', () => {})
    await trace('first', async () => { Promise.reject(new Error('old')); await new Promise(setImmediate) })
    await trace('later', () => process.exit(3))`).done
  expect(steps(agent.lines('later'))).toEqual(['run started'])
})

const FOREVER = 'await new Promise(() => setInterval(() => {}, 1000))'
for (const [title, source, status] of [
  [
    'a timer that throws',
    `await trace('run', async () => { setTimeout(() => { throw new Error('boom') }); ${FOREVER} })`,
    'error',
  ],
  [
    'a rejection after the function returned',
    `await trace('run', () => { Promise.reject(new Error('boom')) })`,
    'error',
  ],
  [
    'a rejection that the app’s own listener survives',
    `process.on('unhandledRejection', () => console.log(process.listenerCount('unhandledRejection')))
    await trace('run', async () => { Promise.reject(new Error('boom')); await new Promise(setImmediate) })`,
    'ok',
  ],
  [
    'a crash outside the run',
    `setTimeout(() => { throw new Error('boom') }); await trace('run', async () => { ${FOREVER} })`,
    'error',
  ],
]) {
  test(`${title} is recorded, and the process ends as it would have`, async ({ agent }) => {
    const [traced, plain] = await Promise.all(
      [source, source.replace(`trace('run',`, '((fn) => fn())(')].map((text) => agent.start(text).done),
    )
    const ending = ({ code, stdout, stderr }) => [code, stdout, /^Error: boom$/m.test(stderr)]
    expect(ending(traced)).toEqual(ending(plain))
    const lines = agent.lines('run')
    expect(ofKind(lines, 'error')).toMatchObject([
      { data: { message: 'boom' }, stack: expect.stringContaining('agent-0.mjs') },
    ])
    expect(lines.at(-1)).toMatchObject({ name: 'ended', data: { status } })
  })
}
