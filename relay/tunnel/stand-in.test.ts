// Other tests rely on the stand-in having the real tunnel's limits and faults. These tests check that it does.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdirSync, writeFileSync } from 'node:fs'
import http from 'node:http'
import { join } from 'node:path'
import { describe, test } from 'vitest'
import { WebSocket, WebSocketServer } from 'ws'
import { createRig, eventually } from '../../e2e/cloudflare/tunnel-rig.ts'

/** Runs the stand-in with no precautions, in front of `handler`. */
async function expose(t, handler, { env, config, ...cloudOptions } = {}) {
  const { cloud, folder } = await createRig(t, cloudOptions)
  const server = http.createServer(handler)
  await once(server.listen(0, '127.0.0.1'), 'listening')
  t.onTestFinished(() => server.close().closeAllConnections())
  mkdirSync(join(folder, '.cloudflared'))
  if (config) writeFileSync(join(folder, '.cloudflared/config.yml'), config)
  const args = ['tunnel', '--url', `http://127.0.0.1:${server.address().port}`]
  const child = spawn('cloudflared', args, { env: { ...cloud.env, HOME: folder, ...env } })
  let output = ''
  child.stderr.on('data', (chunk) => {
    output += chunk
  })
  await eventually(() => t.expect(output).toContain('Registered tunnel connection'))
  return { cloud, server, origin: /https:\/\/quiet\S+/.exec(output)[0] }
}

describe.concurrent('the stand-in', () => {
  test("adds the edge's headers and leaves the path and cookies alone", async (t) => {
    const { cloud, origin } = await expose(t, ({ url, headers }, response) =>
      response.setHeader('set-cookie', ['a=1', 'b=2']).end(JSON.stringify({ url, ...headers })),
    )
    const answer = await cloud.request(`${origin}/a/../b//c%2Fd?q=%20`, {
      headers: { 'x-forwarded-for': '10.1.1.1' },
    })
    t.expect(answer.headers['set-cookie']).toEqual(['a=1', 'b=2'])
    t.expect(JSON.parse(answer.body)).toMatchObject({
      url: '/a/../b//c%2Fd?q=%20',
      host: new URL(origin).host,
      'cf-connecting-ip': '203.0.113.7',
      'x-forwarded-for': '10.1.1.1,203.0.113.7',
      'x-forwarded-proto': 'https',
    })
    t.expect((await cloud.request('https://unknown.trycloudflare.com/')).status).toBe(530)
  })

  test("replaces the body of an origin's 502 and 504, but not of its 503", async (t) => {
    const { cloud, origin } = await expose(t, ({ url }, response) =>
      response.writeHead(Number(url.slice(1))).end('mine'),
    )
    const answers = await Promise.all([502, 503, 504].map((status) => cloud.request(`${origin}/${status}`)))
    t.expect(answers.map(({ body }) => body)).toEqual(['error code: 502', 'mine', 'error code: 504'])
  })

  test('holds back a streamed GET, but not a streamed POST', async (t) => {
    const { cloud, origin } = await expose(t, (_, response) => response.write('data: 1\n\n'), {
      idleMs: 1500,
    })
    const [held, streamed] = await Promise.allSettled(
      ['GET', 'POST'].map((method) => cloud.request(origin, { method })),
    )
    t.expect(held.value).toMatchObject({ status: 524, body: 'error code: 524' })
    // Its headers had gone out, so all that the edge could do was cut it.
    t.expect(streamed.reason.message).toBe('aborted')
  })

  test.for([
    ['is idle', { idleMs: 1500 }, () => {}],
    ['loses the edge', {}, (cloud) => cloud.dropEdge()],
    ['loses cloudflared', {}, (cloud) => process.kill(cloud.pids()[0], 'SIGKILL')],
  ])('carries a WebSocket, and cuts it when it %s', async ([, options, act], t) => {
    const { cloud, server, origin } = await expose(t, undefined, options)
    new WebSocketServer({ server }).on('connection', (peer) =>
      peer.on('message', (data) => peer.send(`${data}!`)),
    )
    const socket = new WebSocket(`wss://127.0.0.1:${cloud.port}/`, 'demo', {
      ca: cloud.ca,
      servername: new URL(origin).host,
      headers: { host: new URL(origin).host },
    })
    await once(socket, 'open')
    socket.send('hi')
    t.expect([String((await once(socket, 'message'))[0]), socket.protocol]).toEqual(['hi!', 'demo'])
    act(cloud)
    t.expect((await once(socket, 'close'))[0]).toBe(1006)
  })

  test.for([
    ['ingress rules', { config: 'ingress:\n  - service: http_status:404\n' }, 404, /^$/],
    ['TUNNEL_HELLO_WORLD', { env: { TUNNEL_HELLO_WORLD: 'false' } }, 200, /Hello World/],
    ['TUNNEL_HTTP_HOST_HEADER', { env: { TUNNEL_HTTP_HOST_HEADER: 'other.test' } }, 200, /^other\.test$/],
  ])("obeys the user's %s", async ([, options, status, body], t) => {
    const { cloud, origin } = await expose(t, ({ headers }, response) => response.end(headers.host), options)
    t.expect(await cloud.request(origin)).toMatchObject({ status, body: t.expect.stringMatching(body) })
  })
})

// Alone, because its handshakes would make the other tests' sockets look idle.
test('the stand-in answers 429 past 200 requests in flight', async (t) => {
  const waiting = []
  const { cloud, origin } = await expose(t, (_, response) => waiting.push(response))
  const first = Array.from({ length: 200 }, () => cloud.request(origin))
  await eventually(() => t.expect(waiting.length).toBe(200))
  t.expect((await cloud.request(origin)).status).toBe(429)
  for (const response of waiting) response.end()
  t.expect(new Set((await Promise.all(first)).map(({ status }) => status))).toEqual(new Set([200]))
})
