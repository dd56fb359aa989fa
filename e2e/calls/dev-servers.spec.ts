import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { test } from '../dev-servers/dev-server.ts'
import { withWebKit } from '../engines/webkit-driver.ts'
import { commitAll } from '../loop/shop.ts'
import { expect, PAY_ONCE, waitForState } from '../rig/index.ts'
import { BASKET, withoutDurations } from './basket.ts'

const { 'index.html': PAGE, ...SCRIPTS } = BASKET
const MAIN = `${SCRIPTS['src/main.js']}show('loaded')\n`

const NEXT_PAGE = `'use client'

import { useEffect, useState } from 'react'
import { applyCoupon, findDuplicates, total } from '../src/cart.js'
import { format } from '../src/money.js'

const items = [{ price: '8.99', quantity: 1 }, { price: '12,50', quantity: 2 }]

export default function Page() {
  const [text, show] = useState('ready')
  useEffect(() => show('loaded'), [])
  function onTotal() { show(format(total(items))) }
  function onCoupon() { show(applyCoupon('SAVE10') + '% off') }
  function onCheck() { show(findDuplicates(700) + ' duplicates') }
  return (
    <main style={{ marginTop: '30vh' }}>
      <button id="total" onClick={onTotal}>total</button>
      <button id="coupon" onClick={onCoupon}>coupon</button>
      <button id="check" onClick={onCheck}>check</button>
      <p id="out">{text}</p>
    </main>
  )
}
`

/** The basket, as each dev server expects an app to be laid out. */
const APPS = {
  vite: { 'index.html': PAGE, 'src/main.js': MAIN },
  webpack: { 'public/index.html': PAGE.replace('/src/main.js', '/main.js'), 'src/index.js': MAIN },
  next: { 'app/page.js': NEXT_PAGE },
}

/** What the page shows after a tap on each button. */
const FAULTS = { total: '€NaN', coupon: '0% off', check: '0 duplicates' }

async function serveBasket({ tapline, devServer }, name) {
  for (const [path, text] of Object.entries({ ...SCRIPTS, ...APPS[name] })) tapline.write(path, text)
  const server = await devServer(name)
  const { pairUrl } = await tapline.json('start', server.url, '--no-tunnel', '--no-open')
  return { ...server, pairUrl }
}

/** A Playwright page, driven as WebKit is. */
const driverOf = (page) => ({
  goto: (url) => page.goto(url),
  click: (selector) => page.tap(selector),
  evaluate: (expression) => page.evaluate(expression),
})

/** Also waits for a navigation to end, during which nothing can be evaluated. */
const waitForText = (browser, text) =>
  expect(async () => {
    expect(await browser.evaluate("document.querySelector('#out')?.textContent")).toBe(text)
  }).toPass({ intervals: [100], timeout: 20_000 })

/** Works through the open card, and waits until the attempt's trace has arrived. */
async function answer(tapline, browser, { attempt, taps, result }) {
  await waitForText(browser, 'loaded')
  await browser.click('[data-action=start]')
  for (const [id, shown] of Object.entries(taps)) {
    await browser.click(`#${id}`)
    await waitForText(browser, shown)
  }
  await browser.click('[data-action=toggle]')
  await browser.click(`[data-result=${result}]`)
  await expect.poll(async () => (await tapline.json('await', attempt)).deep.state).toBe('sent')
}

async function readThreeCauses(tapline, browser, pairUrl) {
  await browser.goto(pairUrl)
  await waitForText(browser, 'loaded')
  const { attempt } = await tapline.json('checkpoint', ...PAY_ONCE)
  await answer(tapline, browser, { attempt, taps: FAULTS, result: 'reproduced' })
  // The Next.js app is a folder of a larger repository.
  const read = async (...args) => (await tapline.run(...args)).stdout.replace(/\S*\.runs\/[^/]+\//g, '')

  const summary = await read('await', attempt)
  expect(summary.match(/(?<=^#\d+ (?:at load|\S+) call +)\S.*/gm), summary).toEqual([
    'toCents("12,50") returned NaN, the first NaN  src/money.js:1',
    expect.stringMatching(
      /^applyCoupon swallowed SyntaxError: .+, from parseCoupon\("SAVE10"\) {2}src\/cart.js:20$/,
    ),
    expect.stringMatching(/^busy for \S+ in findDuplicates \d\S+, .*isSame ×\d{4,}/),
  ])
  expect(summary).not.toContain('Not recorded: script')

  const tree = withoutDurations(await read('calls', attempt))
  expect(tree).toMatch(
    /^#\d+ tap on button#total "total":\n {2}onTotal\(.*\n {4}total\(.* → NaN {2}src\/cart.js:7$/m,
  )
  expect(tree).toMatch(/^ {2}onCheck\(.*\n {4}findDuplicates\(700\) → 0 .* src\/cart.js:29$/m)
  expect(tree).toContain(
    '\n      lineTotal("12,50", 2) → NaN  src/cart.js:3\n        toCents("12,50") → NaN  src/money.js:1\n',
  )
}

for (const name of ['webpack', 'next']) {
  test(`${name}: one checkpoint and no edit show the causes of three faults @long`, async ({
    tapline,
    devServer,
    phone,
  }) => {
    const { pairUrl } = await serveBasket({ tapline, devServer }, name)
    await readThreeCauses(tapline, driverOf((await phone()).page), pairUrl)
  })
}

test('vite: one checkpoint and no edit show the causes of three faults in WebKit @long', async ({
  tapline,
  devServer,
}) => {
  const { pairUrl } = await serveBasket({ tapline, devServer }, 'vite')
  await withWebKit((browser) => readThreeCauses(tapline, browser, pairUrl))
})

test('vite: the causes are read with no edit, and a fix is proven with nothing to clean @long', async ({
  tapline,
  devServer,
  phone,
}) => {
  const { pairUrl, edit } = await serveBasket({ tapline, devServer }, 'vite')
  // The dev server's own app, which the basket does not use, has a probe in its source.
  rmSync(join(tapline.root, 'src/checkout.ts'))
  commitAll(tapline.root)
  const { page } = await phone()
  const browser = driverOf(page)
  await readThreeCauses(tapline, browser, pairUrl)

  // Vite reloads the page for the edit, and the checkpoint does so again.
  const edited = page.waitForEvent('load')
  edit('src/money.js', 'Number(text)', "Number(text.replace(',', '.'))")
  await edited
  await waitForState(page)
  const [{ attempt }] = await Promise.all([
    tapline.json('checkpoint', '--again', 'a1', '--phase', 'post-fix'),
    page.waitForEvent('load'),
  ])
  await answer(tapline, browser, { attempt, taps: { total: '€33.99' }, result: 'passed' })
  await tapline.run('observe', '--wider', '--', process.execPath, '-e', '')
  expect((await tapline.run('verdict')).stdout).toMatch(
    /^FIX_PROVEN\n.*The changed code ran in a2: toCents \(src\/money.js:1\) 2×/s,
  )
  expect(await tapline.json('clean')).toMatchObject({ clean: true, removed: [], left: [] })
})
