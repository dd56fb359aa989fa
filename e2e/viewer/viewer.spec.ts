import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import jsQR from 'jsqr'
import { PNG } from 'pngjs'
import { isRunning } from '../cloudflare/processes.ts'
import { CHECKPOINT, pay, test, work } from '../loop/shop.ts'
import { expect, waitForState } from '../rig/index.ts'
import { checkBothThemes, DESKTOP, post, writeRecording } from './helpers.ts'

test.use(DESKTOP)

async function scan(page) {
  const { data, width, height } = PNG.sync.read(await page.getByRole('img', { name: 'QR code' }).screenshot())
  return jsQR(new Uint8ClampedArray(data), width, height)?.data
}

const drawnSeqs = (page) =>
  page.locator('.row').evaluateAll((rows) => rows.map((row) => Number(row.dataset.seq)))

test('the viewer pairs a phone, shows the bug live, takes an answer and compares before with after', async ({
  tapline,
  shop,
  phone,
  page,
}) => {
  const status = await tapline.json('start', shop.port, '--no-tunnel', '--no-open')
  const [elsewhere, faults] = [[], []]
  page.on('request', (request) => request.url().startsWith(status.localUrl) || elsewhere.push(request.url()))
  page.on('pageerror', (error) => faults.push(error))
  await page.goto(status.viewerUrl)
  await page.emulateMedia({ colorScheme: 'dark' })
  const device = await phone()
  await device.page.goto(await scan(page))
  await waitForState(device.page)
  await expect(page.getByRole('button', { name: /^Pairing/ })).toContainText('1 device')

  await tapline.run('note', 'H1', 'touchend and click both submit')
  await tapline.run('checkpoint', ...CHECKPOINT)
  await work(device.page, () => pay(device.page, 'Failed'), 'reproduced')
  await expect(page.locator('.heading:not(.outside)', { hasText: 'a1' })).toContainText(
    /Reproduced.*via device.*evidence complete/,
  )
  // The page's own request and the two orders.
  await expect(page.locator('.row[data-kind=network] .bar')).toHaveCount(3)
  await page.locator('.row', { hasText: 'orders 409' }).click()
  await expect(page.locator('.detail')).toContainText('Request body')
  await page.locator('.row[data-kind=error]').click()
  await expect(page.locator('.hit')).toContainText("throw new Error('duplicate order')")
  await expect(page.locator('.detail')).toContainText('src/checkout.ts:15')

  await shop.fix()
  await expect(device.page.locator('#result')).toBeEmpty()
  await waitForState(device.page)
  const reloaded = device.page.waitForEvent('load')
  await tapline.run('checkpoint', '--again', 'a1', '--phase', 'post-fix')
  await reloaded
  await device.page.locator('[data-action=start]').tap()
  await pay(device.page, 'Paid')
  await page.getByRole('button', { name: /^Pairing/ }).click()
  await expect(page.getByRole('region', { name: 'Pairing' })).toContainText(/Pixel 7.*Connected/)
  await page.getByRole('button', { name: 'Not sure' }).click()
  await expect(page.getByRole('alert')).toContainText('needs a note')
  await checkBothThemes(page, 'timeline')
  await page.getByLabel('Note').fill('One order this time')
  await page.getByRole('button', { name: 'Fixed' }).click()
  expect(await tapline.json('await', 'a2')).toMatchObject({
    result: 'passed',
    via: 'viewer',
    note: 'One order this time',
    evidence: { complete: true },
  })

  await page.getByRole('button', { name: /^Pairing/ }).click()
  await page.getByRole('button', { name: 'Before and after' }).click()
  const { verdict, reasons } = await tapline.json('verdict')
  await expect(page.locator('.verdict h2')).toHaveText(new RegExp(verdict.replace('_', ' '), 'i'))
  await expect(page.locator('.verdict')).toContainText(reasons[0].replaceAll('`', ''))
  await expect(page.getByRole('row', { name: 'duplicate order' })).toContainText(/1×.*never/)
  await expect(page.locator('.column .row[data-kind=probe]')).toHaveCount(3)
  await checkBothThemes(page, 'compare')

  await tapline.run('screenshot')
  await page.getByRole('button', { name: 'Timeline' }).click()
  await page.getByLabel('Filter by device').selectOption({ index: 1 })
  await page.locator('.chip[data-kind=look]').click()
  await page.locator('.row').click()
  await expect
    .poll(() => page.locator('.detail img').evaluate((image) => image.naturalWidth))
    .toBeGreaterThan(0)
  expect([elsewhere, faults]).toEqual([[], []])

  // What a real phone recorded is handed on whole, and names no folder of this computer.
  const { file } = await tapline.json('sessions', 'export')
  const secrets = [status.pairUrl, status.reportUrl, status.viewerUrl].map((url) => url.split(/[/=]/).pop())
  for (const hidden of [tapline.root, tapline.home, ...secrets])
    expect(readFileSync(file, 'utf8')).not.toContain(hidden)
  const { id } = await tapline.json('sessions', 'import', file)
  expect(await tapline.json('verdict', '--session', id)).toMatchObject({ verdict, reasons })
  const { seq } = tapline.events((line) => line.kind === 'look')[0]
  const images = await Promise.all(
    [id, status.session].map((session) => tapline.json('show', seq, '--session', session)),
  )
  expect(images[0].image).not.toBe(images[1].image)
  expect(readFileSync(images[0].image)).toEqual(readFileSync(images[1].image))
})

test('it follows the tail, keeps text as text, and after a crash has each event once and the new address @posix @long', async ({
  tapline,
  cloudflare,
  page,
}) => {
  const { localUrl, viewerUrl, pairUrl, pid } = await tapline.json('start', '--no-open')
  const policy = (await page.goto(viewerUrl)).headers()['content-security-policy']
  expect(policy).toMatch(/^default-src 'none'; script-src 'self'; style-src 'self';/)
  expect(await scan(page)).toBe(pairUrl)
  const steps = (from, count) =>
    Array.from({ length: count }, (_, index) => ({ probe: 'step', n: from + index }))
  const step = (n) => page.locator('.row', { hasText: `step {n:${n}}` })
  await post(localUrl, ...steps(0, 100))
  await expect(step(99)).toBeInViewport()
  await page.locator('.scroller').hover()
  await page.mouse.wheel(0, -600)
  await expect(page.getByRole('button', { name: 'Follow new events' })).toBeVisible()
  await post(localUrl, ...steps(100, 50))
  await expect(page.locator('.chip[data-kind=probe]')).toHaveText('probe 150')
  await expect(step(60)).toBeInViewport()
  await page.getByRole('button', { name: 'Follow new events' }).click()
  await expect(step(149)).toBeInViewport()

  process.kill(pid, 'SIGKILL')
  await expect(page.getByRole('alert')).toContainText('tapline view')
  const again = await tapline.json('start', '--no-open')
  const markup = '<img src=x onerror="document.title=1"></script>\x1b[31m'
  await post(localUrl, ...steps(150, 10), {
    probe: markup,
    hypothesis: 'H2',
    deep: `${'x'.repeat(900)} Needle ${markup}`,
  })
  await expect(page.locator('.chip[data-kind=probe]')).toHaveText('probe 161')
  await expect(page.getByRole('alert')).toBeHidden()
  expect(again.pairUrl).not.toBe(pairUrl)
  expect(cloudflare.pids().length).toBeGreaterThan(0)
  await expect.poll(() => scan(page)).toBe(again.pairUrl)

  await page.getByLabel('Filter by hypothesis').selectOption('H2')
  await expect(page.locator('.row')).toHaveCount(1)
  await page.getByRole('button', { name: 'Clear' }).click()
  await page.keyboard.press('/')
  await page.keyboard.type('needle')
  await expect(page.locator('footer')).toContainText('1 event found')
  await page.locator('.row').click()
  await page.reload()
  await expect(page.locator('.row')).toHaveCount(1)
  await expect(page.locator('.row')).toContainText(
    '<img src=x onerror="document.title=1"></script>\\u001b[31m',
  )
  await expect(page.locator('.detail')).toContainText('Needle <img src=x')
  await expect(page.locator('.timeline img')).toHaveCount(0)
  await expect(page.getByRole('button', { name: 'Delete' })).toBeDisabled()
})

test('with no relay it draws 100,000 events by keyboard, manages recordings, and ends by itself @long', async ({
  tapline,
  page,
}) => {
  tapline.env.TAPLINE_VIEWER_IDLE_SECONDS = '4'
  const { viewerUrl } = await tapline.json('view', '--no-open')
  await page.goto(viewerUrl)
  await expect(page.getByText('No recordings yet')).toBeVisible()
  const { pid } = JSON.parse(readFileSync(join(tapline.home, 'viewer.json'), 'utf8'))

  const drafts = Array.from({ length: 100_000 }, (_, n) => ({ kind: 'probe', name: 'tick', data: { n } }))
  drafts[70_000] = { kind: 'error', name: 'error', data: { message: 'boom' } }
  drafts[70_001] = { kind: 'gap', name: 'overflow', data: { lost: 12 } }
  const folder = writeRecording(tapline.home, 'flood-1', drafts)
  await expect(page.locator('footer')).toContainText('100,000 events listed')
  expect((await tapline.json('view', 'flo', '--no-open')).viewerUrl).toBe(`${viewerUrl}&recording=flood-1`)
  await page.keyboard.press('e')
  await expect(page.locator('.detail')).toContainText('boom')
  await expect(page.locator('.row.error')).toBeFocused()
  await expect(page.getByText('12 events lost')).toBeInViewport()
  expect((await drawnSeqs(page)).length).toBeLessThan(80)
  await page.reload()
  await expect(page.locator('.detail')).toBeInViewport()
  await expect(page.locator('footer')).toContainText('100,000 events listed')
  for (const [key, seq] of [
    ['End', 100_000],
    ['ArrowUp', 99_999],
  ]) {
    await page.keyboard.press(key)
    await expect(page.locator(`[data-seq="${seq}"]`)).toBeFocused()
    await expect(page.locator(`[data-seq="${seq}"]`)).toBeInViewport()
  }
  await page.keyboard.press('Enter')
  await expect(page.locator('.detail')).toContainText('"n": 99998')
  await page.getByRole('button', { name: 'Copy path' }).click()
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toBe(folder)

  const small = writeRecording(tapline.home, 'small-1', drafts.slice(0, 3))
  await page.getByRole('link', { name: 'small-1' }).click()
  await expect.poll(() => drawnSeqs(page)).toEqual([1, 2, 3])
  await page.getByRole('button', { name: 'Rename' }).click()
  await page.keyboard.type('<b>Three</b>\n')
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('<b>Three</b>')
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('link', { name: 'Export' }).click(),
  ])
  expect(await tapline.json('sessions', 'import', await download.path())).toMatchObject({
    events: 3,
    name: '<b>Three</b>',
  })
  await page.getByRole('button', { name: 'Delete' }).click()
  await page.getByRole('dialog').getByRole('button', { name: 'Delete' }).click()
  await expect(page.getByRole('navigation').getByRole('link')).toHaveCount(2)
  expect(existsSync(small)).toBe(false)

  const { origin } = new URL(viewerUrl)
  for (const path of ['/', '/api/recordings', '/api/recordings/flood-1/rows'])
    expect((await fetch(origin + path)).status).toBe(401)
  await page.goto(origin)
  await expect(page.getByText('tapline view')).toBeVisible()
  await page.close()
  await expect.poll(() => isRunning(pid)).toBe(false)
})
