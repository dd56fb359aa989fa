import { expect, test } from 'vitest'
import { createPace } from '../base/pace.ts'
import { createSwitchboard } from './connections.ts'
import { createMatcher } from './match.ts'

const socket = (name, at = 0) => ({
  type: 'websocket',
  server: '',
  path: '/ws',
  at,
  events: [
    { is: 'open', at: at + 1 },
    { is: 'send', text: name, at: at + 2 },
    { is: 'message', name: 'message', body: { text: `for ${name}` }, at: at + 3 },
  ],
})

function serving(connections) {
  const traffic = { phoneOrigin: 'https://phone.test', exchanges: [], connections, isTimed: true }
  const unsent = []
  const { answer } = createSwitchboard({
    traffic,
    pace: createPace(),
    matcher: createMatcher(traffic, 'http://localhost:3000'),
    onUnsent: ({ body }) => unsent.push(body),
  })
  /** Acts as an app that sends its name once its socket is open. Resolves to all that it was given. */
  async function talk(id) {
    const given = []
    let events = await answer({ do: 'connect', id, type: 'websocket', url: 'ws://localhost:3000/ws' })
    while (events.length > 0) {
      given.push(...events.map(({ is, body }) => body?.text ?? is))
      const next = answer({ do: 'listen', id })
      if (events[0].is === 'open') await answer({ do: 'send', id, text: id })
      events = await next
    }
    return given
  }
  return { talk, unsent }
}

test.each(['abc', 'bac', 'cab', 'cba'])(
  'sockets on one address get their own messages when they connect in the order %s',
  async (order) => {
    const { talk, unsent } = serving([socket('a'), socket('b'), socket('c')])
    expect(await Promise.all([...order].map(talk))).toEqual([...order].map((name) => ['open', `for ${name}`]))
    expect(unsent).toEqual([])
  },
)

test('a socket gets its own messages before the other socket has connected', async () => {
  const { talk } = serving([socket('a'), socket('b')])
  expect([await talk('b'), await talk('a')]).toEqual([
    ['open', 'for b'],
    ['open', 'for a'],
  ])
})

test('a socket does not take the place of one that the phone opened much later', async () => {
  const { talk, unsent } = serving([socket('a'), socket('b', 60_000)])
  expect(await talk('b')).toEqual(['open', 'for a'])
  expect(unsent).toEqual(['b'])
})
