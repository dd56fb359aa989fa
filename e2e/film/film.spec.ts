import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from '../hosts/mcp-client.ts'
import { action, openCheckpoint, result } from '../probe/helpers.ts'
import { expect, html, waitForState } from '../rig/index.ts'
import { checkBothThemes, DESKTOP } from '../viewer/helpers.ts'
import { BLUE, FINGER, filmIn, GREEN, isSnapshot, pixelsOf, RED, solidPng } from './helpers.ts'
import { SHOP } from './shop.ts'

const isAsset = ({ kind, name }) => kind === 'film' && name === 'asset'
const keptUrls = (tapline) =>
  tapline
    .events(isAsset)
    .map(({ data }) => data.url)
    .sort()

async function start(tapline, page) {
  await action(page, 'start').tap()
  await tapline.waitForEvent(isSnapshot)
}

async function answer(tapline, page, attempt, word = 'reproduced') {
  await action(page, 'toggle').tap()
  await result(page, word).tap()
  const { stdout } = await tapline.run('await', attempt)
  await expect.poll(async () => (await tapline.json('await', attempt)).deep.state).toBe('sent')
  return stdout
}

async function payOnce(tapline, page) {
  const attempt = await openCheckpoint(tapline)
  await start(tapline, page)
  await tapline.waitForEvent(({ kind, name }) => kind === 'film' && name === 'text')
  await page.tap('#pay')
  const flash = await tapline.waitForEvent(({ kind, data }) => kind === 'screen' && !!data.flashed)
  return { flash, told: await answer(tapline, page, attempt) }
}

async function openViewer(tapline, browser, ...id) {
  const page = await (await browser.newContext(DESKTOP)).newPage()
  await page.goto((await tapline.json('view', ...id, '--no-open')).viewerUrl)
  return page
}

test('a message of 300 ms is quoted, drawn, and played from an export with no dev server', async ({
  paired,
  tapline,
  browser,
}) => {
  const { page, app } = await paired(SHOP)
  expect(keptUrls(tapline)).toEqual([])
  const { flash, told } = await payOnce(tapline, page)
  expect(told).toMatch(/"Payment failed" shown for \d+ ms/)
  await expect.poll(() => keptUrls(tapline)).toEqual(expect.arrayContaining(['/banner.png', '/seat.png']))
  expect(keptUrls(tapline)).not.toContain('/unused.png')
  await tapline.run('stop')
  app.close()

  const { file: exported } = await tapline.json('sessions', 'export')
  const colleague = tapline.anotherProject()
  colleague.env.TAPLINE_HOME = join(colleague.root, 'home')
  const { id } = await colleague.json('sessions', 'import', exported)
  const [drawn, viewer] = await Promise.all([
    colleague.json(
      'screen',
      'a1',
      '--at',
      flash.seq,
      '--image',
      test.info().outputPath('flash.png'),
      '--session',
      id,
    ),
    openViewer(colleague, browser, id),
  ])
  expect(drawn).toMatchObject({
    text: expect.stringContaining('Payment failed'),
    aboutPicture: expect.stringContaining('tap #'),
  })
  expect(readFileSync(drawn.file).readUInt32BE(16)).toBe(page.viewportSize().width * 2)
  for (const colour of [RED, GREEN, BLUE]) expect(pixelsOf(drawn.file, colour)).toBeGreaterThan(10_000)
  expect(pixelsOf(drawn.file, FINGER)).toBeGreaterThan(500)

  const player = viewer.getByRole('complementary', { name: 'Screen' })
  const film = filmIn(player)
  await expect(film.locator('x-price b')).toHaveCSS('font-size', '28px')
  await expect(film.locator('#toast')).toHaveCount(0)
  await viewer.locator(`[data-seq="${flash.seq}"]`).click()
  await expect(film.locator('#toast')).toHaveText('Payment failed')
  // A rule that a script inserted, and two shorthands that the browser cannot give back.
  await expect(film.locator('#toast')).toHaveCSS('font-weight', '700')
  await expect(film.locator('h1')).toHaveCSS('font-style', 'italic')
  await expect(film.locator('section b')).toHaveCSS('border-left-width', '2px')
  await expect
    .poll(async () => pixelsOf(await player.locator('.glass').screenshot(), GREEN))
    .toBeGreaterThan(500)
  await viewer.keyboard.press('p')
  await expect(film.locator('#toast')).toHaveCount(0)
  await expect(player).toContainText('At the answer')
  await viewer.context().close()
})

test('the player works by keyboard, across pages and beside the fix, and the casefile and MCP get pictures @long', async ({
  paired,
  tapline,
  browser,
  mcp,
}) => {
  test.slow()
  const { page, app } = await paired({ ...SHOP }, { colorScheme: 'dark' })
  const { flash } = await payOnce(tapline, page)
  app.routes['/seat.png'] = (_request, response) =>
    response.writeHead(200, { 'content-type': 'image/png' }).end(solidPng(RED))
  await tapline.json('checkpoint', '--again', 'a1', '--phase', 'post-fix')
  await action(page, 'start').tap()
  await page.getByText('Receipt').tap()
  await tapline.waitForEvent((line) => isSnapshot(line) && line.attempt === 'a2')
  await page.goto(new URL('/', page.url()).href)
  await expect.poll(() => keptUrls(tapline).filter((url) => url === '/seat.png')).toHaveLength(2)
  await answer(tapline, page, 'a2', 'passed')

  const { file, pictures } = await tapline.json('casefile', '--out', 'docs/the case.md')
  expect(readFileSync(file, 'utf8')).toMatch(
    /\(the%20case-before\.png\).*\(the%20case-after\.png\).*personal data/s,
  )
  expect([pictures.before, pictures.after].map((one) => pixelsOf(one, GREEN) > 10_000)).toEqual([true, false])
  expect(pixelsOf(pictures.after, RED)).toBeGreaterThan(10_000)
  expect((await tapline.json('casefile', '--no-pictures')).markdown).not.toContain('.png)')

  const { call } = await mcp({ env: { PATH: process.env.PATH } })
  expect(await call('logs', { screen: 'image', attempt: 'a1', seq: flash.seq })).toMatchObject({
    image: 'image/png',
    text: expect.stringContaining('Payment failed'),
  })
  expect((await call('logs', { screen: 'text', attempt: 'a1' })).image).toBeUndefined()

  const viewer = await openViewer(tapline, browser)
  const player = viewer.getByRole('complementary', { name: 'Screen' })
  const film = filmIn(player)
  await expect(film.locator('body')).toHaveCSS('background-color', 'rgb(17, 17, 17)')
  await viewer.goto(`${viewer.url()}&event=${flash.seq}`)
  await expect(film.locator('#toast')).toBeVisible()
  await checkBothThemes(viewer, 'player')
  await viewer.keyboard.press(',')
  await expect(viewer.locator('[data-reached]')).toHaveCount(1)
  await player.getByRole('slider').press('Home')
  await expect(film.locator('#toast')).toHaveCount(0)

  const { seq } = tapline.events((line) => isSnapshot(line) && line.attempt === 'a2')[0]
  expect((await tapline.json('screen', 'a2', '--at', seq, '--image')).file).toMatch(/a2-screen-\d+\.png$/)
  await viewer.setViewportSize({ width: 420, height: 860 })
  await viewer.locator(`[data-seq="${flash.seq}"]`).click()
  await expect(film.locator('#toast')).toBeVisible()
  await expect(player.locator('.glass')).toBeInViewport({ ratio: 1 })
  await checkBothThemes(viewer, 'narrow')
  expect(await viewer.evaluate(() => document.documentElement.scrollWidth)).toBe(420)

  await viewer.setViewportSize(DESKTOP.viewport)
  await viewer.getByRole('button', { name: 'Before and after' }).click()
  const [before, after] = [0, 1].map((side) => viewer.locator('.screens figure').nth(side))
  for (const side of [before, after]) await expect(filmIn(side).locator('h1')).toHaveText('Your trip')
  await checkBothThemes(viewer, 'compare')
  await viewer.getByRole('button', { name: 'Play both' }).click()
  await expect(after.getByRole('button', { name: 'Pause' })).toBeVisible()
  await viewer.context().close()

  // With no browser to be found, the casefile is still written. Elsewhere, Chrome is found outside the PATH.
  if (process.platform !== 'linux') return
  Object.assign(tapline.env, { PATH: '', PLAYWRIGHT_BROWSERS_PATH: join(tapline.root, 'none') })
  const refused = await tapline.json('screen', 'a1', '--image')
  expect(refused.error).toMatchObject({ code: 'no_browser', hint: 'Run `npx playwright install chromium`.' })
  expect((await tapline.run('casefile', '--out', 'plain.md')).stdout).toContain(
    'No pictures: There is no chromium',
  )
  expect(existsSync(join(tapline.root, 'plain.md'))).toBe(true)
})

test('the live screenshot draws nothing that was unseen or private @long', async ({
  site,
  phone,
  tapline,
}) => {
  const red = `style="background:rgb(${RED});color:rgb(${RED});font:bold 60px sans-serif"`
  const app = await site({
    '/': html(`<noscript><p ${red}>Enable scripts</p></noscript><canvas><p ${red}>No canvas</p></canvas>
<div data-tapline-private><p ${red}>Private</p></div><img class="rr-block" width="90" src="/red.png">
<canvas id="drawn" data-sentry-block></canvas><p id="masked" class="sentry-mask">iiiiWWWW</p>
<p style="height:90px;background:rgb(${GREEN})"></p>
<script>const pen = drawn.getContext('2d'); pen.fillStyle = 'rgb(${RED})'; pen.fillRect(0, 0, 300, 150)</script>`),
    '/red.png': SHOP['/unused.png'],
  })
  const { pairUrl } = await tapline.json('start', app.port, '--no-tunnel', '--no-open', '--light')
  const { page } = await phone()
  await page.goto(pairUrl)
  await waitForState(page)
  const take = async () => readFileSync((await tapline.json('screenshot')).file, 'base64')
  const jpeg = await take()
  const png = await page.evaluate(async (base64) => {
    const image = Object.assign(new Image(), { src: `data:image/jpeg;base64,${base64}` })
    await image.decode()
    const canvas = Object.assign(document.createElement('canvas'), {
      width: image.width,
      height: image.height,
    })
    canvas.getContext('2d').drawImage(image, 0, 0)
    return canvas.toDataURL().split(',')[1]
  }, jpeg)
  await test.info().attach('screenshot', { body: Buffer.from(png, 'base64'), contentType: 'image/png' })
  expect(pixelsOf(Buffer.from(png, 'base64'), RED)).toBe(0)
  expect(pixelsOf(Buffer.from(png, 'base64'), GREEN)).toBeGreaterThan(10_000)

  await page.evaluate(() => {
    document.querySelector('#masked').textContent = 'WWWWiiii'
    document.querySelector('noscript').remove()
  })
  expect((await take()) === jpeg).toBe(true)
})

test('drawing a live screenshot is no freeze of the app’s @long', async ({ paired, tapline }) => {
  const { page } = await paired({
    '/': html(`<p>Hello</p><script>
function block(ms) { for (const end = Date.now() + ms; Date.now() < end; ); }
const { getContext } = HTMLCanvasElement.prototype
HTMLCanvasElement.prototype.getContext = function (...args) { block(1000); return getContext.apply(this, args) }
</script>`),
  })
  const isLongStall = ({ name, ms }) => name === 'stall' && ms >= 1000
  expect(await tapline.json('screenshot')).toHaveProperty('file')
  const drawnBy = Date.now()
  await page.evaluate('block(1000)')
  await tapline.waitForEvent((event) => isLongStall(event) && event.at + event.ms > drawnBy)
  expect(tapline.events(isLongStall)).toHaveLength(1)
})
