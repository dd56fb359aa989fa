import { statSync } from 'node:fs'
import { expect, html, PAY_ONCE, test, waitForState } from '../rig/index.ts'
import { work } from './shop.ts'

const loading = (page, action) =>
  Promise.all([page.waitForEvent('load'), action]).then(() => waitForState(page))

test('a page is never loaded again by POST, and --again goes back to where the person began @long', async ({
  tapline,
  paired,
}) => {
  const form = (action) => html(`<form method=post action="${action}"><button id=pay>Pay</button></form>`)
  const { page, app } = await paired({ '/': html(), '/cart': form('/order#paid'), '/order': form('/order') })
  const pay = () => loading(page, page.tap('#pay'))
  const orders = () => app.requests.filter(({ url }) => url === '/order').map(({ method }) => method)
  await page.goto(new URL('/cart?item=7&token=hunter2hunter2#top', page.url()).href)
  await waitForState(page)
  await tapline.run('checkpoint', ...PAY_ONCE)
  await work(page, pay, 'reproduced')
  await tapline.run('await', 'a1')

  await loading(page, tapline.run('checkpoint', '--again', 'a1'))
  expect(page.url()).toMatch(/\/cart\?item=7&?#top$/)
  await work(page, pay, 'reproduced')
  await tapline.run('await', 'a2')
  expect(orders()).toEqual(['POST', 'POST'])

  await loading(page, tapline.run('reload'))
  expect(page.url()).toMatch(/\/order#paid$/)
  await page.evaluate(() => document.forms[0].submit())
  await page.waitForURL(/order$/)
  await waitForState(page)
  await loading(page, tapline.run('checkpoint', ...PAY_ONCE, '--reload'))
  expect(orders()).toEqual(['POST', 'POST', 'GET', 'POST', 'GET'])
})

test('what a reloaded page does before Start is shown, but is none of the steps @long', async ({
  tapline,
  paired,
}) => {
  const body = `<button id=pay onclick="tapline.log('total')">Pay</button><script>tapline.log('total'); tapline.log('boot')</script>`
  const { page } = await paired({ '/': html(body) })
  const again = (...flags) => loading(page, tapline.run('checkpoint', '--again', ...flags))
  const answer = async (steps) => {
    await work(page, steps, 'reproduced')
    return tapline.json('await')
  }
  await tapline.run('checkpoint', ...PAY_ONCE, '--expect', 'total')
  await answer(() => page.tap('#pay'))
  await again('a1')
  expect((await answer(() => page.tap('#pay'))).evidence.missing).toEqual([])
  expect((await tapline.json('diff', 'a1', 'a2')).changes).toEqual([])

  await again('a1', '--expect-absent', 'boot')
  const idle = await answer(() => {})
  expect(idle.evidence).toMatchObject({ missing: ['total'], unexpected: ['boot'] })
  expect(idle.explanation).toContain('--expect-at-load total')
  expect((await tapline.run('await')).stdout).toMatch(/probe +boot.*a3 started/s)

  await again('a1', '--expect-at-load', 'boot')
  expect((await answer(() => page.tap('#pay'))).evidence.missing).toEqual([])

  // With no tap on Start everything counts, and the next attempt knows that the probe belongs to the load.
  await again('a1', '--expect', 'boot')
  await page.tap('[data-result=reproduced]')
  expect((await tapline.json('await', 'a5')).evidence.missing).toEqual([])
  await again('a5')
  expect((await answer(() => {})).evidence.missing).toEqual([])
})

test('an observed server’s probes count for the checkpoint, and a test’s do not', async ({
  tapline,
  paired,
}) => {
  const { page, status } = await paired({ '/': html() })
  tapline.write(
    'server.mjs',
    `import { createServer } from 'node:http'
    import { log } from '${new URL('../../dist/entries/node.js', import.meta.url)}'
    const post = (base, probe) => fetch(base + '/log', { method: 'POST', body: JSON.stringify({ probe }) })
    const server = createServer(async (_, response) => {
      log('library')
      await post(process.env.TAPLINE_URL, 'collector')
      await post('${status.localUrl}', 'relay')
      console.log('[tapline] printed')
      response.end()
    }).listen(0, '127.0.0.1', () => console.log('port', server.address().port))`,
  )
  const observe = ['observe', '--phase', 'capture', '--', process.execPath]
  const server = tapline.spawn(...observe, 'server.mjs')
  await expect.poll(() => server.output.stdout).toMatch(/port \d+/)
  const url = `http://127.0.0.1:${/port (\d+)/.exec(server.output.stdout)[1]}`
  const probes = ['collector', 'library', 'printed', 'relay']

  await tapline.run('checkpoint', ...PAY_ONCE, '--expect', probes.join(','))
  await work(page, () => fetch(url), 'reproduced')
  const served = await tapline.json('await', 'a2')
  expect(served).toMatchObject({ servers: ['a1'], evidence: { complete: true, missing: [] }, omitted: 0 })
  expect(served.timeline.flatMap(({ kind, name }) => (kind === 'probe' ? name : [])).sort()).toEqual(probes)

  await tapline.run('checkpoint', '--again', 'a2', '--no-reload')
  await tapline.run(...observe, '-e', `console.log('[tapline] printed'); fetch('${url}')`)
  await tapline.run('answer', 'a3', 'reproduced')
  const tested = await tapline.json('await', 'a3')
  expect(tested.evidence.missing).toEqual(probes)
  expect(tested.explanation).toMatch(/^collector fired under the agent’s own a1/)
  await tapline.run('cancel', 'a1')
  await server.done
})

test('one request can neither hold endless events nor pass the recording’s limit', async ({ tapline }) => {
  tapline.env.TAPLINE_MAX_RECORDING_BYTES = '100000'
  const { localUrl, reportUrl, logFile } = await tapline.json('start', '--no-tunnel', '--no-open')
  const post = async (url, body) => {
    const response = await fetch(url, { method: 'POST', body })
    return [response.status, (await response.json()).code]
  }
  await tapline.run('checkpoint', ...PAY_ONCE)
  for (const url of [`${localUrl}/log`, `${localUrl}/ingest/a`, `${reportUrl}/log`]) {
    expect(await post(url, '{}\n'.repeat(10_001))).toEqual([413, 'too_many_events'])
    expect(await post(url, '{}\n'.repeat(10_000))).toEqual([507, 'recording_full'])
    expect(await post(url, '{}\n{}')).toEqual([200, undefined])
  }
  expect(tapline.events(({ kind }) => kind === 'probe')).toHaveLength(6)
  await tapline.run('answer', 'a1', 'reproduced')
  expect((await tapline.json('await', 'a1')).evidence.reasons).toEqual(['gap'])

  const script = `fetch(process.env.TAPLINE_URL + '/log', { method: 'POST', body: '{}\\n'.repeat(5000) })
    .then(({ status }) => console.log('[tapline] status', status, '\\n[tapline] p'.repeat(5000)))`
  const { evidence, timeline } = await tapline.json(
    'observe',
    '--phase',
    'capture',
    '--',
    process.execPath,
    '-e',
    script,
  )
  expect(timeline.find(({ name }) => name === 'status').data).toBe(507)
  expect(evidence.events + evidence.lost).toBe(10_001)
  expect(statSync(logFile).size).toBeLessThan(103_000)

  const sync = (count, kind) => {
    const events = Array.from({ length: count }, (_, i) => ({ n: i + 1, t: 0, kind, name: 'p' }))
    const head = {
      v: 1,
      id: 1,
      key: 'key-of-phone',
      stream: 's',
      startedAt: 0,
      sentAt: 0,
      last: count,
      rev: 0,
    }
    const batches = [{ stream: 's', startedAt: 0, to: count, events }]
    return post(`${reportUrl}/sync`, JSON.stringify({ ...head, info: { platform: 'h5' }, batches }))
  }
  expect(await sync(10_001, 'probe')).toEqual([413, 'too_many_events'])
  expect(await sync(201, 'card')).toEqual([413, 'too_many_events'])
  expect(await sync(10_000, 'probe')).toEqual([200, undefined])
  expect(tapline.events().at(-1)).toMatchObject({ kind: 'gap', n: 10_000, data: { lost: 10_000 } })
})
