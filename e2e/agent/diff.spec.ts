import { expect } from '../rig/index.ts'
import { checkBothThemes, DESKTOP, post } from '../viewer/helpers.ts'
import { test } from './agent.ts'

test.use(DESKTOP)

test('runs of the real libraries part only where they do something else', async ({ agent, tapline }) => {
  agent.install('diff-agents.mjs')
  await agent.run(`import { agentsSdk, langGraph } from './diff-agents.mjs'
    const first = { orders: ['A-1001', 'A-1002'], slow: 'A-1001', words: 'Let me look.', system: 'Be brief.', queue: 'refunds' }
    const same = { ...first, slow: 'A-1002', words: 'One moment, "please".' }
    const runs = { first, same, order: { ...same, orders: ['A-1003', 'A-1002'] }, queue: { ...same, queue: 'sales', system: 'Be kind.' } }
    for (const [name, script] of Object.entries(runs)) {
      await trace('graph-' + name, () => langGraph(script))
      await trace('sdk-' + name, () => agentsSdk(script))
    }`)
  for (const library of ['graph', 'sdk']) {
    const [same, order, queue] = await Promise.all(
      ['same', 'order', 'queue'].map((name) => tapline.run('diff', `${library}-first`, `${library}-${name}`)),
    )
    expect(same.stdout).toContain('No difference')
    expect(same.stdout).not.toContain('They diverge')
    expect(order.stdout).toMatch(
      /find_order: 2×; \{id:"A-1001"\}.* → \{id:"A-1003"\}[\s\S]*They diverge after 0/,
    )
    expect(queue.stdout).toContain('system prompt: "Be brief." → "Be kind."')
    if (library === 'graph')
      expect(queue.stdout).toMatch(/"refunds".* → .*"sales"[\s\S]*They diverge.*\n.*state file/)
    else expect(queue.stdout).not.toContain('They diverge')
  }
})

test('@long two conversations differ in their system prompts and their endings', async ({
  tapline,
  page,
}) => {
  const { localUrl } = await tapline.json('start', '--conversations', '--port', '0', '--no-open')
  const rules = 'Follow the rules of the shop. '.repeat(100)
  for (const [conversationId, rule, reason] of [
    ['asks', 'Ask before you refund.', 'final'],
    ['never', 'Never refund.', 'step_cap'],
  ]) {
    const messages = [
      { role: 'system', content: `${rules}${rule} ${rules}` },
      { role: 'user', content: 'Refund me' },
    ]
    for (const event of [
      { type: 'run_start', model: 'demo', userMessage: 'Refund me' },
      { type: 'model_request', messages },
      {
        type: 'model_response',
        text: rule,
        usage: {
          input_tokens: 10,
          output_tokens: 5,
          cache_read_input_tokens: 90_000,
          cache_creation_input_tokens: 5000,
        },
      },
      { type: 'run_end', steps: 1, reason },
    ])
      await post(localUrl, { conversationId, ...event })
  }
  const { stdout } = await tapline.run('diff', 'chat-asks', 'chat-never')
  expect(stdout).toMatch(/system prompt: ….*Ask before you refund.* → ….*Never refund/)
  expect(stdout).toContain('ending: final → step_cap')

  await page.goto((await tapline.json('view', 'chat-never', '--no-open')).viewerUrl)
  await expect(page.locator('.title')).toContainText('95,015 tokens (95,010 in with 90,000 cached, 5 out)')
  await page.getByRole('button', { name: 'Compare runs' }).click()
  await expect(page.getByRole('row', { name: 'system prompt' })).toContainText(/Ask before.*Never refund/)
  await expect(page.getByRole('row', { name: 'ending' })).toContainText(/final.*step_cap/)
  await checkBothThemes(page, 'conversations')
})
