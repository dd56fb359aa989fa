import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, html, test } from './rig.ts'

const SAY = `<p id="said"></p><script>const say = (what) => { said.textContent += ' ' + what; tapline.log('said', what) }</script>`

const said = ({ timeline }) => timeline.filter(({ name }) => name === 'said').map(({ data }) => data)

/** Shows the steps on the phone, and gives what the page said there and in a replay. */
async function bothRuns(tapline, app, steps, ...flags) {
  const attempt = await app.show(steps)
  const logged = async (id) =>
    said({ timeline: (await tapline.events()).filter((line) => line.attempt === id) })
  const replayed = await tapline.json('replay', attempt, ...flags)
  return { replayed, phone: await logged(attempt), replay: await logged(replayed.attempt) }
}

const hasRecorder = () =>
  performance.getEntriesByType('resource').some(({ name }) => name.endsWith('/modules/steps.js'))

async function swipe(page, [x, y], [dx, dy]) {
  const devTools = await page.context().newCDPSession(page)
  const touch = (type, ...touchPoints) => devTools.send('Input.dispatchTouchEvent', { type, touchPoints })
  await touch('touchStart', { x, y })
  for (let n = 1; n <= 8; n++) await touch('touchMove', { x: x + (dx * n) / 8, y: y + (dy * n) / 8 })
  // A finger that has stopped flings nothing, and Chromium would swallow the tap after a fling.
  const timestamp = Date.now() / 1000 + 0.2
  await devTools.send('Input.dispatchTouchEvent', { type: 'touchEnd', touchPoints: [], timestamp })
}

test('a replay types, chooses and taps as the person did, though every id has changed', async ({
  tapline,
  app,
}) => {
  const form = await app({
    'index.html':
      html(`${SAY}<form onsubmit="say(city.value + '/' + bags.value + '/' + pass.value.length); return false">
      <label>City <input name="city"></label><input name="pass" type="password" aria-label="Password">
      <select name="bags"><option>0<option>2</select><button hidden></button></form>
      <ul><li>Oslo <button>Remove</button><li>Rome <button>Remove</button></ul>
      <script>
        for (const button of document.querySelectorAll('li button')) {
          button.id = 'b' + crypto.getRandomValues(new Uint32Array(1))[0] + navigator.webdriver + performance.now().toFixed()
          button.onclick = () => say(confirm('Sure?') + ' ' + button.parentNode.firstChild.data.trim())
        }
      </script>`),
  })
  const { page } = form
  page.on('dialog', (dialog) => dialog.accept())
  const { replayed, phone, replay } = await bothRuns(tapline, form, async () => {
    await page.getByLabel('City').tap()
    await page.keyboard.type('Zürx')
    await page.keyboard.press('Backspace')
    await page.keyboard.insertText('ich')
    await page.locator('select').tap()
    await page.keyboard.press('ArrowDown')
    await page.keyboard.press('Enter')
    await page.getByLabel('Password').tap()
    await page.keyboard.type('correct-horse!')
    await page.keyboard.press('Enter')
    await page.getByText('Remove').last().tap()
    await page.getByText('Remove').last().tap()
  })
  expect(phone).toEqual(['Zürich/2/14', 'true Rome', 'true Rome'])
  expect(replay).toEqual(phone)
  expect(replayed.caveats).toContainEqual(expect.stringContaining("--fill 'input[name=pass]=<text>'"))
  const kept = readdirSync(tapline.home, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(join(entry.parentPath, entry.name), 'utf8'))
  expect(kept.join()).toContain('"name":"typed"')
  expect(kept.join()).not.toContain('correct-h')
})

test('a tap lands on a cover, reaches what was under it after the fix, and names a lost element @long', async ({
  tapline,
  app,
}) => {
  const veil = '<div style="position:fixed;inset:0 0 50%"></div>'
  const shop = await app({
    'index.html': html(`<button id="pay" onclick="say('Paid')">Pay</button>${veil}${SAY}`),
  })
  const { x, y } = await shop.page.locator('#pay').boundingBox()
  await shop.show(() => shop.page.touchscreen.tap(x + 5, y + 5))
  const replay = (...flags) => tapline.json('replay', 'a1', '--lacks', 'Paid', ...flags)
  expect((await replay()).result).toBe('reproduced')
  shop.edit('index.html', veil, '')
  shop.edit('index.html', '>Pay<', '>Buy now<')
  expect((await replay('--phase', 'post-fix')).result).toBe('passed')
  shop.edit('index.html', 'id="pay"', 'id="cancel"')
  expect(await replay('--phase', 'post-fix')).toMatchObject({
    result: 'inconclusive',
    note: expect.stringContaining(
      'Step 2 of 2, tap button "Pay", could not be done: no such element came within 5 s. The nearest is button "Buy now".',
    ),
  })
})

test('swipes, scrolls, an input method, shadow roots, frames and turning are replayed @long', async ({
  tapline,
  app,
}) => {
  const feed = await app({
    'index.html': html(`${SAY}<div id="card" style="height:80px;touch-action:none">Card</div>
      <input id="word" oninput="say(value + event.isComposing)"><div id="note" contenteditable onblur="say(innerText)">-</div>
      <input id="day" type="date" onchange="say(value)"><input id="own" class="rr-ignore">
      <div id="host"></div><iframe src="/inner.html" height="60"></iframe>
      <div id="list" style="height:150px;overflow:auto"><div style="height:3000px" onclick="say('at ' + list.scrollTop)"></div></div>
      <script>
        let down
        card.onpointerdown = (event) => { down = event }
        card.onpointerup = ({ clientX }) => say(Math.round(clientX - down.clientX))
        host.attachShadow({ mode: 'open' }).innerHTML = '<button onclick="say(\\'shadow\\')">Deep</button>'
        matchMedia('(orientation: landscape)').onchange = () => say('turned')
      </script>`),
    'inner.html': html(`<button onclick="parent.eval('say(\\'framed\\')')">Inner</button>`),
  })
  const { page } = feed
  const within = async (selector) => {
    const { x, y } = await page.locator(selector).boundingBox()
    return [x + 100, y + 40]
  }
  const { replayed, phone, replay } = await bothRuns(tapline, feed, async () => {
    await swipe(page, await within('#card'), [120, 0])
    const devTools = await page.context().newCDPSession(page)
    await page.tap('#word')
    await devTools.send('Input.imeSetComposition', { text: 'ni', selectionStart: 2, selectionEnd: 2 })
    await page.keyboard.insertText('你')
    await page.tap('#note')
    await page.keyboard.type('hi')
    await page.locator('#day').fill('2026-03-09')
    await page.tap('#own')
    await page.keyboard.type('mine')
    await page.getByText('Deep').tap()
    await page.frameLocator('iframe').getByText('Inner').tap()
    const resting = page
      .locator('#list')
      .evaluate((list) => new Promise((resolve) => list.addEventListener('scrollend', () => resolve())))
    await swipe(page, await within('#list'), [0, -80])
    await resting
    await page.touchscreen.tap(...(await within('#list')))
    await expect(page.locator('#said')).toContainText('at ')
    await page.setViewportSize({ width: 800, height: 400 })
    await tapline.waitForEvent(({ name }) => name === 'orientation')
  })
  expect(phone).toEqual([
    120,
    'nitrue',
    '你true',
    '-hi',
    '2026-03-09',
    'shadow',
    'framed',
    expect.stringMatching(/^at [1-9]/),
    'turned',
  ])
  expect(replay).toEqual(phone)
  expect(replayed.caveats).toContainEqual(expect.stringContaining("--fill 'input#own=<text>'"))
})

test('an item is found after a fix has changed every price, and another item is not taken for it @long', async ({
  tapline,
  app,
}) => {
  const item = (name) => `<div role="button" onclick="say('Took ${name}')"><div>${name} at NaN</div></div>`
  const shop = await app({
    'index.html': html(`<main>${['Green tea', 'Black tea', 'Black tea'].map(item).join('')}</main>
      <p>Dates <button>Add</button></p><p>Figs <button>Add</button></p>${SAY}`),
  })
  await shop.show(async () => {
    await shop.page.getByText('Green').tap()
    await shop.page.getByText('Black').first().tap()
    await shop.page.getByText('Add').last().tap()
  })
  const presses = tapline.events(({ name }) => name === 'press').map(({ data }) => !!data.target.row)
  expect(presses).toEqual([false, true, true])

  for (const price of [3, 4, 5]) shop.edit('index.html', 'NaN', `${price}`)
  shop.edit('index.html', 'Figs', 'Nuts')
  const replayed = await tapline.json('replay', 'a1')
  expect(said(replayed)).toEqual(['Took Green tea', 'Took Black tea'])
  expect(replayed.note).toContain(
    'The nearest is button "Add" in "Nuts Add", but the phone’s was in "Figs Add".',
  )
})

test('a flung list passes its rows, and a page that shows its own address matches @long', async ({
  tapline,
  app,
}) => {
  const rows = Array.from({ length: 200 }, (_, n) => `<p style="height:100px;margin:0">Row ${n}</p>`)
  const feed = await app({
    'index.html': html(
      `<p id="link" style="position:fixed;right:0"></p>${rows.join('')}<script src="/feed.js"></script>`,
    ),
    'feed.js': `function shareLink() {
        return location.origin + '/feed'
      }
      link.textContent = shareLink()
      const stops = []
      onscroll = () => { stops.push(scrollY) }
      onscrollend = () => { window.rested = true }
      ontouchend = () => { window.rested = false }
      link.onclick = () => {
        let longestJump = 0
        for (const [n, y] of stops.entries()) longestJump = Math.max(longestJump, y - (stops[n - 1] ?? 0))
        tapline.log('said', { y: Math.round(scrollY), passedRows: longestJump < scrollY / 2 })
      }`,
  })
  const { page } = feed
  const { replayed, phone, replay } = await bothRuns(tapline, feed, async () => {
    const devTools = await page.context().newCDPSession(page)
    const began = Date.now() / 1000
    const touch = (type, n, ...touchPoints) =>
      devTools.send('Input.dispatchTouchEvent', { type, touchPoints, timestamp: began + n / 100 })
    await touch('touchStart', 0, { x: 100, y: 600 })
    for (let n = 1; n <= 8; n++) await touch('touchMove', n, { x: 100, y: 600 - n * 40 })
    await touch('touchEnd', 8)
    await page.waitForFunction('rested')
    await tapline.waitForEvent(({ name }) => name === 'scrolled')
    await page.click('#link')
  })
  expect(phone[0].y).toBeGreaterThan(1000)
  expect(replay).toEqual([{ y: phone[0].y, passedRows: true }])
  expect(replayed.match).toEqual({
    same: true,
    compared: ['screen', 'requests', 'probes', 'errors', 'calls'],
  })
})

test('the person’s Back, Forward, reload and address are replayed, and the app’s own are not doubled @long', async ({
  tapline,
  app,
}) => {
  const page = (body) =>
    html(
      `${body}${SAY}<script>onpageshow = onpopstate = () => say(location.pathname + location.hash)</script>`,
    )
  const site = await app({
    'index.html': page('<a href="/b/">Next</a>'),
    'b/index.html': page('<a href="#more">More</a> <button onclick="location.reload()">Again</button>'),
    'c/index.html': page('<button onclick="history.back()">Close</button>'),
  })
  const moves = [
    (phone) => phone.getByText('Next').tap(),
    (phone) => phone.goBack({ waitUntil: 'commit' }),
    (phone) => phone.goForward({ waitUntil: 'commit' }),
    (phone) => phone.getByText('Again').tap(),
    (phone) => phone.reload(),
    (phone) => phone.getByText('More').tap(),
    (phone) => phone.goto(new URL('/c/', phone.url()).href),
    (phone) => phone.getByText('Close').tap(),
  ]
  const { phone, replay, replayed } = await bothRuns(tapline, site, async () => {
    for (const move of moves) {
      const count = async () => (await tapline.events()).filter(({ name }) => name === 'said').length
      const before = await count()
      await move(site.page)
      await expect.poll(count).toBeGreaterThan(before)
      await expect.poll(() => site.page.evaluate(hasRecorder)).toBe(true)
    }
  })
  expect(phone.slice(-8)).toEqual(['/b/', '/', '/b/', '/b/', '/b/', '/b/#more', '/c/', '/b/#more'])
  expect(replay, replayed.note).toEqual(['/', ...phone.slice(-8)])
})

test('the mouse, a long press, a paste, a keypad, the keyboard and going offline are replayed @long', async ({
  tapline,
  app,
}) => {
  const keys = [...'1234567890'].map((digit) => `<button onclick="say('key')">${digit}</button>`).join('')
  // All of a small page would be taken for its keypad.
  const filler = '<i></i>'.repeat(200)
  const desk = await app({
    'index.html': html(`<button id="open" ondblclick="say('twice')">Open</button>
      <p id="hold" style="user-select:none" ontouchstart="this.since = event.timeStamp" ontouchend="say(event.timeStamp - this.since > 300)">Hold</p>
      <input id="to" onpaste="say('pasted ' + event.clipboardData.getData('text/plain'))">
      <div id="pin">${keys}</div>${filler}${SAY}
      <script>
        onoffline = ononline = (event) => say(event.type)
        visualViewport.onresize = () => visualViewport.height === 500 && say('keyboard')
      </script>`),
  })
  const { page, context } = desk
  const { replayed, phone, replay } = await bothRuns(tapline, desk, async () => {
    await page.dblclick('#open')
    const { x, y } = await page.locator('#hold').boundingBox()
    const devTools = await context.newCDPSession(page)
    await devTools.send('Input.synthesizeTapGesture', {
      x: x + 200,
      y: y + 5,
      duration: 450,
      gestureSourceType: 'touch',
    })
    await page.getByRole('button', { name: '7' }).tap()
    await page.tap('#to')
    await page.keyboard.type('Rome')
    for (const key of ['a', 'c', 'v']) await page.keyboard.press(`ControlOrMeta+${key}`)
    await page.setViewportSize({ width: page.viewportSize().width, height: 500 })
    await tapline.waitForEvent(({ name }) => name === 'keyboard')
    await context.setOffline(true)
    await expect(page.locator('#said')).toContainText('offline')
    await context.setOffline(false)
    await expect(page.locator('#said')).toContainText('online')
  })
  expect(phone).toEqual(['twice', true, 'key', 'pasted Rome', 'keyboard', 'offline', 'online'])
  expect(replay).toEqual(phone)
  expect(replayed.caveats).toContainEqual(expect.stringContaining("--fill 'div#pin=<text>'"))
})
