import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { work } from '../loop/shop.ts'
import { CLI, expect, html } from '../rig/index.ts'
import { test } from './mcp-client.ts'

test('the official client runs the loop over MCP', async ({ tapline, site, phone, mcp }) => {
  const app = await site({ '/': html(`<button onclick="tapline.log('pay', 1)">Pay</button>`) })
  const { client, call } = await mcp({ args: [CLI, 'mcp', '--ask-project'] })
  const { tools } = await client.listTools()
  expect(tools.length).toBeLessThanOrEqual(14)
  expect(Buffer.byteLength(JSON.stringify(tools))).toBeLessThanOrEqual(9000)
  for (const { inputSchema } of tools)
    for (const property of Object.values(inputSchema.properties)) expect(property.type).toBeDefined()
  expect(await call('status')).toMatchObject({ isError: true, text: expect.stringContaining('"project"') })

  const started = await call('start', {
    project: tapline.root,
    target: app.port,
    tunnel: false,
    open: false,
  })
  expect(started).toMatchObject({ image: 'image/png', text: expect.stringContaining('Tell the user') })
  const { page } = await phone()
  await page.goto(/Pairing link: (\S+)/.exec(started.text)[1])
  expect((await call('await', { device: true })).text).toContain('A phone is connected')
  expect(await call('checkpoint', { phase: 'soon' })).toMatchObject({
    isError: true,
    text: expect.stringContaining('pre-fix'),
  })
  await call('checkpoint', { phase: 'pre-fix', title: 'Pay', step: ['Tap Pay'], expect: ['pay'] })

  const cancelled = new AbortController()
  await expect(
    call('await', { timeout: 600 }, { signal: cancelled.signal, onprogress: () => cancelled.abort() }),
  ).rejects.toThrow()
  expect((await call('await', { timeout: 0.1 })).text).toContain('a1 is still pending')
  const waiting = call('await', { id: 'a1' })
  await work(page, () => page.getByRole('button', { name: 'Pay', exact: true }).tap(), 'reproduced')
  expect((await waiting).text).toMatch(/^a1 reproduced .* 1 of 1 expected/)

  expect((await call('logs', { kind: ['probe'] })).text).toMatch(/^#\d+ \S+ probe +pay 1/)
  expect((await call('device', { action: 'screenshot' })).image).toBe('image/jpeg')
  tapline.write('pay.js', 'const cents = 1\nconsole.log(cents)\n')
  const logPoint = async (args) => (await call('device', { action: 'logpoint', ...args })).text
  expect(await logPoint({ place: 'pay.js:2', expression: 'cents' })).toContain(
    'pay.js:2 logs just before that line runs',
  )
  expect(await logPoint()).toMatch(/^pay.js:2 +pay.js:2 +cents/)
  expect(await logPoint({ remove: 'pay.js:2' })).toContain('Removed pay.js:2')
  await call('note', { about: 'root-cause', text: 'The handler' })
  expect((await call('verdict', { casefile: true })).text).toMatch(/REPRODUCED.*The handler/s)
  expect((await call('verdict', { casefile: true, out: 'case.md' })).isError).toBe(true)
  expect(existsSync(join(tapline.root, 'case.md'))).toBe(false)
  expect((await call('stop')).text).toContain('Stopped')
})
