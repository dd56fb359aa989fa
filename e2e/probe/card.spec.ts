import { readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, html, test, waitForState } from '../rig/index.ts'
import { action, attach, named, ofKind, openCheckpoint, preview, result, settle } from './helpers.ts'

const SHOP =
  html(`<style>body{margin:0;background:#fff}#pay{position:absolute;top:100px;left:20px;width:200px;height:50px;background:#00f;border:0}
  #veil{position:absolute;top:90px;width:100%;height:70px}</style><button id="pay"></button><div id="veil" hidden></div>`)

/** The colour of a recorded image at a point of the page. */
function colourAt(page, path, x, y) {
  return page.evaluate(
    async ([bytes, x, y]) => {
      const image = await createImageBitmap(new Blob([new Uint8Array(bytes)]))
      const canvas = new OffscreenCanvas(innerWidth, innerHeight).getContext('2d')
      canvas.drawImage(image, 0, 0, innerWidth, innerHeight)
      return [...canvas.getImageData(x, y, 1, 1).data.slice(0, 3)].map((part) => Math.round(part / 255))
    },
    [[...readFileSync(path)], x, y],
  )
}

test('the agent can look at the page, and the person can attach a real screenshot', async ({
  paired,
  tapline,
}) => {
  const { page, status } = await paired({ '/': SHOP })
  const imageOf = ({ data }) => join(dirname(status.logFile), 'files', data.file)
  const loaded = () =>
    page.evaluate(
      () => performance.getEntriesByType('resource').filter(({ name }) => name.endsWith('look.js')).length,
    )
  expect(await loaded()).toBe(0)

  await page.evaluate('veil.hidden = false')
  await tapline.json('inspect', '#pay')
  expect(tapline.events(named('inspect'))).toMatchObject([
    {
      data: {
        count: 1,
        elements: [
          {
            box: { x: 20, y: 100, width: 200, height: 50 },
            style: { position: 'absolute' },
            coveredBy: 'div#veil',
          },
        ],
      },
    },
  ])
  expect(await loaded()).toBe(1)
  expect(await tapline.run('inspect', '#[')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('not a valid selector'),
  })

  expect((await tapline.run('screenshot')).stdout).toMatch(/drawn/i)
  const [drawn] = tapline.events(named('screenshot'))
  expect([
    await colourAt(page, imageOf(drawn), 100, 120),
    await colourAt(page, imageOf(drawn), 100, 300),
  ]).toEqual([
    [0, 0, 1],
    [1, 1, 1],
  ])

  const buffer = await page.screenshot()
  await action(page, 'toggle').tap()
  await attach(page, buffer)
  await expect(preview(page)).toBeVisible()
  await action(page, 'report').tap()
  const real = await tapline.waitForEvent(
    (event) => event.name === 'screenshot' && event.data.drawn === false,
  )
  expect(await colourAt(page, imageOf(real), 100, 120)).toEqual([0, 0, 1])

  await Promise.all([page.waitForEvent('load'), tapline.json('reload')])
  await settle(tapline, page)
  expect(tapline.events(named('load')).map(({ data }) => data.type)).toEqual(['navigate', 'navigate'])
  const others = tapline.events(({ kind }) => ['error', 'network', 'touch', 'gap'].includes(kind))
  expect(others.map(({ name }) => name)).toEqual(['document', 'document'])
})

test('a drawn screenshot shows a scrolled page as the person sees it, less their typing', async ({
  paired,
  tapline,
}) => {
  const box = (colour, place) => `<div style="width:100%;height:100px;background:${colour};${place}"></div>`
  const { page, status } = await paired({
    '/': html(`<style>body{margin:0}</style>${box('#f0f', 'position:sticky;top:0')}${box('#fff', 'height:1100px')}${box('#0f0', '')}
      <input id="city" style="width:100%;height:100px;font-size:90px">${box('#fff', 'height:2000px')}${box('#f00', 'position:fixed;bottom:0')}`),
  })
  async function draw(typed) {
    await page.evaluate((typed) => {
      document.querySelector('#city').value = typed
      scrollTo(0, 1000)
    }, typed)
    await tapline.json('screenshot')
    return join(dirname(status.logFile), 'files', tapline.events(named('screenshot')).at(-1).data.file)
  }
  const image = await draw('Lisbon')
  const colours = await Promise.all([50, 150, 250, 800].map((y) => colourAt(page, image, 200, y)))
  expect(colours.map((colour) => colour.join(''))).toEqual(['101', '111', '010', '100'])
  expect(readFileSync(await draw('Oslo')).equals(readFileSync(image))).toBe(true)
})

test('a checkpoint can load a page first and watch an element, and the person can report unasked', async ({
  paired,
  tapline,
}) => {
  const { page } = await paired({ '/': html(), '/cart': SHOP })

  await test.step('--url and --watch', async () => {
    const attempt = await openCheckpoint(tapline, '--url', '/cart', '--watch', '#pay')
    await page.waitForURL('**/cart')
    await action(page, 'start').tap()
    for (const [change, visibility] of [
      ['0', 'visible'],
      ['veil.hidden = false', 'covered'],
      ["pay.style.left = '-300px'", 'offscreen'],
    ]) {
      await page.evaluate(change)
      const seen = await tapline.waitForEvent(
        (event) => event.name === 'watch' && event.data.visibility === visibility,
      )
      expect(seen).toMatchObject({ attempt, data: { selector: '#pay', width: 200 } })
    }
    await action(page, 'toggle').tap()
    await result(page, 'inconclusive').tap()
    await expect(page.locator('textarea')).toBeFocused()
    await page.keyboard.type('It flickered')
    await result(page, 'inconclusive').tap()
    expect(await tapline.json('await', attempt)).toMatchObject({
      result: 'inconclusive',
      note: 'It flickered',
      evidence: { complete: true },
    })
  })

  await test.step('--reload reloads once, and a withdrawn card says so', async () => {
    const [attempt] = await Promise.all([openCheckpoint(tapline, '--reload'), page.waitForEvent('load')])
    await waitForState(page)
    await expect(action(page, 'start')).toBeVisible()
    await tapline.json('cancel', attempt)
    await expect(page.getByRole('status')).toContainText('withdrawn')
    await action(page, 'close').tap()
    expect(tapline.events(named('load')).map(({ data }) => data.type)).toEqual([
      'navigate',
      'navigate',
      'navigate',
    ])
  })

  await test.step('It just happened', async () => {
    const since = tapline.events().at(-1).seq
    await page.tap('#pay')
    await action(page, 'toggle').tap()
    await action(page, 'report').tap()
    await expect(page.getByRole('status')).toContainText('Received')
    const { timeline } = await tapline.json('await', '--report', '--since', since)
    expect(timeline.filter(named('click'))).toMatchObject([{ data: { selector: 'button#pay' } }])
  })
  expect(tapline.events(ofKind('gap'))).toEqual([])
})

test('the card speaks Chinese, fits a small dark phone, and shows markup as text', async ({
  paired,
  tapline,
}) => {
  const { page } = await paired(
    { '/': html() },
    { locale: 'zh-CN', colorScheme: 'dark', viewport: { width: 360, height: 640 } },
  )
  await expect(action(page, 'toggle')).toContainText('已连接')
  const step = `<img src=x onerror=alert(1)>${'long'.repeat(40)}`
  await openCheckpoint(tapline, '--step', step)
  await expect(page.getByRole('listitem').last()).toHaveText(step)
  await expect(result(page, 'reproduced')).toHaveText('已复现')
  const card = page.getByRole('dialog')
  await expect(card).toBeInViewport({ ratio: 1 })
  await expect(card).toHaveCSS('background-color', 'rgb(29, 32, 38)')
  expect(await card.evaluate((node) => node.scrollWidth - node.clientWidth)).toBe(0)
})
