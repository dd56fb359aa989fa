import { withWebKit } from '../engines/webkit-driver.ts'
import { expect, html, test, waitForState } from '../rig/index.ts'
import { bundle, named, ofKind, openCheckpoint, settle } from './helpers.ts'

const STYLE = `body { margin: 0 }
.box { height: 120px; overflow: auto }
.box p { height: 900px; margin: 0; background: silver }
#map { touch-action: none }
#locked { overflow: hidden }
button { display: block; height: 40px; color: red }
#veil { position: absolute; top: 480px; width: 100%; height: 40px; opacity: 0 }
@media (min-width: 100px) {
  #sort { color: blue }
}
@media print {
  #sort { color: black }
}
#bar { position: fixed; bottom: 0; width: 100px; height: 50px; background: gray }`

const SCRIPT = `const $ = (id) => document.getElementById(id)
$('sheet').addEventListener('touchmove', (event) => {
  event.preventDefault()
}, { passive: false })
$('menu').addEventListener('touchend', (event) => event.preventDefault())
function block(ms) { for (const end = Date.now() + ms; Date.now() < end; ); }
$('sort').onclick = function sortRows() { block(window.sortMs ?? 1200) }
$('sort').addEventListener('focus', block)
$('sort').removeEventListener('focus', block)
$('sort').addEventListener('keydown', function onKey() {})`

const box = (id) => `<div id="${id}" class="box"><p></p></div>`
const BODY = `${['list', 'sheet', 'map', 'locked'].map(box).join('')}
  <button id="pay">Pay</button><button id="menu">Menu</button><button id="sort">Sort</button>
  <form><input id="zip" pattern="[0-9]{5}" aria-label="Postcode"><button id="send">Send</button></form>
  <div id="veil"></div><div id="bar"></div><p id="gone" hidden>Gone</p><script src="/app.js"></script>`
const HEAD = '<link rel="stylesheet" href="/app.css">'

function routes(tapline) {
  tapline.write('app.js', SCRIPT)
  tapline.write('app.css', STYLE)
  const page = html(BODY, HEAD).replace('initial-scale=1', 'initial-scale=1,viewport-fit=cover')
  return { '/': page, '/app.js': SCRIPT, '/app.css': STYLE }
}

async function swipeUp(devtools, y) {
  const touch = (type, touchPoints) => devtools.send('Input.dispatchTouchEvent', { type, touchPoints })
  await touch('touchStart', [{ x: 200, y }])
  for (const up of [20, 40, 60, 80]) await touch('touchMove', [{ x: 200, y: y - up }])
  await touch('touchEnd', [])
}

async function answer(tapline, attempt) {
  await tapline.run('answer', attempt, 'reproduced')
  return (await tapline.run('await', attempt)).stdout
}

test('each silent gesture and freeze shows its cause in the summary', async ({ paired, tapline }) => {
  const { page, context } = await paired(routes(tapline))
  const devtools = await context.newCDPSession(page)
  await page.addStyleTag({ content: 'tapline-indicator { display: none !important }' })
  const attempt = await openCheckpoint(tapline)
  await page.evaluate(
    "document.querySelector('tapline-indicator').shadowRoot.querySelector('[data-action=start]').click()",
  )

  await page.touchscreen.tap(20, 500)
  await page.tap('#menu')
  await page.tap('#sort')
  const stall = await tapline.waitForEvent((event) => event.name === 'stall' && event.ms >= 1200)
  await page.fill('#zip', 'SW1A')
  await page.tap('#send')
  for (const [index, y] of [220, 340, 460, 100].entries()) {
    await swipeUp(devtools, y)
    await expect.poll(() => tapline.events(named('swipe')).length).toBe(index + 1)
  }

  const text = await answer(tapline, attempt)
  for (const row of [
    /tap div#veil, which is invisible \(its opacity is 0\) and covers button#pay "Pay"/,
    /tap button#menu "Menu" \(touchend prevented; no click followed\) +app.js:5/,
    /tap button#sort "Sort" \(next paint after [\d.]+s\)\n(.* screen +no text .*\n)?.* freeze: the page was blocked for [\d.]+s after a touch on button#sort/,
    /form stopped by validation: input#zip "Postcode" fails pattern="\[0-9\]\{5\}"/,
    /swipe up 80px on .*: nothing scrolled; touchmove was prevented +app.js:3/,
    /swipe up 80px on .*: nothing scrolled; div#map has touch-action: none/,
    /swipe up 80px on .*: nothing scrolled; div#locked has overflow-y: hidden/,
    /swipe up 80px on .*: scrolled div#list down \d+px/,
  ])
    expect(text).toMatch(row)
  expect(text.match(/^#\d+ \S+ touch /gm)).toHaveLength(8)
  expect(JSON.stringify(tapline.events())).not.toContain('SW1A')
  const click = tapline.events((event) => event.name === 'click' && event.data.label === 'Sort')[0]
  expect(stall.at).toBeGreaterThanOrEqual(click.at - 5)
  expect(tapline.events(named('swipe'))[0].data.points.at(-1)).toEqual([200, 140, expect.any(Number)])
  expect(tapline.events(ofKind('gap'))).toEqual([])
})

test('inspect gives rules, listeners and surroundings with their source', async ({ paired, tapline }) => {
  const { page, context } = await paired(routes(tapline))
  const devtools = await context.newCDPSession(page)
  await devtools.send('Emulation.setSafeAreaInsetsOverride', { insets: { bottom: 34 } })
  const inspect = async (selector) => (await tapline.run('inspect', selector)).stdout

  const sort = await inspect('#sort')
  expectSortButton(sort)
  const others = await inspect('#list p, #pay, #veil, #bar, #gone')
  for (const fact of [
    'div#list > p "": clipped',
    'scrolls in div#list (y at 0 of 780px, overflow-y: auto)',
    'covered by div#veil, which is invisible and takes its taps',
    'transparent but takes taps (opacity: 0)',
    'outside the safe area: 34px at the bottom',
    'hidden (display: none)',
  ])
    expect(others).toContain(fact)
  expect(Buffer.byteLength(others)).toBeLessThanOrEqual(4001)
})

function expectSortButton(text) {
  expect(text.match(/(listener|rule) .*/g)).toEqual([
    'listener click (onclick) sortRows()  app.js:7',
    'listener keydown (addEventListener) onKey()  app.js:10',
    'rule @media print #sort { color: black } (does not apply now)  app.css:12',
    'rule @media (min-width: 100px) #sort { color: blue }  app.css:9',
    'rule button { display: block; height: 40px; color: red [overridden] }  app.css:6',
  ])
}

test('inspect finds the handler in a React prop @long', async ({ paired, tapline }) => {
  const library =
    await bundle(`import { createElement } from 'react'; import { createRoot } from 'react-dom/client'
    Object.assign(window, { h: createElement, createRoot })`)
  const app = `const submitOrder = () => console.log('ordered')
createRoot(document.querySelector('main')).render(h('button', { onClick: submitOrder }, 'Pay'))`
  tapline.write('app.js', app)
  await paired({
    '/': html('<main></main><script src="/node_modules/react.js"></script><script src="/app.js"></script>'),
    '/node_modules/react.js': library,
    '/app.js': app,
  })
  expect((await tapline.run('inspect', 'main button')).stdout.match(/listener .*/g)).toEqual([
    'listener click (React onClick) submitOrder()  app.js:1',
  ])
})

test('a freeze counts while loading, and a dialog or a hidden page is none @long', async ({
  paired,
  tapline,
}) => {
  const block = (ms) => `for (const end = Date.now() + ${ms}; Date.now() < end; );`
  const { page } = await paired({
    '/': html(`<p>Shop</p><script>${block(1500)}</script>`),
  })
  expect(await tapline.waitForEvent((event) => event.name === 'stall' && event.ms >= 1500)).toMatchObject({
    data: { loading: true },
  })
  expect(
    (await tapline.waitForEvent((event) => event.kind === 'perf' && event.name === 'loaded')).data.loadedMs,
  ).toBeGreaterThan(1499)

  await test.step('while a dialog is open, the page is said to be blocked', async () => {
    const opened = page.waitForEvent('dialog')
    const closed = page.evaluate("confirm('Sure?')")
    const dialog = await opened
    const attempt = await openCheckpoint(tapline)
    await expect.poll(async () => (await tapline.run('status')).stdout).toContain('its page is blocked')
    expect((await tapline.json('device', 'list')).devices).toMatchObject([
      { state: 'connected', blockedMs: expect.any(Number) },
    ])
    expect((await tapline.run('await', attempt, '--timeout', 0)).stdout).toContain('its page is blocked')
    await dialog.accept()
    await closed
    await expect.poll(async () => (await tapline.run('status')).stdout).not.toContain('blocked')
  })

  // Imitates a locked phone, whose page learns that it was hidden only when it wakes.
  await page.evaluate(
    `{ ${block(2500)} setTimeout(() => document.dispatchEvent(new Event('visibilitychange'))) }`,
  )
  await page.evaluate("document.body.insertAdjacentHTML('afterbegin', '<div style=height:400px></div>')")
  await tapline.waitForEvent(named('shift'))
  await settle(tapline, page)
  await waitForState(page)
  expect(tapline.events((event) => event.name === 'stall' && !event.data.loading && event.ms > 1900)).toEqual(
    [],
  )
})

test('freezes, covers, validation and inspect hold in WebKit @long', async ({ tapline, site }) => {
  const app = await site({ ...routes(tapline), '/next': html() })
  const { pairUrl } = await tapline.json('start', app.port, '--no-tunnel', '--no-open')
  await withWebKit(async (browser) => {
    await browser.resize(500, 1000)
    await browser.goto(pairUrl)
    await expect
      .poll(() => browser.evaluate("document.querySelector('tapline-indicator')?.dataset.state"))
      .toBe('connected')
    await browser.click('#pay')
    expect((await tapline.waitForEvent(named('covered'))).data.control).toBe('button#pay')
    await browser.click('#sort')
    const stall = await tapline.waitForEvent((event) => event.name === 'stall' && event.ms >= 1200)
    expect(stall.data.after.selector).toBe('button#sort')
    await tapline.waitForEvent((event) => event.name === 'paint' && event.ms >= 1200)
    await browser.evaluate("zip.value = 'x', send.click()")
    expect((await tapline.waitForEvent(named('invalid'))).data.rule).toBe('pattern="[0-9]{5}"')
    expectSortButton((await tapline.run('inspect', '#sort')).stdout)

    await browser.evaluate('setTimeout(() => block(6000), 100)')
    await expect(async () => {
      await openCheckpoint(tapline)
      await expect.poll(async () => (await tapline.run('status')).stdout).toContain('its page is blocked')
    }).toPass()
  })
  expect(tapline.events(ofKind('gap'))).toEqual([])
})
