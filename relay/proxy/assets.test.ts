import { once } from 'node:events'
import { createServer, get } from 'node:http'
import { gzipSync } from 'node:zlib'
import { expect, onTestFinished, test, vi } from 'vitest'
import { createAssets } from './assets.ts'

async function setUp() {
  const asked = []
  const server = createServer(({ url, headers }, response) => {
    asked.push(url)
    if (headers['if-none-match']) response.writeHead(304).end()
    else if (url === '/orders') response.writeHead(200, { 'content-type': 'application/json' }).end('[]')
    else
      response.writeHead(200, { 'content-type': 'image/png', 'content-encoding': 'gzip' }).end(gzipSync(url))
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const target = { origin: `http://127.0.0.1:${server.address().port}`, path: '/' }
  const onPassed = vi.fn()
  const assets = createAssets({ ownPorts: () => [], now: () => 7, onPassed })
  onTestFinished(() => {
    assets.close()
    server.close().closeAllConnections()
  })
  async function pass(path, headers = {}, app = target) {
    const [response] = await once(get(target.origin + path, { headers }), 'response')
    assets.note({ url: path, route: { target, app, path }, response, type: undefined })
    await once(response.resume(), 'close')
  }
  return { assets, asked, pass, onPassed, port: server.address().port }
}

test('a picture is kept as it passes, and nothing is fetched that no phone asked for', async () => {
  const { assets, asked, pass, onPassed, port } = await setUp()
  await pass('/a.png')
  await pass('/orders')
  await pass('/b.png', {}, { origin: 'http://app.test' })
  await vi.waitFor(() => expect(onPassed).toHaveBeenCalledTimes(2))
  expect(await assets.get('/a.png')).toEqual({ type: 'image/png', bytes: Buffer.from('/a.png'), at: 7 })
  expect(await assets.get(`/__tapline/to/localhost:${port}/b.png`)).toBeDefined()
  for (const url of ['/orders', '/b.png', '/secret.png', '/a.png?x'])
    expect(await assets.get(url)).toBeUndefined()
  expect(asked).toEqual(['/a.png', '/orders', '/b.png'])
})

test('one that passed only as a 304 is fetched when it is wanted, and once', async () => {
  const { assets, asked, pass } = await setUp()
  for (const path of ['/avatar/3', '/orders']) await pass(path, { 'if-none-match': '"1"' })
  expect(asked).toHaveLength(2)
  expect(String((await assets.get('/avatar/3')).bytes)).toBe('/avatar/3')
  expect(await assets.get('/orders')).toBeUndefined()
  await assets.get('/avatar/3')
  expect(asked).toHaveLength(4)
})
