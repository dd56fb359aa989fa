import { once } from 'node:events'
import { brotliCompressSync, constants, deflateSync } from 'node:zlib'
import WebSocket from 'ws'
import { send } from '../loop/send.ts'
import { work } from '../loop/shop.ts'
import { expect, html, test } from '../rig/index.ts'

const MIB = 1024 * 1024

test.beforeEach(({ tapline }) => {
  tapline.env.NODE_OPTIONS = '--max-old-space-size=128'
})

test('what a probe captures is whole just under each limit, and marked far over it', async ({
  tapline,
  paired,
}) => {
  const { page } = await paired({ '/': html() })
  await page.evaluate(() => {
    const nested = (depth) => Array.from({ length: depth }).reduce((inner) => ({ inner }), 'core')
    const strings = (count) => Array(count).fill('x'.repeat(10_000))
    const cases = {
      string: ['x'.repeat(20_000), 'x'.repeat(5e7)],
      depth: [nested(10), nested(100_000)],
      event: [strings(23), strings(10_000)],
    }
    for (const [name, values] of Object.entries(cases)) for (const value of values) tapline.log(name, value)
    tapline.log('done')
  })
  await tapline.waitForEvent((line) => line.name === 'done')
  const marks = {
    string: '[cut: 50000000 bytes in all]',
    depth: '[cut: deeper than 10]',
    event: '[cut: 10000 items in all]',
  }
  for (const [name, mark] of Object.entries(marks)) {
    const [under, over] = tapline
      .events((line) => line.name === name)
      .map((line) => JSON.stringify(line.data))
    expect([under.includes('[cut'), over.includes(mark), over.length <= 256 * 1024], name).toEqual([
      false,
      true,
      true,
    ])
  }
})

test('endless bodies, bombs and huge frames are refused on the public side, and the relay stays up', async ({
  tapline,
}) => {
  const { reportUrl, pid } = await tapline.json('start', '--no-tunnel', '--no-open')
  const spaces = Buffer.alloc(300 * MIB, ' ')
  const bodies = {
    identity: spaces.subarray(0, 30 * MIB),
    deflate: deflateSync(spaces, { level: 5 }),
    br: brotliCompressSync(spaces, { params: { [constants.BROTLI_PARAM_QUALITY]: 1 } }),
  }
  for (const route of ['log', 'sync', 'file']) {
    for (const [encoding, body] of Object.entries(bodies)) {
      const headers = {
        'content-encoding': encoding,
        'transfer-encoding': 'chunked',
        connection: 'keep-alive',
      }
      expect(
        (await send(`${reportUrl}/${route}`, { method: 'POST', body, headers })).status,
        `${route} ${encoding}`,
      ).toBe(413)
    }
  }
  const socket = new WebSocket(`${reportUrl.replace('http', 'ws')}/sync`).on('error', () => {})
  await once(socket, 'open')
  socket.send(spaces.subarray(0, 2 * MIB))
  expect(await new Promise((resolve) => socket.on('close', resolve))).toBe(1009)
  expect((await tapline.json('status')).pid).toBe(pid)
})

test('a full recording refuses /log, counts a probe’s events, says so, and still takes the answer', async ({
  tapline,
  paired,
}) => {
  tapline.env.TAPLINE_MAX_RECORDING_BYTES = '50000'
  const { page, status } = await paired({ '/': html() })
  await tapline.run('checkpoint', '--phase', 'capture', '--title', 'Fill it')
  const post = async (bytes) =>
    (
      await send(`${status.localUrl}/log`, {
        method: 'POST',
        body: JSON.stringify({ text: 'x'.repeat(bytes) }),
      })
    ).status
  expect([await post(40_000), await post(10_000), await post(1)]).toEqual([200, 200, 507])
  await work(
    page,
    () =>
      expect(page.getByText('Recording full'))
        .toBeVisible()
        .then(() => page.evaluate(() => tapline.log('lost'))),
    'captured',
  )
  expect(await tapline.json('await')).toMatchObject({ result: 'captured', evidence: { reasons: ['gap'] } })
  expect((await tapline.run('status')).stdout).toContain('The recording is full')
  tapline.env.TAPLINE_MAX_RECORDING_BYTES = '1GB'
  expect((await tapline.json('restart')).error.code).toBe('bad_limit')
})
