import { withWebKit } from '../engines/webkit-driver.ts'
import { action, named, ofKind, openCheckpoint, result, settle } from '../probe/helpers.ts'
import { expect, html, test, waitForState } from '../rig/index.ts'
import { allRecorded, storedDataScenario } from './scenario.ts'

const driving = (page) => ({
  goto: (url) => page.goto(url),
  click: (selector) => page.tap(selector),
  evaluate: (expression) => page.evaluate(expression),
})

async function answer(tapline, page, attempt) {
  await action(page, 'toggle').tap()
  await result(page, 'reproduced').tap()
  await expect.poll(async () => (await tapline.json('await', attempt)).deep.state).toBe('sent')
}

test('stored data explains a bug, and eval works under a strict policy', async ({ tapline, site, phone }) => {
  await storedDataScenario({ tapline, site }, driving((await phone()).page))
})

test('the same holds in WebKit @long', async ({ tapline, site }) => {
  await withWebKit((browser) => storedDataScenario({ tapline, site }, browser))
})

/** Fills a database, so that reading it is still under way when the next page upgrades it. */
const FILL = `new Promise((resolve) => {
  const request = indexedDB.open('notes', 1)
  request.onupgradeneeded = () => {
    const store = request.result.createObjectStore('all')
    for (let key = 0; key < 5000; key++) store.put({ text: 'note ' + key }, key)
  }
  request.onsuccess = () => resolve(request.result.close() || 'filled')
})`
const UPGRADE = `<script>
  const { getAllKeys } = IDBObjectStore.prototype
  const heard = []
  IDBObjectStore.prototype.getAllKeys = function (...args) {
    if (!window.upgrade) {
      window.upgrade = indexedDB.open('notes', 2)
      upgrade.onblocked = () => heard.push('blocked')
      upgrade.onsuccess = () => { document.title = [...heard, 'upgraded'].join() }
    }
    return getAllKeys.apply(this, args)
  }
</script>`

async function upgradeScenario({ tapline, site }, browser) {
  const app = await site({ '/': html(), '/next': html(UPGRADE) })
  const { pairUrl } = await tapline.json('start', app.port, '--no-tunnel', '--no-open')
  await browser.goto(pairUrl)
  await tapline.json('await', '--device')
  await browser.evaluate(FILL)
  await browser.goto(new URL('/next', pairUrl).href)
  await expect.poll(() => browser.evaluate('document.title')).toBe('upgraded')
  const { databases, items, unread } = await tapline.json('storage')
  expect([databases[0].version, items.length, unread]).toEqual([2, 5000, []])
  expect(await tapline.json('storage', 'notes/all/4321')).toMatchObject({
    items: [{ value: { text: 'note 4321' } }],
  })
}

test('reading a database does not block its upgrade @long', async ({ tapline, site, phone }) => {
  await upgradeScenario({ tapline, site }, driving((await phone()).page))
})

test('nor does it in WebKit @long', async ({ tapline, site }) => {
  await withWebKit((browser) => upgradeScenario({ tapline, site }, browser))
})

test('a pause and a typed password leave nothing in the stored data @long', async ({ paired, tapline }) => {
  const { page } = await paired({
    '/': html(
      `<input type="password" onchange="localStorage.setItem('form', JSON.stringify({ a: this.value, b: 'kept' }))">`,
    ),
  })
  const attempt = await openCheckpoint(tapline, '--no-reload')
  await action(page, 'pause').tap()
  await page.evaluate("localStorage.setItem('called', 'IN-THE-PAUSE'); localStorage.direct = 'IN-THE-PAUSE'")
  for (const command of [['storage'], ['eval', 'window.ran = 1']])
    expect((await tapline.run(...command)).stderr).toContain('paused recording')
  expect(await page.evaluate('window.ran')).toBeUndefined()
  await action(page, 'unpause').tap()
  await action(page, 'start').tap()
  await page.locator('input[type=password]').fill('correct horse')
  await page.locator('input[type=password]').blur()
  await answer(tapline, page, attempt)
  expect(allRecorded(tapline)).not.toContain('IN-THE-PAUSE')

  // The next page does not know what was typed.
  await page.reload()
  await waitForState(page)
  const { items } = await tapline.json('storage', 'form')
  expect(JSON.parse(items[0].value)).toEqual({ a: expect.stringContaining('[masked 13'), b: 'kept' })
  expect(allRecorded(tapline)).not.toContain('correct horse')
})

test('a blocked store is named, and the app meets the same error as without Tapline @long', async ({
  tapline,
  site,
  phone,
}) => {
  const app = await site({
    '/': html(
      '<script>try { localStorage.getItem("a") } catch (error) { document.title = error.name }</script>',
    ),
  })
  const { pairUrl } = await tapline.json('start', app.port, '--no-tunnel', '--no-open')
  const { page } = await phone()
  await page.addInitScript(() => {
    const get = () => {
      throw new DOMException('Access is denied', 'SecurityError')
    }
    for (const name of ['localStorage', 'indexedDB']) Object.defineProperty(window, name, { get })
  })
  await page.goto(pairUrl)
  await waitForState(page)
  await expect(page).toHaveTitle('SecurityError')
  expect((await tapline.run('storage')).stdout).toContain(
    'Not read: localStorage (the browser blocks it); indexedDB (SecurityError: Access is denied).',
  )
  const attempt = await openCheckpoint(tapline, '--no-reload')
  await action(page, 'start').tap()
  await answer(tapline, page, attempt)
  expect((await tapline.json('await', attempt)).phone).toContain('blocks localStorage')
  await settle(tapline, page)
  expect(tapline.events(ofKind('gap'))).toEqual([])
})

test('await says what is special about a phone once, and again when it changes @long', async ({
  tapline,
  site,
  phone,
}) => {
  const app = await site({ '/': html('<script>Array.prototype.at = () => {}</script>') })
  const { pairUrl } = await tapline.json('start', app.port, '--no-tunnel', '--no-open')
  const { page } = await phone({ locale: 'ar-EG', timezoneId: 'Asia/Kolkata', colorScheme: 'dark' })
  await page.addInitScript(() => {
    delete Array.prototype.at
    const { now } = Date
    Date.now = () => now() + 7 * 60_000
  })
  await page.goto(pairUrl)
  await waitForState(page)
  async function phoneLine() {
    const attempt = await openCheckpoint(tapline, '--no-reload')
    await result(page, 'reproduced').tap()
    return (await tapline.json('await', attempt)).phone
  }

  expect(await phoneLine()).toMatch(
    /^ar-EG, numbers as ١٬٢٣٤٫٥, arab digits, Asia\/\w+ \(UTC\+5:30\), clock 7min fast, viewport 412×\d+, dark, lacks Array.at$/,
  )
  expect(await phoneLine()).toBeUndefined()
  await page.emulateMedia({ reducedMotion: 'reduce' })
  expect(await phoneLine()).toContain('dark, reduced motion')
  expect((await tapline.run('device', 'list')).stdout).toContain(
    'text at 100%, dark, reduced motion, no data saver',
  )
  expect(tapline.events(named('updated')).length).toBeLessThan(6)
})
