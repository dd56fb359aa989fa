import { expect, html, test, waitForState } from '../rig/index.ts'
import { named, ofKind, settle } from './helpers.ts'

test('any value can be logged, at any level, without the app noticing', async ({ paired, tapline }) => {
  const { page } = await paired({ '/': html('<button id="pay">Pay now</button>') })
  const getterRuns = await page.evaluate(() => {
    let runs = 0
    const cycle = {}
    cycle.a = cycle
    const { proxy, revoke } = Proxy.revocable({}, {})
    revoke()
    const button = Object.assign(document.querySelector('#pay'), { __reactFiber$x: { tree: window } })
    console.log('cycle', cycle)
    console.log('bigint', 1n)
    console.log('node', button)
    console.log('revoked', proxy)
    console.log('getters', {
      get x() {
        return ++runs
      },
      get y() {
        throw new Error(`${++runs}`)
      },
    })
    console.log('collections', new Map([['k', 1]]), new Set([2]), new Uint8Array([3]))
    console.log('error', { e: Object.assign(new Error('m', { cause: 'why' }), { code: 7 }) })
    console.log('url', new URL('http://a.test/b'))
    const cart = { items: [{ sku: 'a' }] }
    console.log('snapshot', { cart })
    cart.items.length = 0
    console.log('x', { via: 'touchend' })
    console.log('x', { via: 'click' })
    console.log('chinese', '订单'.repeat(40000))
    for (const level of ['debug', 'info', 'warn', 'error']) console[level]('%s of %d', 'one', 2)
    for (let i = 0; i < 1000; i++) console.log('loop', i)
    return runs
  })
  await settle(tapline, page)

  const lines = tapline.events(ofKind('console'))
  const logged = (label) =>
    lines.filter(({ data }) => data.args[0] === label).flatMap(({ data }) => data.args.slice(1))
  expect(getterRuns).toBe(0)
  expect(logged('cycle')).toEqual([{ a: '[Circular]' }])
  expect(logged('bigint')).toEqual(['[BigInt 1]'])
  expect(logged('node')).toEqual(['[button#pay "Pay now"]'])
  expect(logged('revoked')).toEqual(['[Unreadable]'])
  expect(logged('getters')).toEqual([{ x: '[Getter]', y: '[Getter]' }])
  expect(logged('collections')).toMatchObject([{ entries: [['k', 1]] }, { values: [2] }, { values: [3] }])
  expect(logged('error')).toMatchObject([{ e: { message: 'm', cause: 'why', code: 7 } }])
  expect(logged('url')).toEqual([{ '@type': 'URL', href: 'http://a.test/b' }])
  expect(logged('snapshot')).toEqual([{ cart: { items: [{ sku: 'a' }] } }])
  expect(logged('x')).toEqual([{ via: 'touchend' }, { via: 'click' }])
  expect(logged('chinese')).toEqual([`${'订单'.repeat(3333)}…[cut: 240000 bytes in all]`])
  expect(lines.filter(({ data }) => data.args[0] === 'one of 2').map(({ name }) => name)).toEqual([
    'debug',
    'info',
    'warn',
    'error',
  ])
  expect(logged('loop')).toEqual([...Array(1000).keys()])
  expect(tapline.events(ofKind('gap'))).toEqual([])
})

test('errors of every kind are recorded, and errors and probes name their line', async ({
  paired,
  site,
  tapline,
}) => {
  const source = [
    "tapline.log('direct', { n: 1 }, { hypothesis: 'H1' })",
    "console.log('[tapline] spelled H1', { n: 1 })",
    "console.warn('plain')",
    "Promise.reject(new RangeError('rejected'))",
    "throw new TypeError('thrown')",
  ].join('\n')
  tapline.write('app.js', source)
  const cdn = await site({ '/lib.js': "throw new Error('hidden')" })
  const body = `<script src="/app.js"></script><script type="module" src="/style.css"></script><img src="/gone.png">
    <script src="${cdn.url}/lib.js"></script><iframe src="/forbidden"></iframe>`
  const policy = `<meta http-equiv="Content-Security-Policy" content="frame-src 'none'">`
  const { page } = await paired({ '/': html(body, policy), '/app.js': source, '/style.css': 'a{}' })
  const error = (text) =>
    tapline.waitForEvent((event) => event.kind === 'error' && event.data.message.includes(text))
  const at = (line) => ({ file: 'app.js', line })

  const probe = { kind: 'probe', hypothesis: 'H1', data: { n: 1 } }
  expect(await tapline.waitForEvent(named('direct'))).toMatchObject({ ...probe, loc: at(1) })
  expect(await tapline.waitForEvent(named('spelled'))).toMatchObject({ ...probe, loc: at(2) })
  expect(await tapline.waitForEvent(named('warn'))).toMatchObject({ loc: at(3) })
  expect(await error('rejected')).toMatchObject({ name: 'unhandledrejection', loc: at(4) })
  expect(await error('thrown')).toMatchObject({ name: 'uncaught', data: { name: 'TypeError' }, loc: at(5) })
  expect(await error('/style.css')).toMatchObject({ name: 'resource' })
  expect(await error('/gone.png')).toMatchObject({ name: 'resource', data: { selector: 'img' } })
  expect(await error('Script error')).toMatchObject({ data: { muted: true } })
  expect(await error('frame-src blocked')).toMatchObject({ name: 'csp' })
  await waitForState(page)
})
