import { expect, html, test, waitForState } from '../rig/index.ts'
import { action, attach, named, openCheckpoint, preview, result, settle } from './helpers.ts'

const SHOP = { '/': html('<button id="pay">Pay</button>') }
const attachedTo = (tapline) => tapline.events(named('screenshot')).map(({ attempt }) => attempt)

test('a report that is slow to write covers the minute before the card was opened', async ({
  paired,
  tapline,
}) => {
  const { page } = await paired(SHOP)
  await page.clock.install()
  await page.reload()
  await waitForState(page)
  await action(page, 'toggle').tap()
  await attach(page, await page.screenshot())
  await expect(preview(page)).toBeVisible()
  await page.clock.fastForward(90_000)
  await action(page, 'report').tap()

  const { stdout } = await tapline.run('await', '--report')
  expect(stdout).toContain('attached by the person')
  const [{ at, data }] = tapline.events(named('opened'))
  expect(at - data.lookback.since).toBeGreaterThanOrEqual(150_000)
})

test('a screenshot waits out a lost connection, and belongs to its own answer alone @long', async ({
  paired,
  tapline,
}) => {
  const { page } = await paired(SHOP)
  const picture = await page.screenshot()
  const attempt = await openCheckpoint(tapline, '--no-reload')
  await action(page, 'start').tap()
  await action(page, 'toggle').tap()
  await attach(page, picture)
  await action(page, 'remove').tap()
  await expect(preview(page)).toBeHidden()

  await page.context().setOffline(true)
  await attach(page, picture)
  await expect(preview(page)).toBeVisible()
  await result(page, 'reproduced').tap()
  await page.context().setOffline(false)
  expect((await tapline.run('await', attempt)).stdout).toContain('attached by the person')
  expect(attachedTo(tapline)).toEqual([attempt])

  await page.reload()
  await settle(tapline, page)
  await action(page, 'toggle').tap()
  await attach(page, picture)
  await action(page, 'attachLate').tap()
  await expect.poll(() => attachedTo(tapline)).toEqual([attempt, attempt])

  await page.reload()
  await settle(tapline, page)
  await action(page, 'toggle').tap()
  await action(page, 'report').tap()
  const { stdout } = await tapline.run('await', '--report')
  expect(stdout).toContain('a2 reproduced')
  expect(stdout).not.toContain('attached by the person')
})

test('the card says that the link has ended once the session is stopped', async ({ paired, tapline }) => {
  const { page } = await paired(SHOP)
  await tapline.json('stop')
  await expect(action(page, 'toggle')).toContainText('Ended')
  await action(page, 'toggle').tap()
  await expect(page.getByText('This link has ended.')).toBeVisible()
})

test('an answer given on a link that has ended follows the phone to the new link', async ({
  paired,
  tapline,
}) => {
  const { page } = await paired(SHOP)
  const attempt = await openCheckpoint(tapline, '--no-reload')
  await action(page, 'start').tap()
  const { pairUrl } = await tapline.json('restart', '--rotate')
  await expect(action(page, 'toggle')).toContainText('Ended')
  await action(page, 'toggle').tap()
  await result(page, 'reproduced').tap()
  await expect(page.getByText('Your answer is kept. Ask for a new link')).toBeVisible()

  await page.goto(pairUrl)
  expect(await tapline.json('await', attempt)).toMatchObject({ result: 'reproduced' })
})

test('a double tap on a badge that has dodged a bar presses nothing on the card', async ({ paired }) => {
  const bar = '<button style="position:fixed;left:0;bottom:0;width:100%;height:56px">Tabs</button>'
  const { page } = await paired({ '/': html(bar) })
  const height = page.viewportSize().height
  const bottomOfBadge = async () => {
    const box = await action(page, 'toggle').boundingBox()
    return box.y + box.height
  }
  await expect.poll(bottomOfBadge).toBeLessThan(height - 56)
  const isCardExposed = await action(page, 'toggle').evaluate((badge) => {
    const { x, y, width, height } = badge.getBoundingClientRect()
    const place = { clientX: x + width / 2, clientY: y + height / 2 }
    badge.dispatchEvent(new MouseEvent('click', { bubbles: true, composed: true, detail: 1, ...place }))
    return !!badge.getRootNode().elementFromPoint(place.clientX, place.clientY).closest('[role=dialog]')
  })
  await expect(action(page, 'report')).toBeVisible()
  expect(isCardExposed).toBe(false)
})
