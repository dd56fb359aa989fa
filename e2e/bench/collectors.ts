import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import WebSocket from 'ws'
import { expect, html, waitForState } from '../rig/index.ts'
import { here, startPeer } from './measure.ts'

const PAGE_SPY = 'peers/node_modules/@huolala-tech/page-spy'
const PAGE_SPY_HOST = '127.0.0.1:6752'
const PAGE_SPY_TAGS = `<script src="/spy.js"></script><script>spy = new PageSpy({ api: '${PAGE_SPY_HOST}', enableSSL: false })</script>`
export const PAGE_SPY_RRWEB_TAGS = `<script src="/rrweb.js"></script>${PAGE_SPY_TAGS.replace('spy = ', 'PageSpy.registerPlugin(new RRWebPlugin()); spy = ')}`
const pageSpyScript = (name) => readFileSync(here(`${PAGE_SPY}-${name}/dist/iife/index.min.js`), 'utf8')
export const PAGE_SPY_FILES = {
  '/spy.js': pageSpyScript('browser'),
  '/rrweb.js': pageSpyScript('plugin-rrweb'),
}

/** Each page loads this as its own script. Words separate the numbers, which could otherwise be masked as a card number. */
const LOGGING_SCRIPT = `async function logMany(count, gapMs) {
  for (let n = 0; n < count; n++) {
    console.log('mark-' + n + '-at-' + Date.now(), { via: 'touchend', n, cart: { items: 3 } })
    if (gapMs) await new Promise((resolve) => setTimeout(resolve, gapMs))
  }
}`
const LOGGING_TAG = '<script src="/logging.js"></script>'

async function read(url, onText) {
  const socket = new WebSocket(url).on('message', (data) => onText(String(data)))
  await once(socket, 'open')
  return socket
}

export async function startPageSpy(cwd) {
  const pageSpy = spawn(
    here(`${PAGE_SPY}-api-linux-${process.arch === 'x64' ? 'amd64' : process.arch}/bin/page-spy-api`),
    { cwd, stdio: 'ignore' },
  )
  await expect
    .poll(() =>
      fetch(`http://${PAGE_SPY_HOST}/api/v1/room/list`, { signal: AbortSignal.timeout(1000) }).then(
        () => true,
        () => false,
      ),
    )
    .toBe(true)
  return () => pageSpy.kill()
}

/** Each collector opens a page under one tool, attaches the reader that an agent would use, and returns that reader. */
export async function startCollectors({ tapline, site }) {
  const app = await site({ '/': html(LOGGING_TAG), '/logging.js': LOGGING_SCRIPT, ...PAGE_SPY_FILES })
  tapline.write('logging.js', LOGGING_SCRIPT)
  tapline.write('echo/public/logging.js', LOGGING_SCRIPT)
  tapline.write('echo/index.html', html(LOGGING_TAG))
  const status = await tapline.json('start', app.port, '--no-tunnel', '--no-open')
  const [chii, echo] = await Promise.all([
    startPeer('chii', tapline.root),
    startPeer('browser-echo', join(tapline.root, 'echo')),
  ])
  const stopPageSpy = await startPageSpy(tapline.root)
  app.routes['/chii'] = html(LOGGING_TAG, `<script src="${chii.url}/target.js"></script>`)
  app.routes['/spy'] = html(LOGGING_TAG, PAGE_SPY_TAGS)

  const collectors = {
    async Tapline(page, onText) {
      await page.goto(status.pairUrl)
      await waitForState(page)
      return read(status.feedUrl, onText)
    },
    async PageSpy(page, onText) {
      await page.goto(`${app.url}/spy`)
      const address = await (await page.waitForFunction('spy.address')).jsonValue()
      return read(
        `ws://${PAGE_SPY_HOST}/api/v1/ws/room/join?address=${address}&userId=Debugger&name=reader`,
        onText,
      )
    },
    async chii(page, onText) {
      await page.goto(`${app.url}/chii`)
      const id = await page.evaluate('sessionStorage["chii-id"]')
      await expect.poll(async () => (await fetch(`${chii.url}/targets`)).text()).toContain(id)
      const socket = await read(`${chii.url.replace('http', 'ws')}/client/reader?target=${id}`, onText)
      socket.send(JSON.stringify({ id: 1, method: 'Runtime.enable' }))
      return socket
    },
    async 'browser-echo'(page, onText) {
      const listener = ({ text }) => onText(text)
      echo.child.on('message', listener)
      await page.goto(echo.url)
      return { close: () => echo.child.off('message', listener) }
    },
  }
  function stop() {
    for (const { child } of [chii, echo]) child.kill()
    stopPageSpy()
  }
  return { collectors, stop }
}
