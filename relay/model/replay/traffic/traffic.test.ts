import { expect, test } from 'vitest'
import { harEntries } from './har.ts'
import { trafficDifferences, trafficOf, trafficWithout } from './traffic.ts'

const origin = 'https://phone.test'
let seq = 0
const line = (name, data, at = 1100) => ({ seq: ++seq, at, ms: 20, kind: 'network', name, stream: 's', data })
const request = (data) =>
  line('fetch', { id: seq, method: 'GET', url: `${origin}/api/cart`, ms: 10, ...data })
const socket = (event, body?) => line('websocket', { event, url: 'wss://phone.test/ws', body })
const read = (...lines) =>
  trafficOf({
    lines,
    bodyOf: ({ body }) => body,
    origin,
    devServer: 'http://127.0.0.1:3000',
    startedAt: 1000,
    endedAt: 9000,
  })
const CUT = { status: 200, responseBody: '[1,2…[cut: 90000 bytes in all]' }

test.each([
  [
    { status: 500, responseBody: 'Oops' },
    { is: 'whole', status: 500, body: { text: 'Oops' } },
  ],
  [{ status: 204 }, { is: 'whole', body: { text: '' } }],
  [
    { status: 200, responseBody: '{"pin":[masked 4 #ab12]}' },
    { body: { text: '{"pin":"[masked 4 #ab12]"}' } },
  ],
  [
    { status: 302, location: 'http://localhost:3000/home' },
    { is: 'redirect', path: '/home' },
  ],
  [CUT, { is: 'cut' }],
  [{ status: 200, responseBody: { a: '[cut: deeper than 10]' } }, { is: 'cut' }],
  [{ status: 200, responseBody: 'half', streaming: true }, { is: 'cut' }],
  [{ status: 200, responseBody: '<!DOCTYPE html>' }, { is: 'live' }],
  [{ error: 'TypeError: Load failed' }, { is: 'failed' }],
  [
    { status: 200, error: 'TypeError: network error' },
    { is: 'broken', status: 200 },
  ],
  [{ error: 'AbortError: aborted' }, { is: 'abandoned' }],
  [{ unfinished: true }, { is: 'hung' }],
  [{ status: 200, responseBody: 'after the answer', ms: 60_000 }, { is: 'hung' }],
])('%j is played as %j', (data, reply) => {
  expect(read(request(data)).part.exchanges[0].reply).toMatchObject(reply)
})

test('a cut body has a caveat, unless the deep record holds it', () => {
  const cut = request(CUT)
  expect(read(cut).caveats).toEqual([expect.stringContaining('whole answer to GET /api/cart')])
  const kept = {
    ...cut,
    kind: 'replay',
    name: 'response',
    data: { id: cut.data.id },
    body: { text: '[1,2,3]' },
  }
  expect(read(cut, kept)).toMatchObject({
    caveats: [],
    part: { exchanges: [{ reply: { body: kept.body } }] },
  })
})

test('a recording cannot send the browser elsewhere', () => {
  const responseHeaders = { location: 'https://other.test', refresh: '0', 'x-a': 'a\r\nb: c', etag: '1' }
  const form = line('document', { method: 'POST', url: '/pay', status: 303, location: 'https://other.test/' })
  const { exchanges } = read(request({ status: 302, responseBody: '', responseHeaders }), form).part
  expect(exchanges.map(({ reply }) => reply.headers)).toEqual([{ etag: '1' }])
})

test('webpack’s socket is left to the dev server', () => {
  const { part } = read(socket('connect'), socket('open'), socket('message', '{"type":"hot"}'))
  expect(part).toMatchObject({ connections: [], toolSockets: ['/ws'] })
})

test('a page and its worker each get their own long messages from one address', () => {
  const lines = [undefined, 'worker.js'].flatMap((worker) =>
    [socket('connect'), socket('open'), socket('message', CUT.responseBody)].map((one) => ({
      ...one,
      worker,
    })),
  )
  const kept = ['worker.js', undefined].map((worker) => ({
    ...line('message', { url: 'wss://phone.test/ws', worker }),
    kind: 'replay',
    body: { text: `for ${worker ?? 'the page'}` },
  }))
  const { connections } = read(...lines, ...kept).part
  expect(connections.map(({ events }) => events[1].body.text)).toEqual(['for the page', 'for worker.js'])
})

test('--why may take away the timing, and only the answers that the dev server can safely give', () => {
  const others = [{ method: 'POST' }, { url: 'https://other.test/a' }]
  const { part } = read(...[{}, ...others].map((data) => request({ status: 204, ...data })))
  const differences = trafficDifferences(part)
  expect(differences).toEqual([{ what: 'network' }, { what: 'responses', key: 'GET /api/cart' }])
  const { isTimed, exchanges } = trafficWithout(part, differences)
  expect([isTimed, ...exchanges.map(({ reply }) => reply.is)]).toEqual([false, 'live', 'whole', 'whole'])
})

test('a HAR says which body is cut, and holds a socket’s messages', () => {
  const masked = request({ ...CUT, url: `${origin}/a?token=[masked 9 #ab12]&b=1` })
  const [first, second] = harEntries(
    [masked, socket('connect'), socket('open'), socket('send', 'hi')],
    () => {},
  )
  expect(first.request.queryString.map(({ value }) => value)).toEqual(['[masked 9 #ab12]', '1'])
  expect(first.response.content.comment).toMatch(/not the whole body/)
  expect(second).toMatchObject({
    response: { status: 101 },
    _webSocketMessages: [{ type: 'send', data: 'hi' }],
  })
})

test('a HAR keeps a page’s socket apart from its worker’s on one address', () => {
  const lines = [['connect'], ['open'], ['send', 'from'], ['message', 'for']].flatMap(([event, word]) =>
    [undefined, 'w.js'].map((worker) => ({
      ...socket(event, word && `${word} ${worker ?? 'page'}`),
      worker,
    })),
  )
  expect(
    harEntries(lines, () => {}).map(({ response, _webSocketMessages }) => [
      response.status,
      ..._webSocketMessages.map(({ data }) => data),
    ]),
  ).toEqual([
    [101, 'from page', 'for page'],
    [101, 'from w.js', 'for w.js'],
  ])
})

test('two workers from one script each keep their own socket, in a replay and in a HAR', () => {
  const worker = 'worker w.js'
  const from = (workerId, event, body?) => {
    const one = socket(event, body)
    return { ...one, worker, data: { ...one.data, workerId } }
  }
  const lines = [
    ...['connect', 'open'].flatMap((event) => [from('a', event), from('b', event)]),
    ...['a', 'b'].map((id) => from(id, 'send', `from ${id}`)),
    ...['a', 'b'].map((id) => from(id, 'message', CUT.responseBody)),
    ...['b', 'a'].map((id) => ({
      ...line('message', { url: 'wss://phone.test/ws', worker, workerId: id }),
      kind: 'replay',
      body: { text: `for ${id}` },
    })),
  ]
  const expected = ['a', 'b'].map((id) => [`from ${id}`, `for ${id}`])
  const { connections } = read(...lines).part
  expect(connections.map(({ events: [, sent, got] }) => [sent?.text, got?.body?.text])).toEqual(expected)
  const entries = harEntries(lines, ({ body }) => body)
  expect(entries.map(({ _webSocketMessages }) => _webSocketMessages.map(({ data }) => data))).toEqual(
    expected,
  )
})
