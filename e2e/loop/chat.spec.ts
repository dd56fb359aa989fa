import { devices } from '@playwright/test'
import { expect, html, test, waitForState } from '../rig/index.ts'

const APP = { '/': html(`<button id="pay" onclick="tapline.log('pay')">Pay</button>`) }
const ASK = ['checkpoint', '--phase', 'pre-fix', '--title', 'Pay', '--expect', 'pay']

test('with two phones, each row names its own, and the one that was used is replayed @long', async ({
  tapline,
  paired,
  phone,
}) => {
  const { page: idle, status } = await paired(APP)
  const { page } = await phone({ userAgent: devices['iPhone 13'].userAgent })
  await page.goto(status.pairUrl)
  await waitForState(page)
  await tapline.run(...ASK)
  await idle.evaluate(() => tapline.log('pay'))
  await tapline.waitForEvent(({ name }) => name === 'pay')
  await page.locator('[data-action=start]').tap()
  await page.locator('#pay').tap()
  await tapline.run('answer', 'a1', 'Didn’t happen')

  const report = await tapline.json('await')
  expect([report.result, Object.values(report.senders)]).toEqual(['not_reproduced', ['iPhone', 'Pixel 7']])
  expect((await tapline.run('await')).stdout).toMatch(/\[Pixel 7\] pay.*\[iPhone\] pay/s)
  await tapline.run(...ASK, '--since', '5m')
  await tapline.run('answer', 'a2', 'reproduced')
  await tapline.run('await', 'a2')
  expect((await tapline.json('replay', 'a2')).result).toBe('reproduced')
})

test('neither the agent’s own run nor a page that has left speaks for the phone', async ({
  tapline,
  paired,
}) => {
  const { page, status } = await paired(APP)
  await tapline.run('observe', '--phase', 'capture', '--', process.execPath, '-p', '"[tapline] pay"')
  await tapline.run(...ASK, '--since', '5m')
  await page.goto('about:blank')
  await tapline.waitForEvent(({ name }) => name === 'pagehide')
  await tapline.run('answer', 'a2', 'reproduced')
  const { evidence, timeline } = await tapline.json('await', 'a2')
  expect(evidence).toMatchObject({ complete: false, reasons: ['not_flushed'], missing: ['pay'] })
  expect(timeline.filter(({ kind }) => kind === 'probe')).toEqual([])

  await tapline.run(...ASK)
  await tapline.run('stop')
  for (const command of ['await', 'status'])
    expect(JSON.stringify(await tapline.json(command))).toContain(
      `tapline start <port> --session ${status.session} --no-tunnel`,
    )
})
