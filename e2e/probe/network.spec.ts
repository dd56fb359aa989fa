import type { ServerResponse } from 'node:http'
import { text } from 'node:stream/consumers'
import { WebSocketServer } from 'ws'
import { expect, html, test } from '../rig/index.ts'
import { named, ofKind, requestTo, settle } from './helpers.ts'

test('requests of every kind are recorded, and the app gets just what it would have', async ({
  paired,
  tapline,
}) => {
  let stream: ServerResponse
  const { page, app } = await paired({
    '/': html('', "<script>fetch('/first')</script>"),
    '/next': html(),
    '/first': {},
    '/data': { a: 1 },
    '/big.txt': 'x'.repeat(100_000),
    '/echo': async (request, response) =>
      response.writeHead(201, { 'content-type': 'text/plain', 'x-trace': 't1' }).end(await text(request)),
    '/endless': (_request, response) => {
      stream = response.writeHead(200, { 'content-type': 'text/plain' })
      stream.write('one')
    },
    '/events': (_request, response) =>
      response.writeHead(200, { 'content-type': 'text/event-stream' }).write('event: paid\ndata: 42\n\n'),
    '/hang': () => {},
  })
  new WebSocketServer({ server: app.server }).on('connection', (socket) =>
    socket.on('message', (data) => socket.send(`${data}!`)),
  )
  const recorded = async (path) => (await tapline.waitForEvent(requestTo(path))).data

  await test.step('from the first inline script', async () => {
    expect(await recorded('/first')).toMatchObject({ method: 'GET', status: 200 })
  })

  await test.step('a Request with a body', async () => {
    const send = async () =>
      (
        await fetch(
          new Request('/echo?request', { method: 'POST', body: '订单', headers: { 'x-shop': 's1' } }),
        )
      ).text()
    expect(await page.evaluate(send)).toBe('订单')
    expect(await recorded('/echo?request')).toMatchObject({
      method: 'POST',
      status: 201,
      ms: expect.any(Number),
      requestBody: '订单',
      responseBody: '订单',
      requestHeaders: { 'x-shop': 's1' },
      responseHeaders: { 'x-trace': 't1' },
    })
  })

  await test.step('a long body is cut only in the record', async () => {
    expect(await page.evaluate(async () => (await (await fetch('/big.txt')).text()).length)).toBe(100_000)
    expect((await recorded('/big.txt')).responseBody).toMatch(/^x{19000,20000}…\[cut: \d+ bytes/)
  })

  await test.step('a failure that the app does not handle is still unhandled', async () => {
    await page.addScriptTag({ content: "fetch('http://unreachable.invalid/')" })
    expect(await recorded('unreachable')).toMatchObject({ error: 'TypeError: Failed to fetch' })
    await tapline.waitForEvent(named('unhandledrejection'))
  })

  await test.step('XHR with each response type', async () => {
    const got = await page.evaluate(() =>
      Promise.all(
        ['blob', 'json', 'arraybuffer', 'text'].map(
          (responseType) =>
            new Promise((resolve) => {
              const xhr = Object.assign(new XMLHttpRequest(), { responseType })
              xhr.onload = () => resolve(xhr.response.size ?? xhr.response.byteLength ?? xhr.response)
              xhr.open('GET', `/data?${responseType}`)
              xhr.send()
            }),
        ),
      ),
    )
    expect(got).toEqual([7, { a: 1 }, 7, '{"a":1}'])
    for (const type of ['blob', 'json', 'arraybuffer', 'text'])
      expect(await recorded(`/data?${type}`)).toMatchObject({ status: 200, size: 7 })
  })

  await test.step('an endless stream reaches the app chunk by chunk, and is recorded while open', async () => {
    const reader = await page.evaluateHandle(async () => (await fetch('/endless')).body.getReader())
    const read = () =>
      reader.evaluate(async (reader) => new TextDecoder().decode((await reader.read()).value))
    expect(await read()).toBe('one')
    expect(await recorded('/endless')).toMatchObject({ status: 200, streaming: true, responseBody: 'one' })
    stream.write('two')
    expect(await read()).toBe('two')
  })

  await test.step('WebSocket, EventSource and beacons', async () => {
    const got = await page.evaluate(() => {
      const socket = new WebSocket(`ws://${location.host}/chat`)
      socket.onopen = () => socket.send('hi')
      const next = (source, type) =>
        new Promise((resolve) => source.addEventListener(type, ({ data }) => resolve(data)))
      return Promise.all([
        next(socket, 'message'),
        next(new EventSource('/events'), 'paid'),
        navigator.sendBeacon('/echo?beacon', 'bye'),
        socket instanceof WebSocket && WebSocket.OPEN,
      ])
    })
    expect(got).toEqual(['hi!', '42', true, 1])
    await settle(tapline, page)
    const story = (path) =>
      tapline.events(requestTo(path)).map(({ data }) => [data.event, data.body].join(' ').trim())
    expect(story('/chat')).toEqual(['connect', 'open', 'send hi', 'message hi!'])
    expect(story('/events')).toEqual(['connect', 'open', 'paid 42'])
    expect(await recorded('/echo?beacon')).toMatchObject({ method: 'POST', requestBody: 'bye' })
  })

  await test.step('a request cut short by leaving the page', async () => {
    await page.evaluate("fetch('/hang'); location.href = '/next'")
    expect(await recorded('/hang')).toMatchObject({ unfinished: true })
  })

  expect(tapline.events(requestTo('__tapline'))).toEqual([])
  expect(tapline.events(ofKind('gap'))).toEqual([])
})
