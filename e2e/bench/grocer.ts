import { cpSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { serveReactApp } from '../rig/react-app.ts'
import { here } from './measure.ts'

const KINDS = ['apples', 'pears', 'plums', 'beans', 'peas', 'leeks', 'olives', 'lentils', 'onions', 'peppers']
const PRODUCTS = ['Red', 'Green', 'Dried', 'Organic', 'Small', 'Local']
  .flatMap((sort) => KINDS.map((kind) => `${sort} ${kind}`))
  .map((name, id) => ({ id, name, cents: 149 + id * 10, stars: 1 + (id % 5) }))
const REVIEWS = Array.from({ length: 15 }, (_, n) => ({
  title: `Review ${n + 1}`,
  text: 'They came on time and were well packed. We had them with dinner, and will order them again next week.',
}))

function serveApi(request, response) {
  const { pathname, searchParams } = new URL(request.url, 'http://api')
  const [, resource, id] = pathname.split('/')
  let answer = { id: 1042 }
  if (id) answer = { ...PRODUCTS[id], reviews: REVIEWS }
  else if (resource === 'products')
    answer = PRODUCTS.filter(({ name }) => name.includes(searchParams.get('q')))
  setTimeout(() => response.setHeader('content-type', 'application/json').end(JSON.stringify(answer)), 80)
}

/** A React shop under Vite, in the project. A page whose address has `?peer` gets `peerTags` in its head. */
export async function startGrocer(tapline, peerTags) {
  cpSync(here('fixtures/grocer'), tapline.root, { recursive: true })
  const transformIndexHtml = (page, { originalUrl }) =>
    originalUrl.includes('?peer') ? page.replace('</head>', `${peerTags}</head>`) : page
  const vite = await serveReactApp(tapline, serveApi, [{ name: 'peer', transformIndexHtml }])
  return { port: vite.httpServer.address().port, close: () => vite.close() }
}

/** Runs in the page. Playwright's locators would do far more work on the thread that is being measured. */
function middleOfFirstInView(selector) {
  for (const element of document.querySelectorAll(selector)) {
    const { x, y, width, height } = element.getClientRects()[0]
    const isClear = element.closest('header') || (y > 60 && y < innerHeight - 150)
    if (isClear) return [x + width / 2, y + height / 2]
  }
}

/** About a minute of shopping, from the catalogue and back to it. `pace` scales the pauses for reading. */
export async function shop(page, devtools, pace = 1) {
  const read = (seconds) => sleep(Math.max(500, seconds * 1000 * pace))
  async function tap(selector, seconds) {
    const middle = await page.evaluate(middleOfFirstInView, selector)
    if (!middle) throw new Error(`No ${selector} is in view`)
    await page.touchscreen.tap(...middle)
    await read(seconds)
  }
  /** A finger that comes to rest before it lifts, so that every contender's page goes equally far. */
  async function swipe(distance, seconds) {
    const from = distance > 0 ? 620 : 140
    const touch = (type, y) =>
      devtools.send('Input.dispatchTouchEvent', { type, touchPoints: y ? [{ x: 200, y }] : [] })
    await touch('touchStart', from)
    for (let step = 1; step <= 20; step++)
      await Promise.all([touch('touchMove', from - (distance * step) / 20), sleep(16)])
    await sleep(150)
    await touch('touchEnd')
    await read(seconds)
  }
  async function type(text, seconds) {
    await page.keyboard.type(text, { delay: 220 })
    await read(seconds)
  }

  await read(2)
  for (let swipes = 0; swipes < 3; swipes++) await swipe(450, 1.5)
  await tap('li button', 1.5)
  await swipe(450, 1.5)
  await tap('li a', 3)
  await swipe(450, 3)
  await swipe(-480, 1)
  await tap('li button', 1.5)
  await tap('[href="/"]', 2)
  await tap('[name=search]', 0.5)
  await type('peas', 2)
  await tap('li button', 1)
  await tap('li button', 1.5)
  await tap('li a', 3)
  await tap('[href="/"]', 1.5)
  for (let swipes = 0; swipes < 2; swipes++) await swipe(450, 1.5)
  await tap('li button', 1.5)
  await tap('[href="/cart"]', 3)
  await tap('[name=street]', 0.5)
  await type('12 Orchard Lane', 1.5)
  await tap('main button', 2.5)
  await tap('[href="/"]', 2)
}
