import { cpSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { expect, test } from '../rig/index.ts'
import { DESKTOP } from './helpers.ts'

const RECORDING = fileURLToPath(
  new URL('../promises/fixtures/format-1-later/recordings/screen', import.meta.url),
)

test('the player keeps the rows’ time, and leaves the list room in a narrow window', async ({
  tapline,
  browser,
}) => {
  cpSync(RECORDING, join(tapline.home, 'recordings/screen'), { recursive: true })
  const { viewerUrl } = await tapline.json('view', 'screen', '--no-open')
  const { timeline } = await tapline.json('await', 'a1', '--session', 'screen')
  const { seq } = timeline.find(({ name }) => name === 'click')
  const page = await (await browser.newContext(DESKTOP)).newPage()
  await page.goto(`${viewerUrl}&event=${seq}`)
  const row = page.locator(`[data-seq="${seq}"]`)
  await expect(page.locator('.caption')).toContainText('click')
  // The film shows the moment just after the event.
  const [rowTime, filmTime] = [
    await row.locator('.time').innerText(),
    await page.locator('.clock').innerText(),
  ]
  expect(filmTime - rowTime).toBeCloseTo(0.05, 2)

  await expect(row).toBeFocused()
  await page.setViewportSize({ width: 420, height: 860 })
  const list = page.locator('.scroller')
  for (const part of [row, list, page.locator('.glass')]) await expect(part).toBeInViewport({ ratio: 0.99 })
  expect((await list.boundingBox()).height).toBeGreaterThan(12 * (await row.boundingBox()).height)
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(420)

  await page.evaluate(() => scrollTo(0, 0))
  await page.keyboard.press('.')
  await expect(page.locator('[data-reached]')).toBeInViewport({ ratio: 0.99 })
  await page.getByRole('slider').press('/')
  await expect(page.getByRole('searchbox')).toBeFocused()
  await page.context().close()
})
