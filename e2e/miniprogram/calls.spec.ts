import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { PLATFORMS } from './launch.ts'
import { ASK, expect, injected, poll, shop, test } from './rig.ts'

const PRICES = `const definition = {
  methods: {
    toCents(price) {
      return price * 100
    },
    onPick() {},
  },
}
module.exports = typeof my === 'object' ? definition : Behavior(definition)
`
const CART = `const prices = require('./prices')
Component({
  [typeof my === 'object' ? 'mixins' : 'behaviors']: [prices],
  methods: {
    pay(event) {
      this.total(event.currentTarget.dataset.price)
    },
    total: function (price) {
      return this.toCents(price) + 1
    },
    async load(password) { return 'loaded' },
    crash() { throw new Error('duplicate order') },
    onKey(event) { this.keep(event.currentTarget.dataset.digit) },
    keep(digit) { return digit },
  },
})
`
const cartOf = (platform) => ({ ...shop(platform), 'pages/cart.js': CART, 'pages/prices.js': PRICES })

async function attempt(tapline, app, steps) {
  const { attempt: id } = await tapline.json(...ASK)
  await poll(() => app.view().cells.some((cell) => cell.id === 'tapline-start')).toBe(true)
  app.use('start')
  await steps()
  app.use('toggle')
  app.use('reproduced')
  return (await tapline.run('await', id, '--timeout', '20')).stdout
}

for (const platform of Object.keys(PLATFORMS)) {
  const tag = platform === 'wechat' ? '' : ' @long'
  test(`${platform}: taps and the calls of methods are recorded${tag}`, async ({ tapline, handset }) => {
    await injected(tapline, cartOf(platform))
    const app = handset.launch(platform, tapline.root)
    const [page] = app.pages
    const heard = (selector) => tapline.waitForEvent(({ data }) => data?.selector === selector)
    const summary = await attempt(tapline, app, async () => {
      app.fire(page, 'onPick', 'tap', '', {}, { sku: 7 })
      await heard('onPick()')
      app.fire(page, 'pay', 'tap', 'pay', {}, { price: '12,50' })
      await heard('#pay')
      expect(await page.load('hunter2')).toBe('loaded')
      app.fire(page, 'crash', 'tap', 'crash')
      await heard('#crash')
      for (const digit of '2580') app.fire(page, 'onKey', 'tap', '', {}, { digit })
    })
    expect(summary).toContain('tap onPick() {sku:7}')
    expect(summary).toMatch(/toCents\("12,50"\) returned NaN, the first NaN +pages\/prices.js:3/)

    const { stdout } = await tapline.run('calls', 'a1')
    expect(stdout).toContain('Any other function may have run unseen.')
    expect(stdout.replace(/ \d+ms/g, '')).toContain(`tap on #pay:
  pay({type:"tap",dataset:{price:"12,50"}})  pages/cart.js:5
    total("12,50") → NaN  pages/cart.js:8
      toCents("12,50") → NaN  pages/prices.js:3
`)
    expect(stdout).toMatch(/crash\(.*\) threw Error: duplicate order.* pages\/cart.js:12/)
    expect(stdout).toMatch(/load\(\[masked/)
    expect(stdout).not.toMatch(/hunter2|tapline-probe|"[2580]"/)
  })
}

test('typed text is in no call, and a login hides no other value @long', async ({ tapline, handset }) => {
  const cart = `Page({
  onField({ detail }) { this.keep({ text: detail.value }) },
  onPasswordChange({ detail }) { wx.setStorageSync('form', { a: detail }) },
  send() { this.keep('hunter2'); wx.login({ success: () => { this.keep('Xk2'); this.isOver = true } }) },
  keep(value) { return value },
})`
  await injected(tapline, { ...shop('wechat'), 'pages/cart.js': cart })
  const app = handset.launch('wechat', tapline.root)
  const [page] = app.pages
  await attempt(tapline, app, async () => {
    for (const value of ['hun', 'hunter2']) app.fire(page, 'onField', 'input', '', { value })
    app.fire(page, 'send', 'tap', 'send')
    await poll(() => page.isOver).toBe(true)
    app.fire(page, 'onPasswordChange', 'change', '', 'open sesame')
  })
  const { stdout } = await tapline.run('calls', 'a1')
  expect(stdout).toContain('keep("••••") → "••••"')
  // A piece of the login code.
  expect(stdout).toContain('keep("Xk2") → "Xk2"')
  expect(stdout).not.toMatch(/hun|sesame/)
  expect((await tapline.run('storage', '--attempt', 'a1', 'form')).stdout).toContain('[masked 11')
})

test('diff names the method whose result differs, and a busy one is counted @long', async ({
  tapline,
  handset,
}) => {
  await injected(tapline, cartOf('wechat'))
  const app = handset.launch('wechat', tapline.root)
  const [page] = app.pages
  for (const price of ['12,50', '12.50'])
    await attempt(tapline, app, () => {
      app.fire(page, 'pay', 'tap', 'pay', {}, { price })
      for (let turn = 0; turn < 500; turn++) page.keep('same')
    })
  expect((await tapline.run('diff', 'a1', 'a2')).stdout).toMatch(
    /a1: toCents\("12,50"\) → NaN.*\n +a2: toCents\("12.50"\) → 1250/,
  )
  expect((await tapline.json('calls', 'a2', '--fn', 'keep')).calls).toMatchObject([{ count: 500 }])
})

const UNCHANGED = `function debounce(work) {
  const debounced = function debounced(first, second) { debounced.calls++ }
  return Object.assign(debounced, { calls: 0, cancel: () => 'cancelled' })
}
class Base { inherited() { return 1 } }
const bus = new Base()
class Cart extends Base { constructor() { super(); this.onSearch = debounce(); this.Model = Base; this.events = bus } }
Page(Object.freeze(new Cart()))
const listeners = { on() {} }
App({ events: listeners, onShow() {} })
console.log(Page.name, Behavior.name, getApp().events === listeners)
bus.isOriginal = true
`
for (const hasProxy of [true, false]) {
  test(`a method keeps its properties ${hasProxy ? 'with' : 'without'} Proxy`, async ({
    tapline,
    handset,
  }) => {
    await injected(tapline, { ...shop('douyin'), 'pages/cart.js': UNCHANGED })
    if (!hasProxy)
      tapline.write('app.js', `Proxy = undefined\n${readFileSync(join(tapline.root, 'app.js'), 'utf8')}`)
    const app = handset.launch('douyin', tapline.root)
    const [page] = app.pages
    const { onSearch, Model } = page
    app.fire(page, 'onSearch', 'tap', 'search')
    expect([onSearch.name, onSearch.length, onSearch.calls]).toEqual(['debounced', 2, 1])
    expect(Object.keys(onSearch)).toEqual(['calls', 'cancel'])
    expect(onSearch.cancel()).toBe('cancelled')
    expect(new Model().inherited()).toBe(1)
    expect('onShow' in page).toBe(false)
    expect(app.printed).toEqual([['define', 'Behavior', true]])
    expect(page.events.isOriginal).toBe(true)
    await tapline.waitForEvent(({ kind, data }) => kind === 'touch' && data.selector === '#search')
  })
}

/** The fake hosts lack the chaining API, so the app installs a `Component` with that API before the probe starts. */
const CHAINING = `const register = Component
Component = (given) => {
  if (given) return register(given)
  const options = { lifetimes: {}, observers: {} }
  return {
    methods(methods) { options.methods = methods; return this },
    lifetime(name, hook) { options.lifetimes[name] = hook; return this },
    observer(paths, observer) { options.observers[paths] = observer; return this },
    register: () => register(options),
  }
}
`
const CHAINED = `Component()
  .methods({
    pay() {},
    async refuse() { throw new Error('no stock') },
    async hang() { await new Promise(() => {}) },
  })
  .lifetime('attached', function () {})
  .observer('total', (total) => total)
  .register()
`
test('App, chained components, observers and async methods are traced @long', async ({
  tapline,
  handset,
}) => {
  const files = { 'app.js': 'App({\n  onLaunch() {},\n})\n', 'pages/cart.js': CHAINED }
  await injected(tapline, { ...shop('wechat'), ...files })
  tapline.write('app.js', CHAINING + readFileSync(join(tapline.root, 'app.js'), 'utf8'))
  const app = handset.launch('wechat', tapline.root)
  const [page] = app.pages
  await attempt(tapline, app, async () => {
    app.fire(page, 'pay', 'tap', 'pay')
    page.observers.total(3)
    expect(await page.refuse().catch(({ message }) => message)).toBe('no stock')
    void page.hang()
  })
  const { calls } = await tapline.json('calls', 'a1', '--after', '0')
  expect(Object.fromEntries(calls.map((row) => [row.fn, row]))).toMatchObject({
    onLaunch: { loc: { file: 'app.js' } },
    attached: { loc: { file: 'pages/cart.js' } },
    pay: { loc: { line: 3 } },
    'observer of total': { args: { total: 3 }, returned: 3 },
    refuse: { threw: '[Error: no stock]' },
    hang: { waiting: {} },
  })
})

test('a return to a page with no onShow is noticed where the host tells of no route @long', async ({
  tapline,
  handset,
}) => {
  await injected(tapline, shop('alipay'))
  const app = handset.launch('alipay', tapline.root)
  app.open('/more/help')
  app.back()
  await tapline.waitForEvent(({ name, data }) => name === 'route' && data.url === '/pages/cart')
})
