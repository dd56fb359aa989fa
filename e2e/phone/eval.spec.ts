import { action, named, openCheckpoint, pastedApp, result } from '../probe/helpers.ts'
import { expect, html, test, waitForState } from '../rig/index.ts'

const RELAY = ['--no-tunnel', '--no-open']

test('a pasted probe runs code only for the relay that the person allowed @long', async ({
  tapline,
  site,
  phone,
}) => {
  const { reportUrl } = await tapline.json('start', ...RELAY)
  const { page } = await phone()
  await page.goto((await site(pastedApp(reportUrl))).url)
  await waitForState(page)
  const count = (project) => project.run('eval', 'window.runs = (window.runs || 0) + 1')

  expect((await count(tapline)).stderr).toContain('The card is asking them now')
  await expect(page.getByRole('dialog')).toContainText(new URL(reportUrl).host)
  await action(page, 'deny').tap()
  expect((await count(tapline)).stderr).toContain('chose not to')
  expect(await page.evaluate('window.runs')).toBeUndefined()

  await page.reload()
  await waitForState(page)
  await count(tapline)
  await action(page, 'allow').tap()
  await tapline.waitForEvent(named('eval_allowed'))
  await page.reload()
  await waitForState(page)
  expect(await count(tapline)).toMatchObject({ code: 0, stdout: '1\n' })

  const other = tapline.anotherProject()
  const { pairUrl } = await other.json('start', ...RELAY)
  await tapline.run('stop')
  await action(page, 'toggle').tap()
  await page.locator('tapline-indicator [name=address]').fill(pairUrl)
  await action(page, 'connect').tap()
  await other.json('await', '--device')
  expect((await count(other)).stderr).toContain('The card is asking them now')
  expect(await page.evaluate('window.runs')).toBe(1)
})

test('an expression is served once, to its page, and a loop in it is stopped @long', async ({
  paired,
  tapline,
}) => {
  const { page, status } = await paired({ '/': html() })
  const sync = (key) =>
    fetch(`${status.reportUrl}/sync`, {
      method: 'POST',
      body: JSON.stringify({
        v: 1,
        id: 1,
        key,
        stream: 's',
        startedAt: 0,
        sentAt: 0,
        last: 0,
        rev: 0,
        info: { platform: 'h5' },
        batches: [],
      }),
    })
  const served = page.waitForResponse('**/modules/eval/*')
  const waiting = tapline.json('eval', 'new Promise((resolve) => { window.finish = resolve })')
  const url = (await served).url()
  expect((await fetch(url)).status).toBe(404)
  expect(await (await sync('another-holder-of-the-key')).text()).not.toContain('finish')
  await page.waitForFunction('window.finish')
  await page.evaluate('finish(7)')
  const { value, device } = await waiting
  expect(value).toBe(7)

  const { threw } = await tapline.json('eval', 'while (true) try { for (;;); } catch {}', '--device', device)
  expect(threw).toMatchObject({ name: 'RangeError', message: expect.stringContaining('stopped a loop') })
  expect(await tapline.json('eval', '{ alive: true }', '--device', device)).toMatchObject({
    value: { alive: true },
  })
})

test('a policy that shuts out the relay’s scripts is named, and storage works in a light session @long', async ({
  tapline,
  site,
  phone,
}) => {
  const { reportUrl } = await tapline.json('start', '--light', ...RELAY)
  const routes = pastedApp(reportUrl)
  const policy = `<meta http-equiv="Content-Security-Policy" content="script-src 'self'">`
  const app = await site({ ...routes, '/': routes['/'].replace('<head>', `<head>${policy}`), '/sw.js': '' })
  const { page } = await phone()
  await page.goto(app.url)
  await waitForState(page)
  await tapline.run('eval', '1')
  await action(page, 'allow').tap()
  expect((await tapline.run('eval', '1')).stderr).toContain('add the relay’s address to script-src')

  await page.evaluate(
    "navigator.serviceWorker.register('/sw.js').then(() => navigator.serviceWorker.ready).then(() => 0)",
  )
  expect((await tapline.json('storage')).items).toMatchObject([
    { area: 'serviceWorker', key: '/', value: { active: '/sw.js' } },
  ])
  const attempt = await openCheckpoint(tapline, '--no-reload')
  await result(page, 'reproduced').tap()
  await tapline.json('await', attempt)
  expect((await tapline.run('storage', '--attempt', attempt)).stderr).toContain('--light')
})
