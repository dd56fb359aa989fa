import { cpSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { action, named, openCheckpoint, result } from '../probe/helpers.ts'
import { expect, test, waitForState } from '../rig/index.ts'
import { commit } from '../source/repository.ts'

const SAMPLE_APP = new URL('sample-app', import.meta.url)

async function swipeUp(page, selector) {
  const { x, y, width, height } = await page.locator(selector).boundingBox()
  const devtools = await page.context().newCDPSession(page)
  const touch = (type, touchPoints) => devtools.send('Input.dispatchTouchEvent', { type, touchPoints })
  const above = (up) => [{ x: x + width / 2, y: y + height - 20 - up }]
  await touch('touchStart', above(0))
  for (const up of [25, 50, 75, 100]) await touch('touchMove', above(up))
  await touch('touchEnd', [])
}

test('each silent bug of the sample app shows its cause in the first await @long', async ({
  tapline,
  phone,
}) => {
  test.slow()
  cpSync(SAMPLE_APP, tapline.root, { recursive: true })
  commit(tapline, {})
  const [status, { page }] = await Promise.all([
    tapline.json('start', '--no-tunnel', '--no-open', '--', process.execPath, 'server.cjs'),
    phone({ timezoneId: 'America/Los_Angeles' }),
  ])
  await page.goto(status.pairUrl)
  await waitForState(page)
  await page.evaluate(() => localStorage.setItem('tip', '2,50'))
  await page.reload()
  const shown = page.locator('#shown')

  /** The person taps Start, meets the bug and answers. What `await` then prints must hold each cause. */
  function reproduce(bug: string, steps: () => Promise<unknown>, ...causes: RegExp[]) {
    return test.step(bug, async () => {
      const attempt = await openCheckpoint(tapline)
      await action(page, 'start').tap()
      await steps()
      await action(page, 'toggle').tap()
      await result(page, 'reproduced').tap()
      const { stdout } = await tapline.run('await', attempt)
      for (const cause of causes) expect.soft(stdout).toMatch(cause)
      expect.soft(Buffer.byteLength(stdout)).toBeLessThanOrEqual(4096)
    })
  }

  async function tapAndSee(selector, text) {
    await page.tap(selector)
    await expect(shown).toHaveText(text)
  }

  // Only a phone's first attempt tells its settings.
  await reproduce(
    'a setting of the phone',
    () => tapAndSee('#pickup', 'Pickup on day 9'),
    /This phone: .*America\/Los_Angeles \(UTC-[78]\)/,
  )

  await reproduce(
    'stored data',
    () => tapAndSee('#tip', 'Tip: 0'),
    /read localStorage tip .*2,50 +public\/app\.js:9/,
  )

  await reproduce(
    'a failed subresource',
    () => Promise.all([page.waitForResponse('**/rye.jpg'), page.tap('#photo')]),
    /GET \/photos\/rye\.jpg 404/,
  )

  await reproduce(
    'a worker',
    async () => {
      await page.tap('#points')
      await tapline.waitForEvent((event) => event.worker && event.kind === 'error')
    },
    /\[worker points\.js\] .*TypeError.*reading 'length'.* public\/points\.js:3/,
  )

  await reproduce(
    'a blocked swipe',
    async () => {
      await swipeUp(page, '#breads')
      await tapline.waitForEvent(named('swipe'))
    },
    /swipe up 100px on .*nothing scrolled; touchmove was prevented .*app\.js:35/,
  )

  await reproduce(
    'an invisible cover',
    () => page.tap('#coupon', { force: true }),
    /tap div#toast.*invisible \(its opacity is 0\) and covers button#coupon "Use coupon"/,
  )

  await reproduce(
    'form validation',
    () => page.tap('#deliver'),
    /form stopped by validation: input#postcode.*required/,
  )

  await reproduce(
    'a freeze',
    () => tapAndSee('#sort', 'Sorted'),
    /freeze: the page was blocked for [\d.]+s after a touch on button#sort "Sort by price"/,
  )

  await reproduce(
    'a document’s 500',
    async () => {
      await page.tap('#receipt')
      await page.waitForURL('**/receipt')
    },
    /POST \/receipt 500 .*Sorry, try later\n.*server: TypeError: .*reading 'email'.* server\.cjs:9\n/,
  )

  await page.goto(new URL('/hours/', page.url()).href)
  await page.evaluate(() => navigator.serviceWorker.ready)
  const hours = 'public/hours/hours.js'
  tapline.write(hours, readFileSync(join(tapline.root, hours), 'utf8').replace('until 5', 'until 6'))
  await page.reload()
  await reproduce(
    'stale code',
    () => expect(shown).toHaveText('Open until 5'),
    /hours\.js was edited, but this phone has not fetched it.*tapline reload --hard/,
  )
  await tapline.run('reload', '--hard')
  await expect(shown).toHaveText('Open until 6')
  expect(await page.evaluate(() => localStorage.getItem('tip'))).toBe('2,50')
})
