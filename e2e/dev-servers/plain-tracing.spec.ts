import { createHash } from 'node:crypto'
import { transform } from 'esbuild'
import { expect, html, test, waitForState } from '../rig/index.ts'
import { callsIn, placesIn, takePart } from './traces.ts'

const PINNED = 'function pinned() { return 1 }'
const INTEGRITY = `sha384-${createHash('sha384').update(PINNED).digest('base64')}`
const FILES = {
  'index.html': html(`
<button id="pay" onclick="pay()">Pay</button>
<script src="/pinned.js" integrity="${INTEGRITY}"></script>
<script src="/bundle.js"></script><script src="/app.js"></script><script src="/jquery.min.js"></script>
<script>function inline(n) { return n + pinned() }; function failInline() { throw new Error('inline') }</script>`),
  'app.js': `const worker = new Worker('/worker.js')
function pay() { worker.postMessage({ n: inline(taxed(100)), password: 'hunter2hunter2' }); library() }
worker.onmessage = () => { worker.terminate(); setTimeout(failInline); throw new Error('page') }`,
  'worker.js': `const double = ({ n }) => n * 2; const size = ({ password }) => password.length; onmessage = ({ data }) => { tapline.log('heard'); postMessage([double(data), size(data)]) }`,
  'pinned.js': PINNED,
  'jquery.min.js': 'function library(){return 1}',
  'src/tax.js':
    '// Rates\nfunction addTax(price) {\n  return price * 1.5\n}\nwindow.taxed = (price) => addTax(price) + addTax(0)',
}

test('plain, inline, minified and workers’ scripts are traced, through a restart', async ({
  tapline,
  paired,
}) => {
  for (const [path, text] of Object.entries(FILES)) tapline.write(path, text)
  const options = { minify: true, format: 'iife', sourcemap: true, sourcefile: 'src/tax.js' }
  const { code, map } = await transform(FILES['src/tax.js'], options)
  const { page } = await paired({
    ...Object.fromEntries(Object.entries(FILES).map(([path, text]) => [`/${path}`, text])),
    '/': FILES['index.html'],
    '/bundle.js': `${code}//# sourceMappingURL=bundle.js.map`,
    '/bundle.js.map': JSON.parse(map),
  })
  const blind = await tapline.waitForEvent(({ kind, name }) => kind === 'blind' && name === 'script')
  expect(blind.data).toEqual({ subject: '/pinned.js', why: 'pinned by integrity or a CSP hash' })
  expect(await page.evaluate("fetch('/app.js').then((reply) => reply.text())")).toBe(FILES['app.js'])

  await tapline.json('restart')
  await waitForState(page)
  await takePart(tapline, page)
  await page.tap('#pay')
  // The worker may be ended before its handler has returned.
  const isCertain = (place) => place !== 'onmessage worker.js:1'
  await expect
    .poll(() => placesIn(tapline).filter(isCertain).sort())
    .toEqual([
      'addTax src/tax.js:2',
      'double worker.js:1',
      'failInline index.html:5',
      'inline index.html:5',
      'onmessage app.js:3',
      'pay app.js:2',
      'size worker.js:1',
      'taxed src/tax.js:5',
    ])
  const calls = callsIn(tapline)
  const doubled = calls.find(({ place }) => place.startsWith('double'))
  expect(doubled).toMatchObject({ worker: 'worker worker.js', args: { n: 151 }, returned: 302 })
  expect(doubled.parent).toBe(doubled.id - 1)
  expect(new Set(calls.map(({ id }) => id)).size).toBe(calls.length)
  expect(calls.find(({ place }) => place.startsWith('size')).returned).toBe('[hidden]')
  expect(JSON.stringify(calls)).not.toContain('hunter2')

  const placeOf = (file, line, text) => ({
    file,
    line,
    column: FILES[file].split('\n')[line - 1].indexOf(text) + 1,
  })
  const located = tapline.events(({ kind }) => kind === 'error' || kind === 'probe').map(({ loc }) => loc)
  expect(located).toHaveLength(3)
  for (const place of [
    placeOf('worker.js', 1, 'log('),
    placeOf('app.js', 3, 'new Error'),
    placeOf('index.html', 5, 'new Error'),
  ])
    expect(located).toContainEqual(expect.objectContaining(place))
})

test('what a service worker stores or passes on to be run is traced, and data is not @long', async ({
  paired,
}) => {
  const defining = (name) => `self.${name} = () => '${name}'`
  const { page } = await paired({
    '/': html(),
    '/app': html(
      '<script src="/stored.js"></script><script src="/classic.js"></script><script type="module" src="/module.js"></script>',
    ),
    '/sw.js': `oninstall = (event) => event.waitUntil(caches.open('app').then((cache) => cache.add('/stored.js')))
onfetch = (event) => event.respondWith(caches.match(event.request).then((copy) => copy || fetch(event.request)))`,
    ...Object.fromEntries(['stored', 'classic', 'module'].map((name) => [`/${name}.js`, defining(name)])),
  })
  await page.evaluate(
    "navigator.serviceWorker.register('/sw.js').then(() => navigator.serviceWorker.ready).then(() => {})",
  )
  await page.goto(new URL('/app', page.url()).href)
  expect(await page.evaluate('!!navigator.serviceWorker.controller')).toBe(true)
  const areTraced =
    "[self.stored, self.classic, self.module].map((fn) => String(fn).includes('__taplineCall'))"
  expect(await page.evaluate(areTraced)).toEqual([true, true, true])
  expect(await page.evaluate("fetch('/classic.js').then((reply) => reply.text())")).toBe(defining('classic'))
})
