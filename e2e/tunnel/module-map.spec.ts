import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { createServer } from 'vite'
import { action, result } from '../probe/helpers.ts'
import { expect, html, waitForState } from '../rig/index.ts'
import { commit } from '../source/repository.ts'
import { writeLayers } from './layers.ts'
import { test as base } from './trusting.ts'

const MAIN = '<script type="module" src="/main.js"></script>'

const test = base.extend({
  /** A Vite app behind the tunnel. With no hot updates, only a reload brings new code. */
  async layered({ tapline, cloudflare: _cloudflare, phone }, use) {
    const servers = []
    await use(async (shape, { head = '', hmr = false } = {}) => {
      writeLayers(tapline, shape)
      commit(tapline, { 'index.html': html(MAIN, head), '.gitignore': 'node_modules' })
      const server = { host: '127.0.0.1', port: 0, hmr }
      const vite = await (await createServer({ root: tapline.root, logLevel: 'silent', server })).listen()
      servers.push(vite)
      const direct = `http://127.0.0.1:${vite.httpServer.address().port}`
      const { pairUrl } = await tapline.json('start', direct, '--no-open')
      const { page } = await phone({ ignoreHTTPSErrors: false })
      const loaded = async () => {
        await page.waitForFunction('window.loadedAt', null, { timeout: 70_000 })
        return page.evaluate(() => ({
          order: window.order,
          fetched: performance
            .getEntriesByType('resource')
            .filter(({ name, transferSize }) => transferSize > 0 && /\/m\d+-\d+\.js/.test(name))
            .map(({ name }) => new URL(name).pathname),
        }))
      }
      async function edit(file, change) {
        const seen = new Promise((resolve) => vite.watcher.once('change', resolve))
        tapline.write(file, change(readFileSync(join(tapline.root, file), 'utf8')))
        await seen
      }
      await page.goto(pairUrl, { waitUntil: 'commit' })
      return { page, direct, edit, first: await loaded(), reload: () => page.reload().then(loaded) }
    })
    for (const vite of servers) await vite.close()
  },
})
test.use({ cloudflareOptions: {} })

test('a reload fetches only what changed, and runs the modules in their own order', async ({
  layered,
  tapline,
  phone,
}) => {
  const { page, direct, edit, first, reload } = await layered({ depth: 5, width: 5 })
  const plain = (await phone()).page
  await plain.goto(direct)
  expect(first.order).toEqual(await plain.evaluate('window.order'))
  expect(await reload()).toEqual({ order: first.order, fetched: [] })

  await edit('m4-0.js', (code) => `${code}console.log('edited')\n`)
  const edited = await reload()
  expect(edited.order).toEqual(first.order)
  expect(edited.fetched).toContain('/m4-0.js')
  expect(edited.fetched).not.toContain('/m4-1.js')
  await reload()
  const isEdited = ({ data }) => data?.args?.[0] === 'edited'
  await expect
    .poll(() => tapline.events(isEdited).map(({ loc }) => `${loc?.file}:${loc?.line}`))
    .toEqual(['m4-0.js:6', 'm4-0.js:6'])

  // A log point changes what the phone runs, though the dev server's copy is the same.
  await tapline.json('logpoint', 'add', 'm4-1.js:3', 'order.length', '--name', 'count')
  await reload()
  await tapline.waitForEvent(({ name }) => name === 'count')
  expect(await page.evaluate('window.order')).toEqual(first.order)
})

test('a fix that the phone took from its cache is proven, with its calls @long', async ({
  layered,
  tapline,
}) => {
  const { page, edit, reload } = await layered({ depth: 5, width: 5 })
  async function answer(name, ...flags) {
    await tapline.json('checkpoint', ...flags)
    await action(page, 'start').tap()
    await reload()
    await waitForState(page)
    await action(page, 'toggle').tap()
    await result(page, name).tap()
  }
  await answer('reproduced', '--phase', 'pre-fix', '--title', 'Order', '--step', 'Reload')
  await tapline.json('await', 'a1')
  await edit('m4-0.js', (code) => code.replace('order.push(', 'order.unshift('))
  expect((await reload()).order[0]).toBe('m4-0.js')
  await answer('passed', '--again', 'a1', '--phase', 'post-fix')
  await expect.poll(async () => (await tapline.json('await', 'a2')).deep.state).toBe('sent')
  expect((await tapline.run('calls', 'a2', '--file', 'm4-0')).stdout).toContain('m4-0.js:1')
  await tapline.json('observe', '--wider', '--', 'node', '-e', '0')
  expect(await tapline.json('verdict')).toMatchObject({ verdict: 'FIX_PROVEN' })
})

test('a hot update replaces a module that came from the cache, once @long', async ({ layered }) => {
  const { page, edit, first, reload } = await layered({ depth: 5, width: 5 }, { hmr: true })
  // The modules run before the first page's own load event.
  await page.waitForLoadState()
  const accepting = page.waitForEvent('load')
  await edit('m0-0.js', (code) => `${code}import.meta.hot.accept()\n`)
  await accepting
  await reload()
  await edit('m0-0.js', (code) => `${code}window.isUpdated = true\n`)
  await page.waitForFunction('window.isUpdated')
  expect(await page.evaluate('window.order')).toEqual([...first.order, 'm0-0.js'])
})

test('a module that takes its URL out of import.meta sees no version in it @long', async ({ layered }) => {
  const { page, edit, reload } = await layered({ depth: 5, width: 5 })
  await edit('m4-0.js', (code) => `${code}const { url } = import.meta\nwindow.ownUrl = url\n`)
  expect((await reload()).fetched).not.toContain('/m4-1.js')
  expect(await page.evaluate('window.ownUrl')).toMatch(/\/m4-0\.js(?:\?t=\d+)?$/)
})

test('a script tag that the app adds for an imported module does not run it again @long', async ({
  layered,
}) => {
  const { page, first } = await layered({ depth: 5, width: 5 })
  await page.evaluate(async () => {
    const add = (setSource) =>
      new Promise((onload, onerror) => {
        const script = Object.assign(document.createElement('script'), { type: 'module', onload, onerror })
        setSource(script)
        document.head.append(script)
      })
    // A router that swaps the head removes the map's element, but the map stays in force.
    document.querySelector('[type=importmap]').remove()
    await add((script) => Object.assign(script, { src: `${location.origin}/m4-0.js` }))
    await add((script) => Object.assign(script, { src: new URL('/m4-2.js', location.href) }))
    await add((script) => script.setAttribute('src', './m4-1.js'))
    await add((script) => script.setAttribute('SRC', '/m4-3.js'))
  })
  expect(await page.evaluate('window.order')).toEqual(first.order)
})

test('going back does not bring back a module that was replaced meanwhile @long', async ({ layered }) => {
  const { page, edit, reload } = await layered({ depth: 5, width: 5 })
  await page.evaluate(
    "new Promise((held) => navigator.locks.request('page', () => new Promise(() => held())))",
  )
  await page.goto(new URL('/?other', page.url()).href)
  // Asking for the first page's lock evicts that page from the back/forward cache.
  await page.evaluate("navigator.locks.request('page', () => {})")
  await edit('m4-0.js', (code) => `${code}window.isEdited = true\n`)
  await reload()
  await page.goBack({ waitUntil: 'commit' })
  await page.waitForFunction('window.loadedAt && !location.search')
  expect(await page.evaluate('window.isEdited')).toBe(true)
})

test('a page with an import map of its own is left alone @long', async ({ layered }) => {
  const { first, reload } = await layered(
    { depth: 5, width: 5 },
    { head: '<script type="importmap">{}</script>' },
  )
  expect((await reload()).fetched.sort()).toEqual(first.fetched.sort())
})

test('500 modules side by side load in spite of the cap, and then come from the cache @long', async ({
  layered,
}) => {
  const { first, reload } = await layered({ depth: 1, width: 500 })
  expect(first.order).toHaveLength(500)
  // A cold dev server may not have answered for all of them in time.
  await expect.poll(async () => (await reload()).fetched, { timeout: 60_000 }).toEqual([])
})
