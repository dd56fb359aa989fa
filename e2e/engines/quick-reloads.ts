import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { createServer } from 'vite'
import { expect, html } from '../rig/index.ts'
import { startNetwork } from '../rig/network.ts'
import { commit } from '../source/repository.ts'
import { writeLayers } from '../tunnel/layers.ts'

const EDITED = 'm4-0.js'
const VERSIONED = /^\/m\d-\d\.js\?tapline-v=\w+$/

/** A phone loads a Vite app through the tunnel, then reloads and goes back while a module is edited. */
export async function reloadQuickly(withBrowser, { tapline, cloudflare }) {
  writeLayers(tapline, { depth: 5, width: 5 })
  commit(tapline, {
    'index.html': html('<script type="module" src="/main.js"></script>'),
    '.gitignore': 'node_modules',
  })
  const original = readFileSync(join(tapline.root, EDITED), 'utf8')
  // With no hot updates, only a page load brings new code.
  const server = { host: '127.0.0.1', port: 0, hmr: false }
  const vite = await (await createServer({ root: tapline.root, logLevel: 'silent', server })).listen()
  const network = await startNetwork((host, port) =>
    host.endsWith('.trycloudflare.com') && port === 443
      ? { host: '127.0.0.1', port: cloudflare.port }
      : undefined,
  )

  async function logAtLine(line: number, edition: string) {
    const seen = once(vite.watcher, 'change')
    const gap = '\n'.repeat(line - original.split('\n').length)
    tapline.write(EDITED, `${original}${gap}console.log(window.edition = '${edition}')\n`)
    await seen
  }
  const sourceOfLog = (edition: string) =>
    expect.poll(() => tapline.events(({ data }) => data?.args?.[0] === edition)[0]?.loc)

  try {
    const direct = `http://127.0.0.1:${vite.httpServer.address().port}`
    const { pairUrl } = await tapline.json('start', direct, '--no-open')
    await withBrowser(async (browser) => {
      const load = loaderFor(browser)
      const { order } = await load(`location.href = '${direct}'`)
      expect(new Set(order).size).toBe(25)

      let latest = await load(`location.href = '${pairUrl}'`)
      // On a busy computer, the dev server may not confirm every module in time for the first map.
      for (let tries = 0; tries < 3 && latest.mapped.length < order.length; tries++) {
        expect(latest.order).toEqual(order)
        latest = await load('location.reload()')
      }
      const { mapped } = latest
      expect(mapped).toEqual(order.map(() => expect.stringMatching(VERSIONED)))
      expect(latest).toMatchObject({ order, loaded: mapped })
      expect(await load('location.reload()')).toMatchObject({ order, loaded: mapped, fetched: [] })

      await logAtLine(8, 'second')
      const edited = await load('location.reload()')
      expect(edited).toMatchObject({ order, edition: 'second', loaded: edited.mapped })
      expect(edited.fetched).toContainEqual(expect.stringContaining(`/${EDITED}?tapline-v=`))
      await sourceOfLog('second').toMatchObject({ file: EDITED, line: 8 })

      // The back/forward cache would resume the old page, as it does without Tapline. A lock keeps the page
      // out of Firefox's, and three later pages push it out of WebKit's.
      // WebDriver gives WebKit no disk cache, so only Firefox would reuse a page that lacked `Vary: *`.
      await browser.evaluate("void navigator.locks.request('held', () => new Promise(() => {}))")
      for (const page of [1, 2, 3]) await load(`location.search = 'page=${page}'`)
      await logAtLine(11, 'third')
      expect(await load('history.go(-3)')).toMatchObject({ search: '', order, edition: 'third' })
      await sourceOfLog('third').toMatchObject({ file: EDITED, line: 11 })
    }, network)
  } finally {
    network.close()
    await vite.close()
  }
}

/** Returns a function that navigates by running a script, and says what the next page loaded and ran. */
function loaderFor(browser) {
  return async (script: string) => {
    await browser.evaluate(`(window.isLeft = true, void setTimeout(() => { ${script} }))`)
    await expect
      .poll(() => browser.evaluate('!!window.loadedAt && !window.isLeft').catch(() => false), {
        timeout: 60_000,
      })
      .toBe(true)
    return browser.evaluate(`(${readPage})()`)
  }
}

/** Runs in the page. */
function readPage() {
  const layersAmong = (urls: string[]) =>
    urls
      .map((url) => url.replace(location.origin, ''))
      .filter((path) => /^\/m\d/.test(path))
      .sort()
  const { imports = {} } = JSON.parse(document.querySelector('[type=importmap]')?.textContent ?? '{}')
  const resources = performance.getEntriesByType('resource')
  return {
    search: location.search,
    order: window.order,
    edition: window.edition,
    mapped: layersAmong(Object.values(imports)),
    loaded: layersAmong(resources.map(({ name }) => name)),
    fetched: layersAmong(resources.filter(({ transferSize }) => transferSize > 0).map(({ name }) => name)),
  }
}
