import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, html, test, waitForState } from '../rig/index.ts'
import {
  action,
  attach,
  named,
  ofKind,
  openCheckpoint,
  pastedApp,
  preview,
  released,
  result,
  settle,
} from './helpers.ts'

const BODY = `<button id="pay" onclick="console.log('[tapline] pay H1', { total: 3 })">Pay</button>`
const RELAY = ['--no-tunnel', '--no-open']

/** Serves an app on its own origin, made for a relay that is running, and returns its address. */
const onOwnOrigin =
  (makeRoutes) =>
  async ({ tapline, site, page }) => {
    const { reportUrl } = await tapline.json('start', ...RELAY)
    return (await site(await makeRoutes({ tapline, reportUrl, page }))).url
  }

const read = (tapline, path) => readFileSync(join(tapline.root, path), 'utf8')

/** Each returns the address to open. */
const WAYS = {
  async proxied({ tapline, site }) {
    const app = await site({ '/': html(BODY) })
    return (await tapline.json('start', app.port, ...RELAY)).pairUrl
  },
  imported: onOwnOrigin(({ reportUrl }) => pastedApp(reportUrl, BODY)),
  'injected into a page': onOwnOrigin(async ({ tapline }) => {
    tapline.write('index.html', html(BODY))
    await tapline.json('inject', 'h5', 'index.html')
    return { '/': read(tapline, 'index.html') }
  }),
  'injected into an entry': onOwnOrigin(async ({ tapline }) => {
    tapline.write('main.js', 'export {}\n')
    await tapline.json('inject', 'h5', 'main.js')
    return {
      '/': html(BODY, '<script type="module" src="/main.js"></script>'),
      '/main.js': read(tapline, 'main.js'),
      '/tapline-probe/h5.js': read(tapline, 'tapline-probe/h5.js'),
    }
  }),
  'imported from release 0.1.0': onOwnOrigin(({ reportUrl }) => ({
    ...pastedApp(reportUrl, BODY),
    '/h5.js': released('h5.js'),
  })),
  // As in a page that stays open while Tapline is upgraded.
  'served by release 0.1.0': onOwnOrigin(async ({ reportUrl, page }) => {
    const body = `(function(taplineSettings){${released('probe.js')}\n})({})`
    await page.route('**/probe.js', (route) => route.fulfill({ body, contentType: 'text/javascript' }))
    return { '/': html(BODY, `<script src="${reportUrl}/probe.js"></script>`) }
  }),
}

for (const [way, prepare] of Object.entries(WAYS)) {
  test(`a probe that is ${way} answers a checkpoint and every command`, async ({ tapline, site, phone }) => {
    const { page } = await phone()
    const thrown = []
    page.on('pageerror', (error) => thrown.push(error))
    await page.goto(await prepare({ tapline, site, page }))
    await waitForState(page)

    const attempt = await openCheckpoint(tapline, '--watch', '#pay', '--expect', 'pay', '--no-reload')
    await action(page, 'start').tap()
    await tapline.waitForEvent((event) => event.name === 'watch' && event.data.visibility === 'visible')
    await page.tap('#pay')
    expect(await tapline.json('inspect', '#pay')).toMatchObject({ count: 1, elements: [{ label: 'Pay' }] })
    const { file } = await tapline.json('screenshot')
    expect(readFileSync(file).toString('hex', 0, 3)).toBe('ffd8ff')

    const buffer = await page.screenshot()
    await action(page, 'toggle').tap()
    await attach(page, buffer)
    if (way.endsWith('release 0.1.0')) await expect(action(page, 'attach')).toContainText('Attached')
    else await expect(preview(page)).toBeVisible()
    await result(page, 'reproduced').tap()
    const report = await tapline.json('await', attempt)
    expect(report).toMatchObject({ result: 'reproduced', evidence: { complete: true, missing: [] } })
    expect(tapline.events(named('pay'))).toMatchObject([{ attempt, hypothesis: 'H1', data: { total: 3 } }])

    await Promise.all([page.waitForEvent('load'), tapline.json('reload')])
    await settle(tapline, page)
    const secondLoad = way.endsWith('release 0.1.0') ? 'reload' : 'navigate'
    expect(tapline.events(named('load')).map(({ data }) => data.type)).toEqual(['navigate', secondLoad])
    expect(tapline.events(ofKind('look')).map(({ name, data }) => [name, data.drawn, data.error])).toEqual([
      ['inspect', undefined, undefined],
      ['screenshot', true, undefined],
      ['screenshot', false, undefined],
      ['reload', undefined, undefined],
    ])
    const others = tapline.events(({ kind }) => ['error', 'gap', 'network'].includes(kind))
    expect([...thrown, ...others.map(({ name }) => name)]).toEqual(
      way === 'proxied' ? ['document', 'document'] : [],
    )
  })
}
