import { once } from 'node:events'
import { createServer } from 'vite'
import { WebSocketServer } from 'ws'
import { expect, html, test, waitForState } from '../rig/index.ts'
import { startCollectors } from './collectors.ts'
import { compare, watchMainThread } from './measure.ts'

/** If a reader gets nothing for this long, the remaining logs count as lost. */
const SILENCE_MS = 5000

/** Logs `count` small objects, `gapMs` apart or in one loop, and returns undefined if any is lost. */
async function logThrough(browser, collect, count, gapMs) {
  const page = await browser.newPage()
  // Playwright would be told of each call of the browser's own method, which costs more than any tool here.
  await page.addInitScript('console.log = () => {}')
  const heard = new Map()
  let [isReady, heardAt] = [false, 0]
  const reader = await collect(page, (text) => {
    isReady ||= text.includes('ready?')
    heardAt = Date.now()
    for (const [, n, sentAt] of text.matchAll(/mark-(\d+)-at-(\d+)/g))
      if (!heard.has(n)) heard.set(n, heardAt - sentAt)
  })
  await expect.poll(() => page.evaluate('console.log("ready?")').then(() => isReady)).toBe(true)
  const { busyMs } = await watchMainThread(page)
  const [busyBefore, startedAt] = [await busyMs(), Date.now()]
  await page.evaluate(`void logMany(${count}, ${gapMs})`)
  heardAt = Date.now()
  await expect
    .poll(() => heard.size === count || Date.now() - heardAt > SILENCE_MS, {
      timeout: 120_000,
      intervals: [50],
    })
    .toBe(true)
  const busy = (await busyMs()) - busyBefore
  reader.close()
  await page.close()
  const delays = [...heard.values()].sort((a, b) => a - b)
  return heard.size < count
    ? undefined
    : {
        rate: (count * 1000) / (heardAt - startedAt),
        busyUs: (busy * 1000) / count,
        delay: delays[count / 2],
      }
}

test('console.log beside the peers', async ({ tapline, site, browser }) => {
  const { collectors, stop } = await startCollectors({ tapline, site })
  const each = (figure, count, gapMs) =>
    Object.fromEntries(
      Object.entries(collectors).map(([name, collect]) => [
        name,
        async () => (await logThrough(browser, collect, count, gapMs))?.[figure],
      ]),
    )
  try {
    await compare(
      '20,000 logs in a loop, until the reader has all',
      'logs a second',
      3,
      each('rate', 20_000, 0),
    )
    await compare('Main thread for one log, 1,000 in a loop', 'µs', 5, each('busyUs', 1000, 0))
    await compare(
      'Main thread for one log, 400 that are 5 ms apart, timer included',
      'µs',
      5,
      each('busyUs', 400, 5),
    )
    await compare('From a log to the reader, 20 that are 100 ms apart', 'ms', 3, each('delay', 20, 100))
  } finally {
    stop()
  }
})

test('from the tap on an answer to await printing', async ({ tapline, site, phone }) => {
  const app = await site({ '/': html() })
  async function answering(project, flag) {
    const { pairUrl } = await project.json('start', app.port, '--no-tunnel', '--no-open', flag)
    const { page } = await phone()
    await page.goto(pairUrl)
    await waitForState(page)
    const button = page.locator('[data-result=captured]')
    return async () => {
      await project.run('checkpoint', '--phase', 'capture', '--title', 'Answer')
      const waiting = project.spawn('await')
      // Give `await` time to start, as a person would.
      await Promise.all([page.waitForTimeout(800), button.waitFor()])
      const printed = once(waiting.child.stdout, 'data').then(() => Date.now())
      const tappedAt = await button.evaluate((element) => [Date.now(), element.click()][0])
      await waiting.done
      return (await printed) - tappedAt
    }
  }
  const { page } = await phone()
  await page.goto(app.url)
  const echo = new WebSocketServer({ port: 0, host: '127.0.0.1' }).on('connection', (socket) =>
    socket.on('message', (data) => socket.send(data)),
  )
  await once(echo, 'listening')
  await compare('From the tap on an answer to await printing', 'ms', 9, {
    Tapline: await answering(tapline, '--no-light'),
    '--light': await answering(tapline.anotherProject(), '--light'),
    'a WebSocket round trip': () =>
      page.evaluate(async (port) => {
        const socket = new WebSocket(`ws://bench.test:${port}`)
        await new Promise((resolve) => socket.addEventListener('open', resolve))
        const sentAt = performance.now()
        await new Promise((resolve) => socket.send('x') ?? socket.addEventListener('message', resolve))
        return performance.now() - sentAt
      }, echo.address().port),
  })
  echo.close()
})

test('500 modules through the proxy', async ({ tapline, browser }) => {
  const names = Array.from({ length: 500 }, (_, n) => `m${n}.js`)
  for (const name of names) tapline.write(name, `export const name = '${name}'\n`)
  tapline.write(
    'main.js',
    `${names.map((name) => `import './${name}'`).join('\n')}\nwindow.loadedAt = performance.now()\n`,
  )
  tapline.write('index.html', html('<script type="module" src="/main.js"></script>'))
  const vite = await (
    await createServer({ root: tapline.root, logLevel: 'silent', server: { host: '127.0.0.1', port: 0 } })
  ).listen()
  const { port } = vite.httpServer.address()
  const { pairUrl } = await tapline.json('start', `127.0.0.1:${port}`, '--no-tunnel', '--no-open', '--light')
  const load = (url) => async () => {
    const page = await browser.newPage()
    await page.goto(url)
    const ms = await (await page.waitForFunction('window.loadedAt')).jsonValue()
    await page.close()
    return ms
  }
  await compare('An unbundled Vite page of 500 modules, with a cold cache and --light', 'ms', 9, {
    'through Tapline': load(pairUrl),
    directly: load(`http://127.0.0.1:${port}`),
  })
  await vite.close()
})
