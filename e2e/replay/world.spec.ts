import { join } from 'node:path'
import { prepareTab } from '../../cli/replay/kit/base/tab.ts'
import {
  contextOptions,
  restoreDevice,
  restoreStoredData,
  restoreWorkers,
} from '../../cli/replay/kit/world/world.ts'
import { lackingIn } from '../../probes/h5/phone/lacking.ts'
import { lacksOf } from '../../relay/model/replay/world/settings.ts'
import { expect, html, test } from './rig.ts'

const SCRIPTS = join(import.meta.dirname, '../../dist/assets/replay')
const JUNE_2020 = Date.UTC(2020, 5, 1, 12)
const PHONE = { viewport: { width: 360, height: 640 }, hasTouch: true }

/** A page whose button shows what `answer` gives. */
function pageShowing(answer, start = '') {
  return {
    'index.html': html('<button>Go</button><p></p><script src="/app.js"></script>'),
    'app.js': `${start}
const done = (request) => new Promise((resolve) => { request.onsuccess = () => resolve(request.result) })
document.querySelector('button').onclick = async () => {
  document.querySelector('p').textContent = await (${answer})()
}`,
  }
}

/** The person reloads, so that the page finds what was stored, and taps the button. Gives what it showed. */
async function reloadAndTap({ page, show }) {
  await page.reload()
  await show(async () => {
    await page.tap('button')
    await expect(page.locator('p')).not.toBeEmpty()
  })
  return page.locator('p').textContent()
}

function storeOrders(page) {
  return page.evaluate(async () => {
    const request = indexedDB.open('shop', 3)
    request.onupgradeneeded = () => {
      const orders = request.result.createObjectStore('orders', { keyPath: 'id', autoIncrement: true })
      orders.createIndex('byDay', 'day')
      orders.add({ day: new Date(86_400_000), tags: new Set(['old']), bytes: new Uint16Array([7, 300]) })
      orders.add({ day: new Date(0), tags: new Set() })
    }
    await new Promise((resolve) => request.addEventListener('success', resolve))
    request.result.close()
  })
}

/** Plays a world as a test without Tapline does. */
async function stageWorld(browser, origin, given) {
  const world = { settings: PHONE, lacks: [], blocked: [], loads: [], databases: [], ...given }
  const context = await browser.newContext({ ...contextOptions(world), baseURL: origin })
  const tab = prepareTab(await context.newPage(), origin, SCRIPTS)
  await restoreStoredData(tab, world)
  await restoreDevice(tab, world)
  await restoreWorkers(tab, world)
  return tab
}

function serving(type, text) {
  return (_request, response) => response.setHeader('content-type', type).end(text)
}

test('a replay has the phone’s stored data, settings, clock and random values @long', async ({
  tapline,
  app,
}) => {
  const files = pageShowing(
    `async () => {
      const database = await done(indexedDB.open('shop', 3))
      const order = await done(database.transaction('orders').objectStore('orders').index('byDay').get(new Date(86400000)))
      const fromWorker = await new Promise((resolve) => { new Worker('/worker.js').onmessage = ({ data }) => resolve(data) })
      return [...first, order.day.toLocaleString(), [...order.tags], order.bytes, fromWorker, innerWidth, devicePixelRatio].join(' | ')
    }`,
    `const first = [Math.random(), crypto.randomUUID().slice(0, 8), new Date().getFullYear(), localStorage.fee, sessionStorage.step, document.cookie.match(/currency=(\\w+)/)?.[1]]`,
  )
  files['worker.js'] = 'postMessage([new Date().getFullYear(), typeof [].at])'
  const shop = await app(files, { locale: 'de-DE', timezoneId: 'Asia/Tokyo' })
  await shop.context.addInitScript((aheadMs) => {
    const { now } = Date
    Date.now = () => now() + aheadMs
    delete Array.prototype.at
  }, JUNE_2020 - Date.now())
  await storeOrders(shop.page)
  await shop.page.evaluate(
    `localStorage.fee = '12,50'; sessionStorage.step = 'pay'; document.cookie = 'currency=EUR'`,
  )
  const [random, uuid] = (await reloadAndTap(shop)).split(' | ')

  await tapline.json('replay', 'a1')
  expect((await tapline.json('screen', 'a2')).text).toContain(
    `${random} | ${uuid} | 2020 | 12,50 | pay | EUR | 2.1.1970, 09:00:00 | old | 7,300 | 2020,undefined | 412 | 2.625`,
  )
})

test('the kit alone restores styles, formats and workers, and skips time @long', async ({
  browser,
  site,
}) => {
  const report =
    'postMessage([new Date().getFullYear(), typeof structuredClone, name, (1234.5).toLocaleString()].join(" "))'
  const server = await site({
    '/': (request, response) =>
      response.setHeader('content-type', 'text/html').end(
        html(`<link rel="stylesheet" href="/app.css"><style>@media (display-mode: standalone) { p { order: 2 } }</style>
          <p style="width: 10rem">${request.headers['accept-language']}</p>`),
      ),
    '/app.css': serving(
      'text/css',
      'p { padding-top: env(safe-area-inset-top, 1px); font: -apple-system-body }',
    ),
    '/classic.js': serving(
      'text/javascript',
      `'use strict'\nif ((function () { return !this })()) ${report}`,
    ),
    '/module.js': serving('text/javascript', 'import "/classic.js"'),
  })
  const origin = `http://127.0.0.1:${server.port}`
  const formats = { locale: 'de-DE', digits: 'latn', calendar: 'buddhist' }
  const settings = {
    ...PHONE,
    language: 'fr-FR',
    formats,
    textPercent: 150,
    safeArea: [47, 0, 34, 0],
    homeScreen: true,
  }
  const loads = [{ path: '/', now: JUNE_2020, items: [] }]
  const styleOf = (page) =>
    page
      .locator('p')
      .evaluate((p) => ['width', 'paddingTop', 'fontSize', 'order'].map((name) => getComputedStyle(p)[name]))

  const iphone = await stageWorld(browser, origin, {
    settings: { ...settings, isIos: true },
    blocked: ['localStorage'],
  })
  await iphone.page.goto('/')
  expect(await styleOf(iphone.page)).toEqual(['160px', '47px', '26px', '2'])
  await expect(iphone.page.evaluate('localStorage')).rejects.toThrow('SecurityError')
  await iphone.context.close()

  const { page, context, pace } = await stageWorld(browser, origin, {
    settings,
    loads,
    lacks: ['structuredClone'],
  })
  await page.goto('/')
  expect(await styleOf(page)).toEqual(['240px', '47px', '24px', '2'])
  await expect(page.locator('p')).toHaveText(/^fr-FR/)
  expect(await page.evaluate('[navigator.language, new Intl.DateTimeFormat().format()]')).toEqual([
    'fr-FR',
    expect.stringContaining('2563'),
  ])

  const fromWorkers = await page.evaluate((code) => {
    const blob = URL.createObjectURL(new Blob([code], { type: 'text/javascript' }))
    const workers = [['/classic.js'], ['/module.js', 'module'], [blob], [blob, 'module']].map(
      ([url, type]) => new Worker(url, { type, name: 'sums' }),
    )
    URL.revokeObjectURL(blob)
    return Promise.all(
      workers.map(
        (one) => new Promise((resolve) => one.addEventListener('message', ({ data }) => resolve(data))),
      ),
    )
  }, report)
  expect(fromWorkers).toEqual(Array(4).fill('2020 undefined sums 1.234,5'))

  await page.evaluate(`
    var fired = [], began = [Date.now(), performance.now()]
    var minutes = (ms) => Math.round(ms / 60000)
    var note = (name) => fired.push(name + minutes(Date.now() - began[0]) + minutes(performance.now() - began[1]))
    setInterval(note, 120000, 'tick')
    clearTimeout(setTimeout(note, 60000, 'cleared'))
    setTimeout(note, 600000, 'late')
    new Promise((resolve) => setTimeout(resolve, 60000)).then(() => setTimeout(note, 120000, 'chained'))
    document.cookie = 'seen=1; expires=' + new Date(Date.now() + 86400000).toUTCString()`)
  await pace.skip(300_000)
  expect(await page.evaluate('fired')).toEqual(['tick22', 'chained33', 'tick44'])
  expect(await page.evaluate('new Promise(requestAnimationFrame).then(minutes)')).toBe(5)
  const minutesOn = `Math.floor((Date.now() - ${JUNE_2020}) / 60000)`
  expect(await page.workers()[0].evaluate(minutesOn)).toBe(5)
  await page.reload()
  expect(await page.evaluate(`[${minutesOn}, document.cookie]`)).toEqual([5, 'seen=1'])
  await context.close()
})

test('a later page keeps what today’s code stored, and a mask gives way to a real value @long', async ({
  tapline,
  app,
}) => {
  const shop = await app(
    {
      'index.html': html(
        `<a href="/next/">Next</a><script>localStorage.setItem('prefs', localStorage.getItem('prefs') + '.')</script>`,
      ),
      'next/index.html': html(
        `<p></p><script>document.querySelector('p').textContent = [localStorage.prefs, localStorage.token.length, /cart=3/.test(document.cookie)].join(' ')</script>`,
      ),
    },
    {},
  )
  await shop.page.evaluate(`localStorage.prefs = 'v1'; localStorage.token = 'kQ7x9Lm2Pz8Rt4Vw'`)
  await shop.page.reload()
  await shop.show(async () => {
    await shop.context.addCookies([{ name: 'cart', value: '3', url: shop.page.url() }])
    await shop.page.tap('a')
    await expect(shop.page.locator('p')).toHaveText('v1. 16 true')
  })
  shop.edit('index.html', "+ '.'", "+ '-migrated'")
  const origins = ['localhost', '127.0.0.1'].map((host) => ({
    origin: `http://${host}:${shop.server.port}`,
    localStorage: [{ name: 'token', value: 'real' }],
  }))
  tapline.write('state.json', JSON.stringify({ cookies: [], origins }))
  const { caveats } = await tapline.json('replay', 'a1', '--storage-state', 'state.json')
  expect((await tapline.json('screen', 'a2')).text).toContain('v1-migrated 4 true')
  expect(caveats).toContainEqual(expect.stringMatching(/masked in localStorage token.*--storage-state/))
})

test('what the page wrote before IndexedDB’s snapshot is undone @long', async ({ tapline, app }) => {
  const shop = await app(
    pageShowing(
      '() => counted',
      `const counted = new Promise((resolve) => {
        const request = indexedDB.open('visits', 1)
        let made = 'found'
        request.onupgradeneeded = () => { made = 'made'; request.result.createObjectStore('counts') }
        request.onsuccess = () => {
          const counts = request.result.transaction('counts', 'readwrite').objectStore('counts')
          counts.get('home').onsuccess = ({ target: { result = 0 } }) => {
            counts.put(result + 1, 'home')
            counts.transaction.oncomplete = () => resolve(made + ' visit ' + (result + 1))
          }
        }
      })`,
    ),
  )
  await shop.page.evaluate('counted')
  expect(await reloadAndTap(shop)).toBe('found visit 2')
  expect((await tapline.json('replay', 'a1', '--shows', 'found visit 2')).result).toBe('reproduced')
})

test('Playwright, the probe and the kit work without every built-in that a phone may lack @long', async ({
  tapline,
  app,
}) => {
  const nothing = new Proxy({}, { get: () => [] })
  const lacks = lacksOf({ phone: { info: { settings: { lacks: lackingIn(nothing) } } } }).part
  const shop = await app({
    ...pageShowing(`() => new Promise((resolve) => {
      const request = new XMLHttpRequest()
      request.open('GET', '/price.js')
      request.onload = () => resolve([request.responseText, typeof ResizeObserver, typeof ''.replaceAll, typeof [].at].join(' '))
      request.send()
    })`),
    'price.js': '49',
  })
  await shop.context.addInitScript(
    (paths) => {
      for (const [name, owner] of paths.map((path) => path.split('.').reverse()))
        for (const holder of owner ? [window[owner], window[owner].prototype] : [window])
          delete holder?.[name]
    },
    lacks.filter((path) => path !== 'PointerEvent'),
  )
  expect(await reloadAndTap(shop)).toBe('49 undefined undefined undefined')
  expect(await tapline.json('replay', 'a1')).toMatchObject({
    result: 'reproduced',
    match: { same: true },
    evidence: { complete: true },
  })
})

const BUGS = {
  'a stored key and the locale': {
    isThere: "Number((+localStorage.fee).toLocaleString()) !== +localStorage.fee && 'fee' in localStorage",
    needs: [{ what: 'storage', area: 'localStorage', key: 'fee' }, { what: 'locale' }],
  },
  'one record': {
    isThere: `(await indexedDB.databases()).some(({ name }) => name === 'shop') &&
      (await done((await done(indexedDB.open('shop'))).transaction('orders').objectStore('orders').getAll())).some((order) => !order.bytes)`,
    needs: [{ what: 'storage', area: 'indexedDB', key: 'shop/orders/2' }],
  },
  'the time zone and a built-in': {
    isThere: "new Date('2026-03-09').getDate() !== 9 && ![].findLast",
    needs: [{ what: 'timezone' }, { what: 'builtins', key: 'Array.findLast' }],
  },
  'the text size and the viewport': {
    isThere: "matchMedia('(max-width: 20em)').matches",
    needs: [{ what: 'viewport' }, { what: 'fontSize', value: '150%' }],
  },
}

for (const [name, { isThere, needs }] of Object.entries(BUGS)) {
  test(`--why names ${name} @long`, async ({ tapline, app }) => {
    test.slow()
    const shop = await app(pageShowing(`async () => (${isThere}) ? 'Wrong' : 'Right'`), {
      locale: 'de-DE',
      timezoneId: 'America/Chicago',
    })
    const session = await shop.context.newCDPSession(shop.page)
    await session.send('Page.enable')
    await session.send('Page.setFontSizes', { fontSizes: { standard: 24 } })
    await shop.context.addInitScript('delete Array.prototype.findLast; delete Object.groupBy')
    await storeOrders(shop.page)
    await shop.page.evaluate(`Object.assign(localStorage, { theme: 'blue', fee: '12.5', tour: 'seen' })`)
    expect(await reloadAndTap(shop)).toBe('Wrong')
    expect((await tapline.json('replay', 'a1', '--shows', 'Wrong', '--why')).needs).toMatchObject(needs)
  })
}
