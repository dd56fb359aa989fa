import { spawnSync } from 'node:child_process'
import { cpSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from '../rig/index.ts'
import { checkBothThemes, DESKTOP } from '../viewer/helpers.ts'
import { here, steps, test } from './agent.ts'

test.use(DESKTOP)

test('runs at once keep apart, and read well in logs, diff and the viewer', async ({
  agent,
  tapline,
  page,
}) => {
  const printed = await agent.run(
    `const tick = () => new Promise(setImmediate)
    async function refund(isFound) {
      const prompt = [{ role: 'system', content: 'You handle refunds.' }, { role: 'user', content: 'Refund order A-1001' }]
      recordState({ order: 'A-1001', step: 0 })
      recordLlmCall({ model: 'demo', prompt, reasoning: 'I need the order first.', response: 'Let me look.', durationMs: 0,
        toolCalls: [{ function: { name: 'find_order', arguments: '{"id":"A-1001"}' } }], usage: { prompt_tokens: 30, completion_tokens: 12 } })
      await trace('nested', async () => {
        for (let n = 0; n < (isFound ? 1 : 4); n++) {
          await tick()
          recordToolCall({ name: 'find_order', args: { id: 'A-1001', apiKey: 'key-one', 'x-api-key': 'key-two' }, result: { found: isFound } })
        }
        recordState({ order: 'A-1001', step: 1 })
        if (!isFound) throw new RangeError('no such order')
      })
      return 'refunded'
    }
    recordToolCall({ name: 'outside any run' })
    const results = await Promise.allSettled([trace('good', () => refund(true)), trace('bad', () => refund(false))])
    console.log(JSON.stringify([results[0].value, results[1].reason instanceof RangeError]))`,
    {},
    ['--token', 'key-three', '--api-key=key-four'],
  )
  expect(printed).toEqual(['refunded', true])
  const [start, find] = [['run started', 'state state', 'llm demo', 'run entered'], 'tool find_order']
  expect(steps(agent.lines('good'))).toEqual([...start, find, 'state state', 'run left', 'run ended'])
  const bad = agent.lines('bad')
  expect(steps(bad)).toEqual([
    ...start,
    find,
    find,
    find,
    `loop ${find}`,
    find,
    'state state',
    'error exception',
    'run left',
    'run ended',
  ])
  expect([bad[2].data.usage, bad[7].data.evidence, bad[9].data.diff]).toEqual([
    { input: 30, output: 12, total: 42 },
    [5, 6, 7],
    { step: 1 },
  ])
  expect(JSON.stringify(bad)).not.toMatch(/key-(one|two|three|four)/)

  const [logs, show, diff, { viewerUrl }] = await Promise.all([
    tapline.run('logs', '--session', 'bad'),
    tapline.run('show', 3, '--session', 'bad'),
    tapline.run('diff', 'good', 'bad'),
    tapline.json('view', 'bad', '--no-open'),
  ])
  expect(logs.stdout).toContain('demo "Let me look." → find_order({id:"A-1001"}) 42 tokens')
  expect(logs.stdout).toContain('tool find_order repeated 3 times (#5, #6, #7)')
  expect(show.stdout).toContain(
    '  user:\n    Refund order A-1001\n  reasoning:\n    I need the order first.\n',
  )
  expect(diff.stdout).toMatch(
    /no such order: 0× → 1× \(new\)[\s\S]*find_order: 1× → 4×[\s\S]*diverge after 2 matching steps:\n.*found:true.*\n.*found:false/,
  )
  expect(diff.stdout.split('They diverge')[0]).toContain('apiKey:"[masked 7]"')

  await page.goto(viewerUrl)
  await expect(page.locator('.title')).toContainText(/Error.*42 tokens \(30 in, 12 out\)/)
  await page.getByRole('button', { name: 'First loop' }).click()
  await page.getByRole('button', { name: '#5', exact: true }).click()
  await expect(page.locator('.detail')).toContainText(/Arguments.*A-1001.*Result.*"found": false/s)
  await page.locator('.row[data-kind=llm]').click()
  await expect(page.locator('.message > span')).toHaveText(['system', 'user', 'reasoning', 'assistant'])
  await checkBothThemes(page, 'agent')
  await page.getByRole('button', { name: 'Compare runs' }).click()
  await expect(page.getByRole('row', { name: 'no such order' })).toContainText(/never.*1×/)
})

test('each guardrail stops the run, even one that hangs or swallows the error', async ({
  agent,
  tapline,
}) => {
  tapline.write('tapline.config.json', '\uFEFF{"agent": {"maxToolCalls": 30, "maxLlmCalls": 1}}\r\n')
  const printed = await agent.run(
    `const forever = (step) => () => { for (let n = 0; n < 99; n++) step(n) }
    const tools = forever((n) => recordToolCall({ name: 'page', args: n }))
    const llms = forever((n) => recordLlmCall({ model: 'm', prompt: n, usage: { input_tokens: 40, output_tokens: 10 } }))
    const same = forever(() => recordToolCall({ name: 'same', args: 1 }))
    const cases = {
      config: [tools], environment: [llms], option: [llms, { maxLlmCalls: 3 }], tokens: [llms, { maxTokens: 60 }],
      events: [forever((n) => recordState(n)), { maxEvents: 4 }],
      loop: [same, { stopOnLoop: true }], later: [same, { stopOnLoop: 5 }],
      swallowed: [() => { try { same() } catch {} return 'fine' }, { stopOnLoop: true }],
      nested: [() => trace('inner', tools, { maxToolCalls: 2 })],
      hang: [() => new Promise(() => {}), { maxDurationS: 0.05 }],
      mistyped: [tools, { maxToolcalls: 1 }], wrong: [tools, { maxTokens: '5' }],
    }
    const outcomes = {}
    for (const [name, [fn, options]] of Object.entries(cases)) {
      let signal
      const error = await trace(name, (run) => { signal = run.signal; return fn() }, options).catch((error) => error)
      outcomes[name] = error instanceof GuardrailError
        ? [error.guardrail, error.threshold, name === 'hang' ? error.actual >= 0.05 : error.actual, signal.reason === error]
        : error.message
    }
    console.log(JSON.stringify(outcomes))`,
    { TAPLINE_MAX_LLM_CALLS: '2' },
  )
  expect(printed).toEqual({
    config: ['maxToolCalls', 30, 31, true],
    environment: ['maxLlmCalls', 2, 3, true],
    option: ['maxLlmCalls', 3, 4, true],
    tokens: ['maxTokens', 60, 100, true],
    events: ['maxEvents', 4, 5, true],
    loop: ['stopOnLoop', 3, 3, true],
    later: ['stopOnLoop', 5, 5, true],
    swallowed: ['stopOnLoop', 3, 3, true],
    nested: ['maxToolCalls', 2, 3, false],
    hang: ['maxDurationS', 0.05, true, true],
    mistyped: expect.stringContaining('does not know the option maxToolcalls'),
    wrong: expect.stringContaining('maxTokens: use a whole number'),
  })
  expect(agent.lines('hang').slice(1)).toMatchObject([
    { name: 'guardrail', data: { guardrail: 'maxDurationS' } },
    { name: 'ended', data: { status: 'error' } },
  ])
})

test('a killed run is interrupted, and a failure to record is told once and breaks nothing', async ({
  agent,
  tapline,
}) => {
  const statuses = async () =>
    (await tapline.json('sessions', 'list')).sessions.map(({ status, events }) => `${status} ${events}`)
  const { child, done } = agent.start(
    `await trace('killed', () => { recordState(1); return new Promise(() => setInterval(() => {}, 1000)) })`,
  )
  await expect.poll(statuses).toEqual(['live 2'])
  expect((await tapline.json('sessions', 'delete', 'killed')).error.code).toBe('recording_live')
  child.kill('SIGKILL')
  await done
  await agent.run('recordState(1)', { TAPLINE_IMPLICIT_RUN: '1' })
  expect(await statuses()).toEqual(['ok 3', 'interrupted 2'])

  tapline.write('a-file', '')
  const { stdout, stderr, code } = await agent.start(
    `const looped = { get hostile() { throw new Error('read') }, big: 1n }
    looped.self = looped
    console.log(await trace('one', () => { recordToolCall({ name: 't', args: looped }); recordLlmCall(null); return 'done' }))
    await trace('two', () => recordState(1), { maxEvents: 0 }).catch((error) => console.log(error.guardrail))`,
    { TAPLINE_HOME: join(tapline.root, 'a-file', 'home') },
  ).done
  expect([code, stdout, stderr.match(/TaplineWarning.*TAPLINE_HOME/g)?.length]).toEqual([
    0,
    'done\nmaxEvents\n',
    1,
  ])
})

test('the types of each entry stand alone', ({ tapline }) => {
  for (const path of ['package.json', 'dist/entries', 'dist/types'])
    cpSync(here(`../../${path}`), join(tapline.root, 'node_modules/tapline', path), { recursive: true })
  tapline.write(
    'use.mts',
    `import { recordToolCall, trace } from 'tapline/agent'
    export { taplineCallbacks } from 'tapline/agent/langchain'
    export { taplineProcessor } from 'tapline/agent/openai-agents'
    export const stopped: Promise<boolean> = trace('t', async ({ signal }) => signal.aborted)
    // @ts-expect-error a tool has a name
    recordToolCall({})`,
  )
  const { bin } = JSON.parse(readFileSync(here('../../node_modules/typescript/package.json'), 'utf8'))
  const args = [
    here(`../../node_modules/typescript/${bin.tsc}`),
    ...'--strict --noEmit --module nodenext use.mts'.split(' '),
  ]
  expect(spawnSync(process.execPath, args, { cwd: tapline.root, encoding: 'utf8' })).toMatchObject({
    stdout: '',
    status: 0,
  })
})
