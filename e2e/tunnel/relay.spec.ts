import { once } from 'node:events'
import { readdirSync, readFileSync } from 'node:fs'
import { connect } from 'node:net'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { WebSocket } from 'ws'
import { assetName } from '../../relay/tunnel/release.ts'
import { isRunning } from '../cloudflare/processes.ts'
import { serveRelease } from '../cloudflare/releases.ts'
import { expect, html, test, waitForState } from '../rig/index.ts'

const stopped = (pid) => expect.poll(() => isRunning(pid), { intervals: [50] }).toBe(false)
const secretsOf = ({ pairUrl, reportUrl, feedUrl }) =>
  `${pairUrl} ${reportUrl} ${feedUrl}`.match(/(?<=[/=#])[\w-]{22}(?=$|[ &/])/g)

test('a new address is announced everywhere, and the checkpoint carries over', async ({
  tapline,
  cloudflare,
  site,
  phone,
}) => {
  const app = await site({ '/': html() })
  const [before, { page }] = await Promise.all([tapline.json('start', app.port, '--no-open'), phone()])
  await page.goto(before.pairUrl)
  await waitForState(page)
  await tapline.json('checkpoint', '--phase', 'pre-fix', '--title', 'Sent twice', '--step', 'Tap Pay')
  const heard = []
  const feed = new WebSocket(before.feedUrl).on('message', (line) => heard.push(JSON.parse(line)))
  await once(feed, 'open')
  const waiting = tapline.spawn('await', 'a1', '--json')

  process.kill(cloudflare.pids()[0], 'SIGKILL')
  const { code, stdout } = await waiting.done
  const after = await tapline.json('status')
  expect(after.tunnel.state).toBe('ready')
  expect(after.tunnel.origin).not.toBe(before.tunnel.origin)
  expect([code, JSON.parse(stdout)]).toMatchObject([3, { state: 'pending', pairUrl: after.pairUrl }])
  expect(heard.findLast(({ kind }) => kind === 'tunnel').data).toMatchObject({ origin: after.tunnel.origin })
  feed.close()

  await page.goto(after.pairUrl)
  await page.locator('[data-result=reproduced]').tap()
  expect(await tapline.json('await', 'a1')).toMatchObject({
    result: 'reproduced',
    evidence: { complete: false, reasons: expect.arrayContaining(['address_changed']) },
  })
})

test('no cloudflared outlives the relay, and its log holds no secret', async ({ tapline, cloudflare }) => {
  const first = await tapline.json('start', '--no-open')
  expect(secretsOf(first)).toHaveLength(3)
  const [cookie] = (await cloudflare.request(first.pairUrl)).headers['set-cookie'][0].split(';')
  cloudflare.failRequest(new URL(first.pairUrl).pathname)
  const log = readdirSync(tapline.home, { recursive: true }).find((name) => name.endsWith('cloudflared.log'))
  const saved = () => readFileSync(join(tapline.home, log), 'utf8')
  await expect.poll(saved).toContain('dest=')
  for (const secret of secretsOf(first)) expect(saved()).not.toContain(secret)

  // Its metrics port serves its config to anyone, so the proxy never goes there.
  const [, metrics] = /metrics server on 127\.0\.0\.1:(\d+)/.exec(saved())
  await tapline.json('start', metrics, '--no-open')
  expect((await cloudflare.request(`${first.tunnel.origin}/ready`, { headers: { cookie } })).status).toBe(403)

  process.kill(first.pid, 'SIGKILL')
  await stopped(cloudflare.pids()[0])
  expect((await tapline.json('start', '--no-open')).tunnel.state).toBe('ready')
  expect(cloudflare.pids().map(isRunning)).toEqual([false, true])
  await tapline.run('stop')
  expect(cloudflare.pids().map(isRunning)).toEqual([false, false])
})

test('an idle relay stops by itself, with its cloudflared', async ({ tapline, cloudflare }) => {
  tapline.env.TAPLINE_IDLE_SECONDS = '2'
  const { pid, tunnel } = await tapline.json('start', '--no-open')
  expect(tunnel.state).toBe('ready')
  await stopped(pid)
  await stopped(cloudflare.pids()[0])
})

test('without cloudflared, start exits 5 and downloads it only when asked', async ({
  tapline,
  cloudflare,
}) => {
  const standIn = new URL('../cloudflare/bin/cloudflared', import.meta.url).pathname
  const file = Buffer.from(`#!/bin/sh\nexec "${process.execPath}" "${standIn}" "$@"\n`)
  const github = await serveRelease({ name: assetName(process.platform, process.arch), file })
  Object.assign(tapline.env, github.env, { PATH: '' })

  const missing = await tapline.run('start', '--no-open', '--json')
  expect([missing.code, JSON.parse(missing.stdout)]).toMatchObject([
    5,
    {
      tunnel: { state: 'failed' },
      error: { code: 'cloudflared_missing', hint: expect.stringContaining('--install-cloudflared') },
    },
  ])
  expect(github.requests).toEqual([])

  const installed = await tapline.run('start', '--no-open', '--install-cloudflared', '--json')
  github.close()
  expect(installed.stderr).toContain('cloudflared 2026.8.2')
  expect([installed.code, JSON.parse(installed.stdout).tunnel.state]).toEqual([0, 'ready'])
  expect(cloudflare.pids()).toHaveLength(1)
})

test('strangers cannot starve a paired phone, and status says that they were refused', async ({
  paired,
  tapline,
}) => {
  const { page, app, status } = await paired({ '/': html('<h1>Shop</h1>') })
  const open = (request) => {
    const socket = connect(new URL(status.pairUrl).port, '127.0.0.1').on('error', () => {})
    socket.write(request)
    return socket.resume()
  }
  const idlers = []
  while (idlers.length < 560) await once(idlers[idlers.push(open('GET / HTTP/1.1\r\n')) - 1], 'connect')
  await expect.poll(() => idlers[0].closed).toBe(true)
  await page.reload()
  await waitForState(page)
  for (const socket of idlers) socket.destroy()

  const upload = open('POST /upload HTTP/1.1\r\nHost: a\r\nContent-Length: 999999999\r\n\r\n')
  expect(await text(upload)).toMatch(/^HTTP\/1.1 401/)
  expect(app.requests.map(({ url }) => url)).not.toContain('/upload')
  expect((await tapline.run('status')).stdout).toContain('Refused /upload: that browser is not paired')
})

test('doctor checks each hop, and says what to do about a broken one', async ({
  tapline,
  cloudflare,
  site,
}) => {
  const app = await site({ '/': html() })
  const findings = async (...args) =>
    Object.fromEntries((await tapline.json('doctor', ...args)).checks.map((check) => [check.name, check]))
  expect(await findings(app.port)).toMatchObject({
    listening: { state: 'ok' },
    'dev server': { state: 'ok' },
    relay: { state: 'skip' },
    'tunnel service': { state: 'ok' },
    'tunnel edge': { state: 'ok' },
  })

  await tapline.json('start', app.port, '--no-open')
  const healthy = await tapline.run('doctor')
  expect([healthy.code, healthy.stdout]).toEqual([0, expect.stringMatching(/ok +public address/)])

  app.close()
  cloudflare.silenceTunnel()
  expect(await findings()).toMatchObject({
    'dev server': { state: 'fail', hint: expect.stringContaining('tapline start') },
    relay: { state: 'ok' },
    'public address': { state: 'fail', message: expect.stringContaining('530') },
  })
  expect((await tapline.run('doctor')).code).toBe(1)
})
