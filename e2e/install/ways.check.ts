import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { Client } from '@modelcontextprotocol/client'
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio'
import { expect } from '../rig/index.ts'
import { SOURCES, test } from './computer.ts'
import { expectLoop } from './loop.ts'

async function expectMcp(server) {
  const client = new Client({ name: 'test', version: '1' })
  await client.connect(new StdioClientTransport(server), { timeout: 500_000 })
  try {
    expect((await client.listTools()).tools.map(({ name }) => name)).toContain('checkpoint')
  } finally {
    await client.close()
  }
}

/** Checks the debugging loop, the viewer, and the MCP server that `install` configures for a host. */
async function expectToWork(bin, { computer, site, phone, hasPlaywright = false }) {
  const tapline = async (...args) => JSON.parse(await computer.run([bin, ...args, '--json']))
  await expectLoop({ bin, tapline, computer, site, phone, hasPlaywright })

  await tapline('install', '--host', 'claude')
  expect(existsSync(join(computer.home, '.claude/skills/debug-mode/SKILL.md'))).toBe(true)
  const { mcpServers } = JSON.parse(readFileSync(join(computer.home, '.claude.json'), 'utf8'))
  expect(mcpServers.tapline.args[0]).toContain(computer.folder)
  await expectMcp({ ...mcpServers.tapline, env: computer.env, cwd: computer.project })
}

for (const [name, source] of Object.entries(SOURCES)) {
  test(`from ${name}, into a project`, async ({ computer, site, phone }) => {
    await computer.npm(['install', source])
    await expectToWork(computer.localBin, { computer, site, phone })
  })

  test(`from ${name}, with -g`, async ({ computer, site, phone }) => {
    await computer.npm(['install', '-g', '--prefix', computer.prefix, source])
    await expectToWork(computer.globalBin, { computer, site, phone })
  })
}

test('from a clone, as the README says', async ({ computer, site, phone }) => {
  const clone = await computer.clone()
  await computer.npm(['ci'], clone)
  await computer.npm(['install', '-g', '--prefix', computer.prefix, '.'], clone)
  // The command is a link into the clone, which has Playwright for its own tests.
  await expectToWork(computer.globalBin, { computer, site, phone, hasPlaywright: true })
})

test('a plugin host’s unbuilt copy builds itself and serves MCP', async ({ computer }) => {
  const args = [join(await computer.clone(), 'scripts/launch.js'), 'mcp']
  const env = { ...computer.npmEnv, TAPLINE_HOME: computer.env.TAPLINE_HOME }
  await expectMcp({ command: process.execPath, args, env, cwd: computer.project })
})
