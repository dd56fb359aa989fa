import { action, openCheckpoint, result, settle } from '../probe/helpers.ts'
import { expect, html, test, waitForState } from '../rig/index.ts'
import { recorded } from './recorded.ts'

const SHOP = { '/': html('<a id="next" href="/next">Next</a>'), '/next': html('<p>Second page</p>') }
const isDeep = (event) => event.deepN !== undefined
const save = (page, key, value = 'x') =>
  page.evaluate(([key, value]) => localStorage.setItem(key, value), [key, value])

async function answer(page) {
  if (!(await result(page, 'reproduced').isVisible())) await action(page, 'toggle').tap()
  await result(page, 'reproduced').tap()
}

test('the deep record leaves the phone only when the person takes part, and never from a pause', async ({
  paired,
  tapline,
}) => {
  const { page, status } = await paired(SHOP)
  const posted = []
  page.on('request', (request) => request.url().endsWith('/deep') && posted.push(request))
  await save(page, 'first', 'before-any-card')

  await test.step('an answer given elsewhere releases nothing', async () => {
    const attempt = await openCheckpoint(tapline)
    await expect(page.getByText('When you tap Start, answer or report, they also get')).toBeVisible()
    await settle(tapline, page)
    await tapline.run('answer', attempt, 'reproduced')
    const report = await tapline.json('await', attempt)
    expect(report.deep.state).toBe('withheld')
    expect(report.evidence.blind).toEqual([expect.stringContaining('the deep record')])
    expect(posted).toEqual([])
    expect(recorded(status)).not.toContain('before-any-card')
  })

  await test.step('an answer on the phone releases it, less the pause', async () => {
    const attempt = await openCheckpoint(tapline)
    await action(page, 'pause').tap()
    await save(page, 'second', 'during-the-pause')
    await page.evaluate(() => localStorage.removeItem('second'))
    await action(page, 'unpause').tap()
    await save(page, 'third', 'after-the-pause')
    expect(posted).toEqual([])
    await answer(page)
    expect((await tapline.json('await', attempt)).deep).toEqual({ state: 'sent' })
    expect(recorded(status)).toContain('before-any-card')
    expect(recorded(status)).toContain('after-the-pause')
    expect(recorded(status)).not.toContain('during-the-pause')
    expect(tapline.events((event) => event.kind === 'deep').map(({ name }) => name)).toEqual([
      'paused',
      'resumed',
      'sent',
    ])
  })

  await test.step('what follows the answer stays on the phone', async () => {
    await save(page, 'fourth', 'after-the-answer')
    await page.goto(new URL('/next', page.url()).href)
    await waitForState(page)
    await settle(tapline, page)
    await openCheckpoint(tapline)
    await action(page, 'start').tap()
    await save(page, 'fifth', 'after-start')
    await expect.poll(() => recorded(status)).toContain('after-start')
    expect(
      tapline.events((event) => isDeep(event) && event.name === 'write' && event.data.key === 'fourth'),
    ).toEqual([])
  })
})

test('it survives page loads, a lost connection and a restart, and the answer goes first @long', async ({
  paired,
  tapline,
}) => {
  const { page, network, status } = await paired(SHOP)
  const attempt = await openCheckpoint(tapline)
  await action(page, 'close').tap()
  const large = Array.from({ length: 200_000 }, (_, index) => `row ${index}`).join()
  await page.evaluate((value) => sessionStorage.setItem('large', value), large)
  await page.reload()
  await waitForState(page)
  await save(page, 'on-first-page')
  await page.evaluate(() => sessionStorage.clear())
  await expect
    .poll(() => page.evaluate(async () => (await indexedDB.databases()).map(({ name }) => name)))
    .toContain('tapline')
  await page.tap('#next')
  await waitForState(page)
  network.cut()
  await save(page, 'while-offline')
  expect(tapline.events(isDeep)).toEqual([])

  // Hold back the deep record's requests, as a slow link would.
  let open: () => void
  const opened = new Promise<void>((resolve) => (open = resolve))
  await page.route('**/deep', (route) => opened.then(() => route.continue()))
  await answer(page)
  network.restore()
  const first = await tapline.run('await', attempt)
  expect(first.stdout).toMatch(/^a1 reproduced.*Evidence complete.*More of the deep record is on its way/s)

  await tapline.run('restart', '--no-open')
  open()
  await expect
    .poll(async () => (await tapline.json('await', attempt)).deep, { timeout: 30_000 })
    .toEqual({ state: 'sent' })
  const { stdout } = await tapline.run('await', attempt)
  expect(stdout).toMatch(/on-first-page.*while-offline/s)
  expect(recorded(status)).toContain(large)
  await expect
    .poll(() =>
      page.evaluate(() => Object.keys(localStorage).filter((key) => key.startsWith('tapline:deep:'))),
    )
    .toEqual([])

  const { file } = await tapline.json('sessions', 'export', status.session)
  const imported = await tapline.json('sessions', 'import', file)
  const stored = await tapline.json(
    'storage',
    'on-first-page',
    '--attempt',
    attempt,
    '--session',
    imported.id,
  )
  expect(stored.items).toMatchObject([{ added: true, became: 'x' }])
})

test('a password that is typed and stored during a pause is masked on the next page @long', async ({
  paired,
  tapline,
}) => {
  const store =
    "localStorage.draft = JSON.stringify({ x: this.value }); localStorage.pair = btoa('ann:' + this.value)"
  const { page, status } = await paired({ '/': html(`<input type="password" oninput="${store}">`) })
  const attempt = await openCheckpoint(tapline)
  await action(page, 'pause').tap()
  await page.locator('input[type=password]').pressSequentially('Typed-in-pause')
  await page.reload()
  await action(page, 'unpause').tap()
  await page.reload()
  await waitForState(page)
  expect((await tapline.json('eval', 'localStorage.draft')).value).toMatch(/^\{"x":"\[masked 14 /)
  await answer(page)
  await tapline.run('await', attempt)
  expect((await tapline.run('storage', '--attempt', attempt)).stdout).toMatch(/draft.*masked 14/)
  expect(recorded(status)).not.toMatch(new RegExp(`Typed-in-pause|${btoa('ann:Typed-in-pause')}`))
})

test('a full buffer says from when the record is whole, and --light keeps none @long', async ({
  paired,
  tapline,
}) => {
  tapline.env.TAPLINE_MAX_DEEP_BYTES = '20000'
  const { page, app } = await paired(SHOP)
  const attempt = await openCheckpoint(tapline)
  for (let round = 0; round < 10; round++)
    await page.evaluate((round) => {
      for (let index = 0; index < 20; index++) localStorage.setItem(`${round}.${index}`, 'x'.repeat(300))
    }, round)
  await answer(page)
  expect((await tapline.run('await', attempt)).stdout).toMatch(/The deep record is whole only from \d\d:/)

  const stored = tapline.events(isDeep).length
  await tapline.json('start', app.port, '--light', '--no-open')
  await page.reload()
  const light = await openCheckpoint(tapline)
  await expect(page.getByText('Keystrokes and passwords are not recorded')).toBeVisible()
  await save(page, 'light')
  await answer(page)
  expect((await tapline.json('await', light)).deep.state).toBe('off')
  expect(tapline.events(isDeep)).toHaveLength(stored)
})
