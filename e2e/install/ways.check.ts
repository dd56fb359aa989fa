import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { Client } from '@modelcontextprotocol/client'
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio'
import { CHECKPOINT, work } from '../loop/shop.ts'
import { expect, html } from '../rig/index.ts'
import { SOURCES, test } from './computer.ts'

async function expectMcp(server) {
  const client = new Client({ name: 'test', version: '1' })
  await client.connect(new StdioClientTransport(server), { timeout: 500_000 })
  try {
    expect((await client.listTools()).tools.map(({ name }) => name)).toContain('checkpoint')
  } finally {
    await client.close()
  }
}

/** The main loop, the viewer, and the server that `install` gives to a host. */
async function expectToWork(bin, { computer, site, phone }) {
  const tapline = async (...args) => JSON.parse(await computer.run([bin, ...args, '--json']))
  const app = await site({ '/': html(`<button onclick="tapline.log('checkout.submit')">Pay</button>`) })
  const { pairUrl } = await tapline('start', app.port, '--no-tunnel', '--no-open')
  try {
    const { page } = await phone()
    await page.goto(pairUrl)
    await tapline('checkpoint', ...CHECKPOINT)
    await work(page, () => page.getByRole('button', { name: 'Pay', exact: true }).tap(), 'reproduced')
    expect(await tapline('await', 'a1')).toMatchObject({
      result: 'reproduced',
      via: 'device',
      evidence: { complete: true, missing: [] },
    })

    const { page: viewer } = await phone({ viewport: { width: 1280, height: 800 }, isMobile: false })
    await viewer.goto((await tapline('view', '--no-open')).viewerUrl)
    await expect(viewer.getByText('checkout.submit').first()).toBeVisible()
  } finally {
    await tapline('stop')
  }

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
  await expectToWork(computer.globalBin, { computer, site, phone })
})

test('a plugin host’s unbuilt copy builds itself and serves MCP', async ({ computer }) => {
  const args = [join(await computer.clone(), 'scripts/launch.js'), 'mcp']
  const env = { ...computer.npmEnv, TAPLINE_HOME: computer.env.TAPLINE_HOME }
  await expectMcp({ command: process.execPath, args, env, cwd: computer.project })
})
