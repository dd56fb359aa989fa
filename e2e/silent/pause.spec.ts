import { once } from 'node:events'
import { WebSocketServer } from 'ws'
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

async function begin(page, tapline) {
  await openCheckpoint(tapline)
  await action(page, 'start').tap()
  await tapline.waitForEvent(({ kind, name }) => kind === 'film' && name === 'snapshot')
}

/** The scripts are also written to the project, so that they are traced. */
function serve({ paired, tapline }, body, scripts) {
  for (const [path, code] of Object.entries(scripts)) tapline.write(path.slice(1), code)
  return paired({ '/': html(`${body}<script src="/app.js"></script>`), ...scripts })
}

/** Pauses, and opens the app at a new address. There only the relay's first reply tells of the pause, so it is held back. */
async function inheritPause({ page, status }, tapline, meanwhile) {
  await tapOnCard(page, action(page, 'pause'))
  await tapline.waitForEvent(named('paused'))
  let release = () => {}
  const released = new Promise((resolve) => (release = resolve))
  await page.route('**/sync', (route) => released.then(() => route.continue()))
  await page.goto(status.pairUrl.replace(new URL(status.pairUrl).hostname, 'second.test'))
  for (const module of ['screen', 'steps'])
    await page.waitForFunction(`performance.getEntries().some(({ name }) => name.endsWith("/${module}.js"))`)
  await page.evaluate('new Promise((painted) => requestAnimationFrame(() => requestAnimationFrame(painted)))')
  await meanwhile()
  release()
  await waitForState(page, 'paused')
  await page.unrouteAll({ behavior: 'ignoreErrors' })
}

/** App code: `startSaving` opens a socket and starts an async call, and `finish` ends that call. */
const OUTLASTING = `let finish
async function save(draft) {
  await new Promise((resolve) => (finish = resolve))
  return 1
}
function startSaving(text) {
  const socket = new WebSocket('ws://' + location.host + '/chat?room=' + text)
  save({ [text]: text }).then(function afterSaving() { socket.send('saved') })
}`

const nextSocket = ({ server }) => once(new WebSocketServer({ server }), 'connection')

test('what a page recorded before it learned of a pause is never sent @long', async ({ paired, tapline }) => {
  const phone = await serve({ paired, tapline }, '<h1>Home</h1><input>', {
    '/app.js': `${OUTLASTING}
function show(text) { document.querySelector('h1').textContent = text; startSaving(text) }
if (location.hostname === 'second.test') show('PRIVATE'.toLowerCase() + '-diary')`,
  })
  const { page, status, app } = phone
  const opened = nextSocket(app)
  await inheritPause(phone, tapline, () => page.locator('body > input').pressSequentially('private-draft'))
  await opened
  await retitle(page, 'After the pause')
  await tapOnCard(page, action(page, 'unpause'))
  await begin(page, tapline)
  await page.evaluate('finish()')
  await answer(page, tapline)

  expect(recorded(status)).toContain('After the pause')
  expect(tapline.events(({ data }) => data?.body === 'saved')).toHaveLength(1)
  expect(recorded(status)).not.toMatch(/private-(diary|draft)/)
  // Findings and the verdict need to know which scripts the page loaded, even in a pause.
  const { stream } = await tapline.waitForEvent(named('answered'))
  expect(
    tapline.events((line) => line.stream === stream && line.kind === 'trace' && line.data.loaded),
  ).toHaveLength(1)
})

test('what a worker began in a pause stays out of the record when it ends later @long', async ({
  paired,
  tapline,
}) => {
  const { page, status, app } = await serve({ paired, tapline }, '<h1>Notes</h1>', {
    '/app.js': `window.worker = new Worker('/worker.js')`,
    '/worker.js': `${OUTLASTING}\nonmessage = ({ data }) => (data ? startSaving(data) : finish())`,
  })
  const opened = nextSocket(app)
  await begin(page, tapline)
  await tapOnCard(page, action(page, 'pause'))
  await page.evaluate(`worker.postMessage('private-diary')`)
  await opened
  await tapOnCard(page, action(page, 'unpause'))
  await page.evaluate(`worker.postMessage('')`)
  await tapline.waitForEvent(({ data }) => data?.body === 'saved')
  await tapline.waitForEvent(({ kind, worker, data }) => kind === 'trace' && worker && data.described > 0)
  await answer(page, tapline)

  expect((await tapline.run('calls', 'a1')).stdout).toContain('afterSaving')
  expect(recorded(status)).not.toContain('private-diary')
})

test('a number field keeps text from a pause hidden while that text is not a number @long', async ({
  paired,
  tapline,
}) => {
  const { page, status } = await paired({ '/': html('<h1>Salary</h1><input type="number">') })
  const field = page.locator('body > input')
  await begin(page, tapline)
  await tapOnCard(page, action(page, 'pause'))
  await field.pressSequentially('86753091-')
  await tapOnCard(page, action(page, 'unpause'))
  await field.press('End')
  await field.press('Backspace')
  await answer(page, tapline)

  expect((await tapline.run('screen', 'a1')).stdout).toContain('••••')
  expect(recorded(status)).not.toContain('86753091')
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
  await begin(page, tapline)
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
