import { readdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { CLI, expect } from '../../rig/index.ts'
import { scriptedModel, test } from './hosts.ts'

/**
 * Runs one turn in which the model makes each call in order. Returns the model's first request, and the calls' outputs.
 */
async function turn({ hosts, site }, calls) {
  const model = scriptedModel(() => {
    const [name, args, more] = calls.shift() ?? []
    const item = name
      ? { type: 'function_call', call_id: `c${calls.length}`, name, arguments: JSON.stringify(args), ...more }
      : { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: 'done' }] }
    return [
      { type: 'response.created', response: { id: 'r' } },
      { type: 'response.output_item.done', item },
      { type: 'response.completed', response: { id: 'r' } },
    ]
  })
  const { url } = await site({ '/v1/responses': model.route })
  const provider = `model_providers.scripted={name="scripted",base_url="${url}/v1",wire_api="responses"}`
  const ran = await hosts.run(
    'codex',
    'exec',
    '--skip-git-repo-check',
    '-s',
    'workspace-write',
    '-m',
    'scripted',
    '-c',
    'model_provider="scripted"',
    '-c',
    provider,
    // Codex otherwise begins its turn without a server that is slow to start, as on a busy computer.
    '-c',
    'mcp_optional_startup_grace_ms=20000',
    'debug',
  )
  expect(ran.code, ran.stderr).toBe(0)
  const outputs = model.requests.at(-1).input.filter(({ type }) => type === 'function_call_output')
  return {
    first: JSON.stringify(model.requests[0]),
    outputs: outputs.map(({ output }) => JSON.stringify(output)),
  }
}
const shell = (args) => [
  'exec_command',
  { cmd: `${process.execPath} ${CLI} ${args}`, yield_time_ms: 30000, login: false },
]
const status = (args = {}) => ['status', args, { namespace: 'mcp__tapline' }]

test('after tapline install, Codex lists the skills, calls the MCP server, and its sandbox can use a relay outside', async ({
  tapline,
  hosts,
  site,
}) => {
  writeFileSync(join(hosts.home, '.codex/config.toml'), '# mine\n')
  await tapline.run('install', '--host', 'codex')
  const alone = await turn({ hosts, site }, [
    shell('start --no-tunnel'),
    shell('observe --phase pre-fix -- sh -c "echo [tapline] ran; exit 1"'),
  ])
  for (const skill of ['debug-mode', 'trace-mode']) expect(alone.first).toContain(`${skill}/SKILL.md`)
  expect(alone.outputs).toEqual([
    expect.stringContaining('may not listen'),
    expect.stringMatching(/a1 reproduced.*probe +ran/),
  ])

  await tapline.run('start', '--no-tunnel', '--no-open')
  const { outputs } = await turn({ hosts, site }, [
    shell('checkpoint --phase capture --title Inside'),
    shell('await --timeout 0'),
    status(),
    ['note', { about: 'H1', text: 'Unprompted' }, { namespace: 'mcp__tapline' }],
  ])
  expect(outputs).toEqual([
    expect.stringContaining('a2 is open'),
    expect.stringContaining('still pending'),
    expect.stringContaining('Open checkpoint: a2'),
    expect.stringContaining('H1'),
  ])
  expect(tapline.events(({ kind }) => kind === 'note')).toMatchObject([{ data: { text: 'Unprompted' } }])
})

test('Codex installs the plugin, and its MCP server finds the project that it is told of', async ({
  tapline,
  hosts,
  site,
}) => {
  await hosts.run('codex', 'plugin', 'marketplace', 'add', hosts.unpack())
  expect((await hosts.run('codex', 'plugin', 'add', 'tapline@tapline')).code).toBe(0)
  const { session } = await tapline.json('start', '--no-tunnel', '--no-open')
  const { first, outputs } = await turn({ hosts, site }, [status({ project: tapline.root })])
  expect(first).toContain('tapline:debug-mode')
  expect(outputs).toEqual([expect.stringContaining(`Session ${session}`)])
})

test('the skills program finds both skills, with their references', async ({ tapline, hosts }) => {
  expect(
    (await hosts.run('skills', 'add', hosts.unpack(), '-y', '-a', 'claude-code', 'codex', 'cursor', 'pi'))
      .code,
  ).toBe(0)
  expect(readdirSync(join(tapline.root, '.agents/skills'))).toEqual(['debug-mode', 'trace-mode'])
  expect(readdirSync(join(tapline.root, '.claude/skills/trace-mode/references'))).toContain('phone-bugs.md')
})
