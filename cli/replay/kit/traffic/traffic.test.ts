import { expect, test } from 'vitest'
import { createPace } from '../base/pace.ts'
import { createChooser } from './choice.ts'
import { createMatcher, isSafe, withCallId } from './match.ts'
import { createOrder } from './order.ts'

const [A, B] = ['0b0e7d52-3c1f-4a6e-9d21-5f8a7c6b4e3d', '9c8b7a65-4d3e-4f2a-8b1c-0d9e8f7a6b5c']
const asked = (request, body?) => {
  const [method, path] = request.split(/ (.*)/)
  return { method, server: '', path, body: body && JSON.stringify(body) }
}
const exchange = (request, text = '', at = 0, endAt = at + 10) => ({
  ...(typeof request === 'string' ? asked(request) : request),
  at,
  endAt,
  reply: { is: 'whole', status: 200, headers: {}, body: { text } },
})

function serving(exchanges, isTimed = true) {
  const traffic = { phoneOrigin: 'https://phone.test', exchanges, connections: [], isTimed }
  const pace = createPace()
  const matcher = createMatcher(traffic, 'http://localhost:3000')
  const chooser = createChooser(exchanges, matcher, pace)
  function answer(request) {
    const choice = chooser.choose(typeof request === 'string' ? asked(request) : request)
    return choice && withCallId(matcher.withLiveValues(choice.exchange.reply.body), choice.likeness).text
  }
  return { pace, chooser, answer, inTurn: createOrder(traffic, pace, chooser) }
}

const graph = (operationName, fields, id = 1) =>
  asked('POST /graphql', { operationName, query: `query { ${fields} }`, variables: { id } })

test.each([
  [true, 'GET /a?x=1&y=2', 'GET /a?y=2&x=1'],
  [true, 'GET /a?_=17', 'GET /a?_=18'],
  [true, 'GET /socket.io/?EIO=4&t=abcdefgh', 'GET /socket.io/?EIO=4&t=abcdefgi'],
  [true, 'GET /a', 'GET /a?t=1767225601234'],
  [true, 'GET /a?since=2026-03-09T10:04:31.120Z', 'GET /a?since=2026-03-09T10:04:31.480Z'],
  [true, `GET /drafts/${A}`, `GET /drafts/${B}`],
  [true, 'GET /a?key=[masked 12 #ab12]', 'GET /a?key=anything'],
  [true, asked('POST /pay', { cents: 5 }), asked('POST /pay', { cents: 5, note: '' })],
  [true, graph('Cart', 'total'), graph('Cart', 'total tax')],
  [false, 'GET /search?q=ab', 'GET /search?q=a'],
  [false, 'GET /search?q=iphone14pro', 'GET /search?q=iphone15pro'],
  [false, 'GET /items/10001', 'GET /items/10002'],
  [false, 'GET /items', 'GET /items?page=2'],
  [false, 'GET /day?from=2026-03-09T00:00:00.000Z', 'GET /day?from=2026-03-08T23:00:00.000Z'],
  [false, 'GET /pay', 'POST /pay'],
  [false, asked('POST /pay', { cents: 5 }), asked('POST /pay', { cents: 6 })],
  [false, asked('POST /pay', { items: [1] }), asked('POST /pay', { items: [1, 1] })],
  [false, asked('POST /rpc', { pay: 1 }), asked('POST /rpc', { refund: 1 })],
  [false, graph('Cart', 'total'), graph('User', 'total')],
  [false, graph('Cart', 'total'), graph('Cart', 'total', 2)],
])('%s: the answer to %j serves %j', (serves, recorded, live) => {
  expect(serving([exchange(recorded, 'yes')]).answer(live)).toBe(serves ? 'yes' : undefined)
})

test('a request that has gained a parameter keeps the timing of the recorded request, once', () => {
  const { chooser } = serving([exchange('GET /find?q=a', '', 0, 900), exchange('GET /find?q=ab', '', 5, 20)])
  const endOf = (request) => chooser.chooseForTiming(asked(request))?.exchange.endAt
  const requests = [
    'GET /find?q=b&max=9',
    'GET /find?q=ab&max=9',
    'GET /find?q=a&max=9',
    'GET /find?q=a&max=9',
  ]
  expect(requests.map(endOf)).toEqual([undefined, 20, 900, undefined])
})

test('an id that the server gave names one thing', () => {
  const { answer } = serving([exchange('GET /items', `${A} ${B}`), exchange(`GET /items/${A}`, 'first', 50)])
  expect(answer(`GET /items/${B}`)).toBeUndefined()
})

test('an id that the app made comes back as today’s, and so does the origin', () => {
  const call = (id) => asked('POST /rpc', { jsonrpc: '2.0', id })
  const { answer } = serving([
    exchange(asked('POST /notes', { id: A }), `made ${A}`),
    exchange('GET /notes', `https://phone.test/notes/${A}`, 50),
    exchange(call(1), '{"id":1,"result":1}', 90),
  ])
  expect(answer(asked('POST /notes', { id: B }))).toBe(`made ${B}`)
  expect(answer('GET /notes')).toBe(`http://localhost:3000/notes/${B}`)
  expect(answer(call(7))).toBe('{"id":7,"result":1}')
})

test('only what is safe is answered more often than on the phone', () => {
  const { answer } = serving([exchange('POST /pay', 'paid'), exchange('GET /cart', 'empty')])
  expect(['POST /pay', 'POST /pay', 'GET /cart', 'GET /cart'].map(answer)).toEqual([
    'paid',
    undefined,
    'empty',
    'empty',
  ])
  expect(isSafe(graph('Cart', 'total'))).toBe(true)
  expect(isSafe(asked('POST /graphql', { query: 'query A { a } mutation B { b }' }))).toBe(false)
})

test('a poll gets what the server said at that time, however often it asks', async () => {
  const { answer, pace } = serving([0, 1, 2, 3].map((n) => exchange('GET /job', `step ${n}`, n * 60_000)))
  expect([answer('GET /job'), answer('GET /job')]).toEqual(['step 0', 'step 0'])
  await pace.skip(130_000)
  expect(answer('GET /job')).toBe('step 2')
})

test.each([
  [true, ['GET /fast', 'GET /slow']],
  [false, ['GET /slow', 'GET /fast']],
])('timed %s, a request that comes late is answered in the order %j', async (isTimed, expected) => {
  const { chooser, inTurn, pace } = serving(
    [exchange('GET /slow', '', 0, 3), exchange('GET /fast', '', 1, 2)],
    isTimed,
  )
  const given = []
  const ask = (request) => inTurn(chooser.choose(asked(request)), async () => given.push(request))
  await Promise.all([ask('GET /slow'), pace.wait(30).then(() => ask('GET /fast'))])
  expect(given).toEqual(expected)
})
