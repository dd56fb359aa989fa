import { expect } from '../rig/index.ts'
import { steps, test } from './agent.ts'

/** Prints how many calls the library really made in a run that loops, once the library itself has returned. */
const script = (fixture, ids, more = '') => `import { lookUp } from './${fixture}'
  const count = () => ({ llm: 0, tool: 0 })
  const made = count()
  let library
  const stuck = ({ signal }) => (library = lookUp(Array(20).fill('A'), made, signal))
  const [error] = await Promise.all([
    trace('stuck', stuck, { stopOnLoop: true }).catch((error) => error),
    trace('fine', ({ signal }) => lookUp(${JSON.stringify(ids)}, count(), signal)),
    ${more}
  ])
  await library.catch(() => {})
  console.log(JSON.stringify({ guardrail: error.guardrail, ...made }))`

function checkRun(lines) {
  const [models, tools] = ['llm', 'tool'].map((kind) =>
    lines.filter((line) => line.kind === kind).map((line) => line.data),
  )
  expect(models[0]).toMatchObject({
    prompt: [{ role: 'user', content: 'Refund me' }],
    toolCalls: [{ name: 'find_order', args: { id: 'A' } }],
    usage: { input: 7, output: 3, total: 10 },
  })
  expect(models.at(-1).response).toBe('Refunded.')
  expect(tools[0]).toEqual({ args: { id: 'A' }, result: 'order A' })
  expect(JSON.stringify(tools[1].error)).toContain('the database is down')
  expect(lines.at(-1).data).toMatchObject({ status: 'ok', tokens: models.length * 10 })
}

test('LangGraph is recorded, and a guardrail stops it even without the signal', async ({ agent }) => {
  agent.install('langgraph.mjs')
  expect(await agent.run(script('langgraph.mjs', ['A', 'broken']))).toEqual({
    guardrail: 'stopOnLoop',
    llm: 3,
    tool: 3,
  })
  const turn = ['llm Scripted', 'state agent', 'tool find_order', 'state tools']
  expect(steps(agent.lines('fine'))).toEqual([
    'run started',
    ...turn,
    ...turn,
    ...turn.slice(0, 2),
    'run ended',
  ])
  checkRun(agent.lines('fine'))
})

test('the OpenAI Agents SDK is recorded over both of its APIs, and a guardrail stops it', async ({
  agent,
}) => {
  agent.install('openai.mjs')
  const ids = ['A', 'broken', 'handoff']
  const chat = `trace('chat', ({ signal }) => lookUp(${JSON.stringify(ids)}, count(), signal, true))`
  expect(await agent.run(script('openai.mjs', ids, chat))).toEqual({
    guardrail: 'stopOnLoop',
    llm: 3,
    tool: 3,
  })
  for (const lines of [agent.lines('fine'), agent.lines('chat')]) {
    const turns = ['find_order', 'find_order', 'handoff'].flatMap((name) => ['llm scripted', `tool ${name}`])
    expect(steps(lines)).toEqual(['run started', ...turns, 'llm scripted', 'run ended'])
    checkRun(lines)
  }
})
