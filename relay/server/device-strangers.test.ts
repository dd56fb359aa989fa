import { once } from 'node:events'
import { connect, createServer } from 'node:net'
import { expect, onTestFinished, test, vi } from 'vitest'
import { limitStrangers } from './device-strangers.ts'

async function setUp(limits) {
  const server = createServer()
  const trust = limitStrangers(server, limits)
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void server.close())
  async function arrive() {
    const client = connect(server.address().port, '127.0.0.1').on('error', () => {})
    onTestFinished(() => void client.destroy())
    return (await once(server, 'connection'))[0]
  }
  return { trust, arrive }
}

test('the oldest stranger makes room, and a paired connection never does', async () => {
  const { trust, arrive } = await setUp({ max: 2 })
  const paired = await arrive()
  trust(paired)
  const strangers = [await arrive(), await arrive(), await arrive()]
  expect([paired, ...strangers].map(({ destroyed }) => destroyed)).toEqual([false, true, false, false])
})

test('a stranger is closed when its time is up', async () => {
  const { trust, arrive } = await setUp({ patienceMs: 50 })
  const paired = await arrive()
  trust(paired)
  const stranger = await arrive()
  await vi.waitUntil(() => stranger.destroyed)
  expect(paired.destroyed).toBe(false)
})
