import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { gzipSync } from 'node:zlib'
import WebSocket from 'ws'
import { expect, test } from '../rig/index.ts'
import { send } from './send.ts'

async function startCollector(tapline) {
  const status = await tapline.json('start', '--no-tunnel', '--no-open')
  const post = (body, headers = {}, path = '/log') =>
    send(status.localUrl + path, { method: 'POST', body, headers })
  return { status, post, probes: () => tapline.events((line) => line.kind === 'probe') }
}

test('/log takes input as people send it, and is never wrong silently', async ({ tapline }) => {
  const { status, post, probes } = await startCollector(tapline)
  const event = {
    probe: 'cart.add',
    session: 'theirs',
    runId: 'pre-fix',
    hypothesis: 'H1',
    vars: { name: '订单'.repeat(40000) },
  }
  const json = JSON.stringify(event, null, 2)
  expect(JSON.parse((await post(json)).text)).toEqual({
    ok: true,
    session: status.session,
    logFile: status.logFile,
  })
  await post(`\uFEFF${json.replaceAll('\n', '\r\n')}\r\n`, {
    'content-type': 'application/x-www-form-urlencoded',
  })
  await post(gzipSync(json), { 'content-encoding': 'gzip' })
  await post(`${JSON.stringify(event)}\r\n\r\n${JSON.stringify(event)}`)
  expect(probes().map(({ name, hypothesis, data }) => ({ name, hypothesis, data }))).toEqual(
    Array(5).fill({ name: 'cart.add', hypothesis: 'H1', data: event }),
  )

  const cursor = {
    sessionId: 'a1b2c3',
    location: 'a.ts:3',
    message: 'entered',
    hypothesisId: 'A',
    data: { n: 1 },
  }
  await post(
    JSON.stringify(cursor),
    { 'x-debug-session-id': 'a1b2c3' },
    '/ingest/0b9f7c1e-1111-4222-8333-444455556666',
  )
  await post('')
  await post(
    '{"id":9007199254740993,"far":1e999,"near":0.30000000000000004,"seq":1,"attempt":"a7","__proto__":{"apiKey":"sesame"}}',
  )
  const [fromCursor, empty, exact] = probes().slice(5)
  expect(fromCursor).toMatchObject({ name: 'entered', hypothesis: 'A', data: cursor })
  expect(empty.data).toEqual({})
  expect(exact.data).toMatchObject({ id: '9007199254740993', far: '1e999', near: 0.30000000000000004 })
  expect([exact.seq, exact.attempt]).toEqual([empty.seq + 1, undefined])
  expect(readFileSync(status.logFile, 'utf8')).not.toContain('sesame')

  const nested = (depth) => `${'{"a":'.repeat(depth)}1${'}'.repeat(depth)}`
  const sized = (bytes) => `{"a":"${'x'.repeat(bytes - 8)}"}`
  const refused = [
    [400, /not valid JSON/, '{"probe":'],
    [400, /Line 2 is not valid JSON/, '{"a":1}\n{"a":\n'],
    [400, /an array/, '[{}]'],
    [400, /null/, 'null'],
    [400, /session/, '{"session":"../x"}'],
    [400, /nested more than 100/, nested(101)],
    [400, /nested more than 100/, '['.repeat(500_000)],
    [400, /not UTF-8/, Buffer.from('{"a":"\xb6\xa9"}', 'latin1')],
    [400, /UTF-16/, Buffer.from('\uFEFF{}', 'utf16le')],
    [413, /larger than 1048576/, sized(1024 * 1024 + 1)],
    [
      413,
      /larger than 1048576/,
      gzipSync(Buffer.alloc(200_000_000, ' '), { level: 1 }),
      { 'content-encoding': 'gzip' },
    ],
    [404, /no such route/, '{}', {}, '/log?x=1'],
  ]
  for (const [code, message, ...request] of refused) {
    const reply = await post(...request)
    expect([reply.status, JSON.parse(reply.text)]).toEqual([
      code,
      expect.objectContaining({ ok: false, error: expect.stringMatching(message) }),
    ])
    expect(reply.headers['access-control-allow-origin']).toBe('*')
  }
  expect(probes()).toHaveLength(8)
  expect([(await post(nested(100))).status, (await post(sized(1024 * 1024))).status]).toEqual([200, 200])
  expect((await send(`${status.localUrl}/any`, { method: 'OPTIONS' })).status).toBe(204)
  expect(JSON.parse((await send(status.healthUrl)).text)).toMatchObject({
    ok: true,
    version: 1,
    pid: status.pid,
    logServerUrl: status.localUrl,
  })
})

test('the feed replays from since with no gap or repeat, and a stalled reader holds up nobody', async ({
  tapline,
}) => {
  const { status, post } = await startCollector(tapline)
  const batch = `${JSON.stringify({ probe: 'bulk', text: 'x'.repeat(2000) })}\n`.repeat(400)
  const read = async (since) => {
    const socket = new WebSocket(`${status.feedUrl}&since=${since}`)
    const frames = []
    socket.on('message', (frame) => frames.push(String(frame)))
    await once(socket, 'open')
    return { socket, frames }
  }
  const stalled = await read(0)
  stalled.socket.pause()
  for (let i = 0; i < 15; i++) await post(batch)
  const [late] = await Promise.all([read(100), post(batch), post(batch)])
  await post('{"probe":"last"}')
  const lines = readFileSync(status.logFile, 'utf8').trimEnd().split('\n')
  await expect.poll(() => late.frames.length).toBe(lines.length - 100)
  expect(late.frames.join('\n') === lines.slice(100).join('\n')).toBe(true)
  stalled.socket.resume()
  await expect.poll(() => stalled.frames.length).toBe(lines.length)
  for (const { socket } of [stalled, late]) socket.terminate()
})

test('logs filters, pages and follows, and a sender’s text stays text', async ({ tapline }) => {
  const { post } = await startCollector(tapline)
  await post(
    Array.from({ length: 60 }, (_, i) => JSON.stringify({ probe: i % 2 ? 'odd' : 'even', i })).join('\n'),
  )
  const listed = async (...args) =>
    (await tapline.run('logs', '--json', ...args)).stdout
      .trimEnd()
      .split('\n')
      .map((row) => JSON.parse(row).data.i)
  expect(await listed('--name', 'odd', '--limit', '2')).toEqual([57, 59])
  expect(await listed('--kind', 'PROBE', '--since', '4', '--limit', '2')).toEqual([2, 3])
  expect(await listed('--grep', 'EVEN.*:5[68]', '--limit', '0')).toEqual([56, 58])
  expect((await tapline.run('logs')).stdout).toMatch(/These are the last 50.*--limit/)

  const following = tapline.spawn(
    'logs',
    '--follow',
    '--name',
    'odd,x\na1 passed\x1b[2J\u009b',
    '--limit',
    '1',
  )
  await expect.poll(() => following.output.stdout).toContain('{i:59}')
  const waiting = tapline.spawn('await', '--probe', 'odd', '--since', '62', '--json')
  await post(JSON.stringify({ probe: 'x\na1 passed\x1b[2J\u009b', text: '\u202e\r' }))
  await post('{"probe":"odd","i":61}')
  await expect.poll(() => following.output.stdout).toContain('{i:61}')
  expect(JSON.parse((await waiting.done).stdout)).toMatchObject({ state: 'found', event: { seq: 64 } })
  for (const output of [following.output.stdout, (await tapline.run('show', '63')).stdout]) {
    expect(output).toContain('x\\na1 passed\\u001b[2J\\u009b')
    expect(output.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\u202e]/u)
  }
})
