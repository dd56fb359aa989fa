import { once } from 'node:events'
import { createServer } from 'node:net'
import { isRunning } from '../cloudflare/processes.ts'
import { send } from '../loop/send.ts'
import { expect, test } from '../rig/index.ts'

const SERVE = ['start', '--conversations', '--port', '0', '--no-open']
const START = '{"conversationId": "a", "type": "run_start", "password": "hunter2"}'
const END = '{"conversationId":"a","type":"run_end"}'
const post = (localUrl, body, headers = {}) => send(`${localUrl}/log`, { method: 'POST', body, headers })

test('start and status speak of conversations, and a batch with probes in it makes one', async ({
  tapline,
}) => {
  const started = (await tapline.run(...SERVE)).stdout
  const { localUrl, logFile, tellUser } = await tapline.json('status')
  expect(started).toContain(`none so far. Post their events to ${localUrl}/log`)
  expect(started).toContain(`${localUrl}/runs`)

  const refusals = [
    [400, `${START}\n{"probe":"early"}\n{"torn`],
    [400, `${START}\n{"probe":"early","session":"../up"}`],
    [413, `${START}\n{"probe":"${'x'.repeat(2_000_000)}"}`],
    [403, `${START}\n{"probe":"early"}`, { origin: 'http://localhost:5173' }],
  ]
  for (const [status, ...request] of refusals) expect((await post(localUrl, ...request)).status).toBe(status)
  const mixed = await post(localUrl, `\uFEFF${START}\r\n{"probe":"beside","password":"hunter2"}\r\n`)
  expect(JSON.parse(mixed.text)).toMatchObject({ ok: true, logFile })
  expect((await post(localUrl, `\uFEFF[${END}, ${END}]`)).text).toBe('{"ok":true}')
  expect((await send(`${localUrl}/conversations/a`)).text).toBe(
    `{"id":"a","events":[${START},${END},${END}]}`,
  )
  const probes = (await tapline.run('logs', '--kind', 'probe')).stdout
  expect(probes).toContain('beside')
  expect(probes).not.toMatch(/early|hunter2|run_start/)

  const status = (await tapline.run('status')).stdout
  expect(status).toContain('1 so far')
  expect(status).toContain('Next: tapline view')
  expect(started + status + tellUser).not.toMatch(/phone|tunnel|\/pair\/|QR image|dev server|checkpoint/)
})

test('restart keeps the flag and the port, after a failed launch and after a stop too @long', async ({
  tapline,
}) => {
  const { localUrl, session } = await tapline.json(...SERVE)
  const { port } = new URL(localUrl)
  const same = { session, localUrl, tunnel: { state: 'off' }, conversations: { only: true } }
  for (const command of ['restart', 'start'])
    expect(await tapline.json(command, '--no-open')).toMatchObject(same)
  await tapline.run('stop')
  expect((await tapline.json('status')).error.hint).toContain(
    `tapline start --conversations --port ${port} --session ${session}`,
  )
  expect(await tapline.json('restart', '--no-open')).toMatchObject(same)

  const busy = createServer().listen(0, '127.0.0.1')
  await once(busy, 'listening')
  const { error } = await tapline.json('restart', '--port', busy.address().port)
  busy.close()
  expect(error).toMatchObject({ code: 'port_busy', hint: expect.stringContaining('--port 0') })
  // The server does not move to another port, where its client would not find it.
  await once(busy.listen(port, '127.0.0.1'), 'listening')
  const refused = await tapline.json('start', '--no-open')
  busy.close()
  expect(refused.error.message).toBe(`Port ${port} is in use.`)
  expect(await tapline.json('start', '--no-open')).toMatchObject(same)
})

test('from another folder, the relay that runs is named and left alone', async ({ tapline }) => {
  const { localUrl, session, pid } = await tapline.json(...SERVE)
  const elsewhere = tapline.anotherProject().run
  const remedy = `\`tapline stop --session ${session}\` stops it`
  const stop = await elsewhere('stop')
  expect([stop.code, stop.stdout]).toEqual([0, expect.stringContaining(remedy)])
  expect(JSON.parse((await elsewhere('stop', '--json')).stdout)).toEqual({
    stopped: false,
    elsewhere: [{ session, localUrl, conversations: true, root: expect.any(String) }],
  })
  const clash = ['start', '--conversations', '--port', new URL(localUrl).port]
  // The last two come after the clash has given that folder a session of its own.
  for (const args of [['status'], ['restart'], clash, ['status'], ['restart']]) {
    const { code, stderr } = await elsewhere(...args)
    expect([code, stderr], args[0]).toEqual([1, expect.stringContaining(remedy)])
  }
  expect(isRunning(pid)).toBe(true)
  expect((await elsewhere('stop', '--session', session)).stdout).toContain('Stopped.')
  expect((await elsewhere('stop')).stdout).toBe('The relay was not running.\n')
})

test('when idle, conversations are still served, and only a public address ends @long @posix', async ({
  tapline,
  cloudflare,
}) => {
  tapline.env.TAPLINE_IDLE_SECONDS = '2'
  const other = tapline.anotherProject()
  other.env.TAPLINE_IDLE_SECONDS = '2'
  const alone = await other.json(...SERVE)
  const before = await tapline.json(...SERVE, '--tunnel')
  expect(before).toMatchObject({ tunnel: { state: 'ready' }, conversations: { only: false } })
  const [cloudflared] = cloudflare.pids()
  // The client goes on posting, which must not keep the address open.
  await expect
    .poll(async () => [(await post(before.localUrl, START)).status, isRunning(cloudflared)], {
      timeout: 15_000,
    })
    .toEqual([200, false])
  expect((await post(alone.localUrl, END)).status).toBe(200)
  const { code, stdout } = await tapline.run('status', '--json')
  expect([code, JSON.parse(stdout).error.code, JSON.parse(stdout).pairUrl]).toEqual([
    5,
    'address_idle',
    undefined,
  ])

  const after = await tapline.json('restart', '--no-open')
  expect(after).toMatchObject({
    localUrl: before.localUrl,
    tunnel: { state: 'ready' },
    conversations: { count: 1 },
  })
  for (const link of ['pairUrl', 'reportUrl'])
    expect(new URL(after[link]).pathname).not.toBe(new URL(before[link]).pathname)
})
