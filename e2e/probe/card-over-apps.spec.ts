import { expect, html, test, waitForState } from '../rig/index.ts'
import { action, bundle, named, openCheckpoint, result, settle } from './helpers.ts'

const card = (page) => page.getByRole('dialog', { name: 'Tapline', includeHidden: true })
const note = (page) => page.locator('tapline-indicator textarea')
const badgeBox = (page) => action(page, 'toggle').boundingBox()

async function centreOf(locator): Promise<[number, number]> {
  const { x, y, width, height } = await locator.boundingBox()
  return [x + width / 2, y + height / 2]
}

async function reload(page) {
  await page.reload()
  await waitForState(page)
}

async function writeNote(page, text) {
  await note(page).tap()
  await page.keyboard.type(text)
  await expect(note(page)).toHaveValue(text)
}

const RADIX_APP = `
  import * as Dialog from '@radix-ui/react-dialog'
  import { createElement as h } from 'react'
  import { createRoot } from 'react-dom/client'
  createRoot(document.querySelector('#root')).render(
    h(Dialog.Root, null,
      h(Dialog.Trigger, { id: 'edit' }, 'Edit'),
      h(Dialog.Portal, null,
        h(Dialog.Overlay, { style: { position: 'fixed', inset: 0, background: '#0008' } }),
        h(Dialog.Content, { style: { position: 'fixed', top: 40, background: '#fff' } },
          h(Dialog.Title, null, 'Address'), h(Dialog.Description, null, 'Where to?'), h('input', { id: 'city' })))))`

test('a note can be typed over a Radix dialog, which stays open and keeps its text', async ({
  paired,
  tapline,
}) => {
  const { page } = await paired({
    '/': html('<div id="root"></div><script src="/app.js"></script>'),
    '/app.js': await bundle(RADIX_APP),
  })
  const attempt = await openCheckpoint(tapline)
  await action(page, 'start').tap()
  await page.tap('#edit')
  await page.fill('#city', 'Oslo')
  await action(page, 'toggle').tap()
  await writeNote(page, 'It froze')
  await result(page, 'reproduced').tap()
  expect(await tapline.json('await', attempt)).toMatchObject({ result: 'reproduced', note: 'It froze' })
  await expect(page.locator('#city')).toHaveValue('Oslo')

  // The app's own ways of closing it still work.
  await page.touchscreen.tap(20, 300)
  await expect(page.locator('#city')).toHaveCount(0)
})

const SHEET = 'position:fixed;inset:auto 0 0;width:100%;max-width:none;height:50%;margin:0;padding:0;border:0'
const LAYERS = html(`<button id="modal">Modal</button><x-dialog></x-dialog>
  <button id="auto" popovertarget="autoSheet">Auto</button><div id="autoSheet" popover style="${SHEET}">Sheet</div>
  <button id="manual" onclick="manualSheet.showPopover()">Manual</button><div id="manualSheet" popover="manual" style="${SHEET}">Sheet</div>
  <button id="custom" popovertarget="customSheet">Custom</button><x-sheet id="customSheet" popover style="${SHEET}"></x-sheet>
  <script>
    customSheet.attachShadow({ mode: 'open' }).innerHTML = 'Sheet'
    const root = document.querySelector('x-dialog').attachShadow({ mode: 'open' })
    root.innerHTML = '<dialog style="overflow:hidden;transform:scale(1)"><input></dialog>'
    const dialog = root.firstChild
    // Like Material Web, the app treats a click that reaches the dialog itself as a click on the backdrop.
    dialog.onclick = () => dialog.close()
    modal.onclick = () => dialog.showModal()
  </script>`)

test('the card opens over a modal dialog in a shadow root and over popovers, and closes none', async ({
  paired,
  tapline,
}) => {
  const { page } = await paired({ '/': LAYERS })
  for (const [opener, selector, close] of [
    ['#modal', 'x-dialog dialog', (node) => node.close()],
    ['#auto', '#autoSheet', (node) => node.hidePopover()],
    ['#manual', '#manualSheet', (node) => node.hidePopover()],
    ['#custom', '#customSheet', (node) => node.hidePopover()],
  ]) {
    await test.step(opener, async () => {
      const layer = page.locator(selector)
      await page.tap(opener)
      await expect(layer).toBeVisible()
      await action(page, 'toggle').tap()
      await expect(card(page)).toBeInViewport({ ratio: 1 })
      await writeNote(page, opener)
      await note(page).clear()
      await action(page, 'close').tap()
      await expect(layer).toBeVisible()

      await layer.evaluate(close)
      await action(page, 'toggle').tap()
      await action(page, 'close').tap()
    })
  }

  // Nothing done on the card is taken for use of the app. The dialog focuses its own field.
  await settle(tapline, page)
  const used = tapline.events(({ data }) => data?.selector).map(({ data }) => data.selector)
  expect([...new Set(used)]).toEqual([
    'button#modal',
    'x-dialog input',
    'button#auto',
    'button#manual',
    'button#custom',
  ])
})

test('the badge leaves a bar of plain tabs, and stays where it is dragged', async ({ paired }) => {
  const { page, context } = await paired({
    '/': html(`<div id="bar" style="position:fixed;inset:auto 0 0;height:56px;display:flex">
      ${'<div style="flex:1">Tab</div>'.repeat(5)}</div>`),
  })
  const bar = await page.locator('#bar').boundingBox()
  const dodged = await badgeBox(page)
  expect(dodged.y + dodged.height).toBeLessThanOrEqual(bar.y)

  const [x, y] = await centreOf(action(page, 'toggle'))
  const finger = await context.newCDPSession(page)
  for (const [type, ...touchPoints] of [
    ['touchStart', { x, y }],
    ['touchMove', { x: x - 50, y: y - 100 }],
    ['touchMove', { x: x - 150, y: y - 300 }],
    ['touchEnd'],
  ])
    await finger.send('Input.dispatchTouchEvent', { type, touchPoints })
  const dragged = { x: expect.closeTo(dodged.x - 150, 0), y: expect.closeTo(dodged.y - 300, 0) }
  await expect.poll(() => badgeBox(page)).toMatchObject(dragged)
  await expect(card(page)).toBeHidden()

  await reload(page)
  expect(await badgeBox(page)).toMatchObject(dragged)
  await action(page, 'toggle').tap()
  await expect(card(page)).toBeInViewport({ ratio: 1 })
})

test('on a small phone, a long checkpoint is easy to answer and its note is kept', async ({
  paired,
  tapline,
}) => {
  const { page } = await paired(
    {
      '/': html(
        '<div style="position:fixed;inset:0" onclick="taps++"></div><script>window.taps = 0</script>',
      ),
    },
    { viewport: { width: 320, height: 568 } },
  )
  const steps = [2, 3, 4, 5, 6, 7, 8].flatMap((n) => [
    '--step',
    `Open the basket, change the amount of item ${n}, and wait for the total`,
  ])
  const attempt = await openCheckpoint(tapline, ...steps)

  await test.step('a double tap on Start does not reach the app', async () => {
    await page.clock.install()
    await reload(page)
    await expect(page.getByRole('listitem')).toHaveCount(8)
    await action(page, 'start').scrollIntoViewIfNeeded()
    const start = await centreOf(action(page, 'start'))
    // The page's clock stands still, so that a slow machine's two taps are a double tap too.
    await page.clock.pauseAt((await page.evaluate('Date.now()')) + 3000)
    await page.touchscreen.tap(...start)
    await expect(card(page)).toBeHidden()
    await page.touchscreen.tap(...start)
    expect(await page.evaluate('taps')).toBe(0)
    await page.clock.runFor(500)
    await page.clock.resume()
    await page.touchscreen.tap(...start)
    await expect.poll(() => page.evaluate('taps')).toBe(1)
  })

  await test.step('the card reopens at the answers', async () => {
    await action(page, 'toggle').tap()
    for (const part of [result(page, 'reproduced'), note(page), action(page, 'close')])
      await expect(part).toBeInViewport({ ratio: 1 })
  })

  const text = 'The total went blank after the third item, and came back doubled when I scrolled up again'
  const hiddenHeight = () => note(page).evaluate((box) => box.scrollHeight - box.clientHeight)

  await test.step('the note box shows its hint and all of its text', async () => {
    expect((await note(page).boundingBox()).height).toBeGreaterThan(60)
    await result(page, 'inconclusive').tap()
    await expect(card(page).getByRole('alert')).toBeInViewport({ ratio: 1 })
    await writeNote(page, text)
    expect(await hiddenHeight()).toBe(0)
  })

  await test.step('the note outlasts a reload, but not its checkpoint', async () => {
    await reload(page)
    await expect(note(page)).toHaveValue(text)
    expect(await hiddenHeight()).toBe(0)
    await tapline.json('cancel', attempt)
    await openCheckpoint(tapline)
    await expect(page.getByRole('listitem')).toHaveCount(1)
    await expect(note(page)).toHaveValue('')
  })
})

/**
 * Measures as iOS does: rectangles and points from the visual viewport (WebKit bug 170981), whose size is also
 * `innerWidth` and `innerHeight` (bug 174362). Playwright's own boxes stay in the layout viewport.
 */
function standInForIos() {
  const view = window.visualViewport
  const define = (owner, name, get) => Object.defineProperty(owner, name, { configurable: true, get })
  define(navigator, 'vendor', () => 'Apple Computer, Inc.')
  define(window, 'innerWidth', () => view.width)
  define(window, 'innerHeight', () => view.height)
  const measure = Element.prototype.getBoundingClientRect
  Element.prototype.getBoundingClientRect = function () {
    const { x, y, width, height } = measure.call(this)
    return new DOMRect(x - view.offsetLeft, y - view.offsetTop, width, height)
  }
  for (const name of ['elementFromPoint', 'elementsFromPoint']) {
    const find = document[name].bind(document)
    document[name] = (x, y) => find(x + view.offsetLeft, y + view.offsetTop)
  }
  window.moveView = (to) => {
    for (const name of Object.keys(to)) define(view, name, () => to[name])
    view.dispatchEvent(new Event('resize'))
  }
}

test('on iOS, with the keyboard up or zoomed in, a field is visible and the card is on screen', async ({
  paired,
  tapline,
}) => {
  const field = (id, top) => `<input id="${id}" style="position:absolute;left:80px;top:${top}px;width:100px">`
  const { page } = await paired(
    { '/': html(field('above', 100) + field('city', 320) + field('below', 760)) },
    { viewport: { width: 400, height: 800 } },
  )
  await page.addInitScript(standInForIos)
  await reload(page)
  await action(page, 'toggle').tap()

  for (const view of [
    { offsetLeft: 0, offsetTop: 300, width: 400, height: 420, scale: 1 },
    { offsetLeft: 60, offsetTop: 300, width: 250, height: 260, scale: 1.6 },
  ]) {
    await page.evaluate((view) => window.moveView(view), view)
    await tapline.json('inspect', 'body > input')
    const { elements } = tapline.events(named('inspect')).at(-1).data
    expect(elements.map(({ visibility }) => visibility)).toEqual(['offscreen', 'visible', 'offscreen'])

    for (const part of [card(page), action(page, 'toggle')]) {
      const { x, y, width, height } = await part.boundingBox()
      expect(x).toBeGreaterThanOrEqual(view.offsetLeft)
      expect(y).toBeGreaterThanOrEqual(view.offsetTop)
      expect(x + width).toBeLessThanOrEqual(view.offsetLeft + view.width)
      expect(y + height).toBeLessThanOrEqual(view.offsetTop + view.height)
    }
  }
})
