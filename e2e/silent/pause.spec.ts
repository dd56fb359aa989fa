import { action, named, openCheckpoint, result } from '../probe/helpers.ts'
import { expect, html, test, waitForState } from '../rig/index.ts'
import { recorded } from './recorded.ts'

async function tapOnCard(page, button) {
  if (!(await button.isVisible())) await action(page, 'toggle').tap()
  await button.tap()
}

async function answer(page, tapline) {
  await tapOnCard(page, result(page, 'reproduced'))
  await expect.poll(async () => (await tapline.json('await', 'a1')).deep?.state).toBe('sent')
}

const retitle = (page, text) =>
  page.locator('h1').evaluate((title, text) => title.replaceChildren(text), text)

test('what a page recorded before it learned of a pause is never sent @long', async ({ paired, tapline }) => {
  const script = `function show(text) { document.querySelector('h1').textContent = text }
if (location.hostname === 'second.test') show('PRIVATE'.toLowerCase() + '-diary')`
  tapline.write('app.js', script)
  const { page, status } = await paired({
    '/': html('<h1>Home</h1><script src="/app.js"></script>'),
    '/app.js': script,
  })
  await tapOnCard(page, action(page, 'pause'))
  await tapline.waitForEvent(named('paused'))

  // At a new address only the relay's first reply tells of the pause, and here the screen's recorder arrives first.
  await page.route('**/sync', async (route) => {
    await page.waitForFunction('performance.getEntries().some(({ name }) => name.endsWith("/screen.js"))')
    await page.evaluate(
      'new Promise((painted) => requestAnimationFrame(() => requestAnimationFrame(painted)))',
    )
    await route.continue()
  })
  await page.goto(status.pairUrl.replace(new URL(status.pairUrl).hostname, 'second.test'))
  await waitForState(page, 'paused')
  await page.unrouteAll({ behavior: 'ignoreErrors' })
  await retitle(page, 'After the pause')
  await tapOnCard(page, action(page, 'unpause'))
  await openCheckpoint(tapline)
  await action(page, 'start').tap()
  await answer(page, tapline)

  expect(recorded(status)).toContain('After the pause')
  expect(recorded(status)).not.toContain('private-diary')
})

test('the screen up to a pause is sent with an answer that is given in the pause @long', async ({
  paired,
  tapline,
}) => {
  const { page } = await paired({ '/': html('<h1>Idle</h1>') })
  await openCheckpoint(tapline)
  await action(page, 'start').tap()
  await tapline.waitForEvent(({ kind, name }) => kind === 'film' && name === 'text')
  await action(page, 'toggle').tap()
  await retitle(page, 'Total 42')
  await action(page, 'pause').tap()
  await retitle(page, 'In the pause')
  await answer(page, tapline)

  expect((await tapline.run('await', 'a1')).stdout).toMatch(/screen +"Idle" .* "Total 42"/)
  const { stdout, stderr } = await tapline.run('screen', 'a1')
  expect(stdout + stderr).toContain('pause')
  expect(stdout).not.toMatch(/Idle|In the pause/)
})

test('a field that the app has emptied after a pause is recorded again @long', async ({
  paired,
  tapline,
}) => {
  const { page, status } = await paired({ '/': html('<h1>Notes</h1><input>') })
  const field = page.locator('body > input')
  await openCheckpoint(tapline)
  await action(page, 'start').tap()
  await tapline.waitForEvent(({ kind, name }) => kind === 'film' && name === 'snapshot')
  await tapOnCard(page, action(page, 'pause'))
  await field.pressSequentially('hidden')
  await tapOnCard(page, action(page, 'unpause'))
  await field.pressSequentially('still')
  await page.locator('h1').tap()
  await field.evaluate((input) => Object.assign(input, { value: '' }))
  await field.pressSequentially('shown')
  await answer(page, tapline)

  const steps = tapline.events(({ kind, name }) => kind === 'replay' && /^(secret|typed)$/.test(name))
  expect(steps.map(({ name }) => name)).toEqual(['secret', 'typed'])
  expect((await tapline.run('screen', 'a1')).stdout).toContain('shown')
  expect(recorded(status)).not.toContain('hiddenstill')
})
