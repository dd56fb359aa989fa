import { withWebKit } from '../engines/webkit-driver.ts'
import { expect, html, test, waitForState } from '../rig/index.ts'
import { action, named, ofKind, openCheckpoint, pastedApp, released, requestTo } from './helpers.ts'
import { offlineApp, WORKER_FILES, workerApp } from './worker-app.ts'

const LABELS = {
  classic: 'worker classic.js',
  module: 'worker module.js',
  shared: 'shared worker shared.js',
  service: 'service worker sw.js',
}
const TYPED = 'plum-Orchard-77'

/** Chromium, with the commands of the WebKit driver. */
const drive = (page) => ({
  goto: (url) => page.goto(url),
  reload: () => page.reload(),
  evaluate: (expression) => page.evaluate(expression),
  type: (text) => page.keyboard.type(text),
  click: (selector) => page.locator(selector).click(),
})

const poll = (browser, expression) =>
  expect.poll(() => browser.evaluate(expression).catch(() => 'leaving'), { message: expression })
const isConnected = (browser) =>
  poll(browser, "document.querySelector('tapline-indicator')?.dataset.state").toBe('connected')
const start = (tapline, app, ...flags) =>
  tapline.json('start', app.port, '--no-tunnel', '--no-open', ...flags)

async function answer(browser, result = 'reproduced') {
  await browser.click('[data-action=toggle]')
  await browser.click(`[data-result=${result}]`)
}

async function recordsEveryWorker(tapline, browser, pairUrl, names = Object.keys(LABELS)) {
  await browser.goto(pairUrl)
  await isConnected(browser)
  for (const name of names) await tapline.waitForEvent(named(`${name}.first`))
  const expected = names.flatMap((name) => ['--expect', `${name}.ran`])
  const attempt = await openCheckpoint(tapline, '--no-reload', ...expected)
  await browser.click('[data-action=start]')
  await browser.click('#password')
  await browser.type(TYPED)
  await browser.click('#run')
  for (const name of names) {
    await tapline.waitForEvent(({ data }) => data?.message === `${name} threw`)
    await tapline.waitForEvent(requestTo(`from=${name}`))
  }
  await answer(browser)
  const report = await tapline.json('await', attempt)
  expect(report).toMatchObject({ evidence: { complete: true, missing: [] } })
  expect(report.timeline.filter(requestTo('/hangs'))[0]).toMatchObject({ data: { unfinished: true } })
  expect((await tapline.run('await', attempt)).stdout).toContain('[worker classic.js] classic.ran')

  for (const name of names) {
    const file = LABELS[name].split(' ').at(-1)
    const own = (kind) => tapline.events((event) => event.worker === LABELS[name] && event.kind === kind)
    const first = own('probe').find(named(`${name}.first`))
    expect(first).toMatchObject({ data: { strict: /classic|module/.test(name) }, loc: { file, line: 1 } })
    // Engines differ on which part of a call they point at.
    expect(WORKER_FILES[file].slice(first.loc.column - 1)).toMatch(/^(tapline\.)?(log)?\('\w+\.first/)
    expect(own('probe').filter(named(`${name}.ran`))).toMatchObject([{ attempt, loc: { file, line: 3 } }])
    expect(own('console')).toMatchObject([{ name: 'warn', loc: { line: 4 } }])
    expect(own('network').filter(requestTo('/api'))).toMatchObject([
      { data: { status: 200, requestBody: 'sku=1', responseBody: '{"ok":true}' } },
    ])
    expect(own('error').sort((a, b) => a.loc.line - b.loc.line)).toMatchObject([
      { name: 'unhandledrejection', loc: { file, line: 6 } },
      { name: 'uncaught', loc: { file, line: 7 } },
    ])
  }
  expect(tapline.events(ofKind('error'))).toHaveLength(names.length * 2)
  expect(
    tapline
      .events(named('util.imported'))
      .map(({ worker }) => worker)
      .sort(),
  ).toEqual([LABELS.module, undefined])
  expect(JSON.stringify(tapline.events())).not.toMatch(new RegExp(`${TYPED}|SECRET-1|hunter2`))
  expect(tapline.events(({ kind }) => kind === 'blind' || kind === 'gap')).toEqual([])
  expect((await browser.evaluate('heard')).sort()).toEqual(['classic done', 'module 4', 'shared done'])
  expect((await tapline.json('status')).devices).toHaveLength(1)
}

async function getsPastServiceWorker(tapline, site, browser) {
  const { routes, release } = offlineApp(tapline)
  const app = await site(routes)
  const { reportUrl, pairUrl: firstLink } = await start(tapline, app)
  await browser.goto(firstLink)
  await poll(browser, 'navigator.serviceWorker.controller?.state').toBe('activated')
  await browser.evaluate("(localStorage.cart = 'kept', document.cookie = 'user=kept')")

  await test.step('a stored page has its probe, and an edit that it lacks is named', async () => {
    release(2)
    const attempt = await openCheckpoint(tapline, '--reload')
    await tapline.waitForEvent(({ name, data }) => name === 'load' && data.serviceWorker)
    expect(await tapline.waitForEvent(named('sw.navigated'))).toMatchObject({ loc: { line: 5 } })
    await browser.click('[data-action=start]')
    await answer(browser)
    // The file is in the browser's own cache too, and WebKit reports it as from there.
    expect((await tapline.run('await', attempt)).stdout).toMatch(
      /app.js was edited, but this phone has not fetched it: it ran a copy that .*Run `tapline reload --hard`/,
    )
    expect(await browser.evaluate('version')).toBe(1)
    expect((await tapline.json('doctor')).checks.find(named('service worker'))).toMatchObject({ state: 'ok' })
  })

  await test.step('new secrets neither lock the phone out nor update the worker', async () => {
    const { pairUrl } = await tapline.json('restart', '--rotate', '--no-open')
    const oldTag = `${reportUrl}/proxied.js`
    expect((await fetch(oldTag, { headers: { 'sec-fetch-site': 'same-origin' } })).status).toBe(401)
    await browser.goto(pairUrl)
    await isConnected(browser)
    const update =
      'navigator.serviceWorker.ready.then((r) => r.update().then(() => !r.installing && !r.waiting))'
    expect(await browser.evaluate(update)).toBe(true)
    expect(await browser.evaluate('version')).toBe(1)
  })

  await test.step('reload --hard brings the edit, and keeps the data', async () => {
    expect(await tapline.json('reload', '--hard')).toMatchObject({ hard: true })
    await poll(browser, 'window.version').toBe(2)
    expect(await browser.evaluate('[localStorage.cart, document.cookie]')).toEqual(['kept', 'user=kept'])
    await isConnected(browser)
  })
  expect(tapline.events(ofKind('blind'))).toEqual([])
}

test('each kind of worker is recorded from its first line, masked, under a policy', async ({
  tapline,
  site,
  phone,
}) => {
  const { pairUrl } = await start(tapline, await site(workerApp(tapline)))
  const { page } = await phone()
  await recordsEveryWorker(tapline, drive(page), pairUrl)

  await test.step('nothing from a pause', async () => {
    const before = tapline.events((event) => event.worker && event.name.endsWith('.ran')).length
    await page.reload()
    await expect.poll(() => tapline.events(named('classic.first'))).toHaveLength(2)
    await action(page, 'toggle').tap()
    await action(page, 'pause').tap()
    await page.evaluate("document.querySelector('#run').click()")
    await poll(page, 'heard.length').toBe(3)
    await action(page, 'unpause').tap()
    await tapline.waitForEvent(named('resumed'))
    await page.evaluate("new Worker('/classic.js')")
    await expect.poll(() => tapline.events(named('classic.first'))).toHaveLength(3)
    expect(tapline.events((event) => event.worker && event.name.endsWith('.ran'))).toHaveLength(before)
  })

  await test.step('a worker out of reach is a blind spot, and one that does not load is an error', async () => {
    await page.evaluate(
      "new Worker(URL.createObjectURL(new Blob(['throw new Error(\"in blob\")']))), new Worker('/gone.js')",
    )
    await tapline.waitForEvent(({ kind, worker }) => kind === 'error' && worker === 'worker gone.js')
    await tapline.waitForEvent(({ data }) => /in blob/.test(data?.message))
    expect(tapline.events(ofKind('blind'))).toMatchObject([{ name: 'worker', data: { subject: 'blob:' } }])
  })
})

test('an app whose service worker refuses all that it has not stored', async ({ tapline, site, phone }) => {
  await getsPastServiceWorker(tapline, site, drive((await phone()).page))
})

test('workers and reload --hard on plain HTTP, where no request names its destination @long', async ({
  tapline,
  site,
  phone,
}) => {
  const app = await site(workerApp(tapline))
  const { port, close } = await site({})
  close()
  const { pairUrl } = await start(
    tapline,
    app,
    '--device-port',
    port,
    '--origin',
    `http://phone.test:${port}`,
  )
  const { page } = await phone()
  await recordsEveryWorker(tapline, drive(page), pairUrl, ['classic', 'module', 'shared'])
  expect(app.requests.filter(({ headers }) => headers['sec-fetch-dest'] || headers.cookie)).toEqual([])

  const { routes, release } = offlineApp(tapline)
  app.routes['/'] = routes['/'].replace('/app.js', '/kept.js')
  app.routes['/kept.js'] = routes['/app.js']
  await page.reload()
  release(2)
  await page.reload()
  await waitForState(page)
  expect(await page.evaluate('version')).toBe(1)
  await tapline.json('reload', '--hard')
  await poll(page, 'window.version').toBe(2)
})

test('two tabs record each worker’s events once, and a worker that blocks is heard @long', async ({
  paired,
  tapline,
}) => {
  const { page, context, app } = await paired(workerApp(tapline))
  const other = await context.newPage()
  await Promise.all([other.goto(page.url()), page.reload()])
  await Promise.all([waitForState(page), waitForState(other)])
  for (const tab of [page, other]) await tab.locator('#run').click()
  const runs = () => Object.keys(LABELS).map((name) => tapline.events(named(`${name}.ran`)).length)
  await expect.poll(runs).toEqual([2, 2, 2, 2])

  app.routes['/outer.js'] = "new Worker('/busy.js')"
  app.routes['/busy.js'] =
    "for (let i = 0; i < 3000; i++) tapline.log('busy')\nfor (const end = Date.now() + 20000; Date.now() < end; );"
  await page.evaluate("window.outer = new Worker('/outer.js')")
  await expect.poll(() => tapline.events(named('busy')).length).toBe(3000)
  expect(runs()).toEqual([2, 2, 2, 2])
  expect(tapline.events(ofKind('gap'))).toEqual([])
})

test('under --light no script is rewritten, and doctor names the service worker @long', async ({
  tapline,
  site,
  phone,
}) => {
  const { routes } = offlineApp(tapline)
  // Without a probe in it, this worker would refuse the page probe's second script, so register it after that script has run.
  const { pairUrl } = await start(tapline, await site({ ...routes, '/': html() }), '--light')
  const { page, context } = await phone()
  await page.goto(pairUrl)
  await waitForState(page)
  await page.evaluate("navigator.serviceWorker.register('/sw.js').then(() => {})")
  expect(await tapline.waitForEvent(ofKind('blind'))).toMatchObject({
    name: 'service worker',
    data: { why: expect.stringContaining('--light') },
  })
  const cookie = (await context.cookies()).map(({ name, value }) => `${name}=${value}`).join('; ')
  const script = await fetch(new URL('/sw.js', page.url()), {
    headers: { cookie, 'service-worker': 'script' },
  })
  expect(await script.text()).toBe(routes['/sw.js'])
  expect((await tapline.json('doctor')).checks.find(named('service worker'))).toMatchObject({ state: 'warn' })
})

test('a service worker outlives its network, its edit and the session @long', async ({ tapline, paired }) => {
  const { routes } = offlineApp(tapline)
  const { page, context, app } = await paired(routes)
  const isControlled = () => poll(page, 'navigator.serviceWorker.controller?.state').toBe('activated')
  const doctor = async () => (await tapline.json('doctor')).checks.find(named('service worker'))
  await isControlled()

  await test.step('an edited worker that waits is named, and the old one’s lines are not guessed', async () => {
    app.routes['/sw.js'] = `// edited\n${routes['/sw.js']}`
    await page.reload()
    await page.evaluate('navigator.serviceWorker.ready.then((registration) => void registration.update())')
    expect((await tapline.waitForEvent(ofKind('blind'))).data.why).toContain('new version is waiting')
    expect(await doctor()).toMatchObject({ state: 'warn', hint: 'Run `tapline reload --hard`.' })
    await page.reload()
    await expect.poll(() => tapline.events(named('sw.navigated'))).toHaveLength(2)
    expect(tapline.events(named('sw.navigated'))[1]).not.toHaveProperty('loc')
    await Promise.all([page.waitForURL(/renewing/), tapline.json('reload', '--hard')])
    await isControlled()
  })

  await test.step('a page that loads offline is recorded, and its events follow', async () => {
    await page.reload()
    await context.setOffline(true)
    await page.reload()
    await page.evaluate("tapline.log('offline')")
    await context.setOffline(false)
    await tapline.waitForEvent(named('offline'))
  })

  await tapline.run('stop')
  await page.reload()
  expect(await page.evaluate('version')).toBe(1)
})

test('what cannot be reached or done is said: a cached worker, a module service worker, an old probe @long', async ({
  tapline,
  paired,
  site,
}) => {
  const { page, status } = await paired({
    '/': html(),
    '/sw.js': '',
    '/kept.js': (_request, response) =>
      response
        .writeHead(200, { 'content-type': 'text/javascript', 'cache-control': 'max-age=3600' })
        .end('postMessage(1)'),
  })
  await page.addScriptTag({ url: '/kept.js' })
  await page.evaluate("void new Worker('/kept.js')")
  expect((await tapline.waitForEvent(ofKind('blind'))).data.why).toContain('from a cache')

  await page.evaluate("navigator.serviceWorker.register('/sw.js', { type: 'module' }).catch(() => {})")
  expect((await tapline.json('doctor')).checks.find(named('service worker')).message).toContain('"module"')

  const pasted = await site({ ...pastedApp(status.reportUrl), '/w.js': "throw new Error('in pasted')" })
  await page.goto(pasted.url)
  await waitForState(page)
  await page.evaluate("void new Worker('/w.js')")
  await tapline.waitForEvent(({ kind, data }) => kind === 'blind' && /not behind the proxy/.test(data.why))
  await tapline.waitForEvent(({ kind, worker }) => kind === 'error' && worker === 'worker w.js')
  await Promise.all([
    page.waitForEvent('load'),
    expect(tapline.json('reload', '--hard')).resolves.toMatchObject({ hard: true }),
  ])

  pasted.routes['/h5.js'] = released('h5.js')
  await page.reload()
  await waitForState(page)
  const [{ code, stdout, stderr }] = await Promise.all([
    tapline.run('reload', '--hard'),
    page.waitForEvent('load'),
  ])
  await waitForState(page)
  expect(code).not.toBe(0)
  expect(stdout + stderr).toContain('not past its caches')
})

test('each kind of worker is recorded in WebKit @long', async ({ tapline, site }) => {
  const { pairUrl } = await start(tapline, await site(workerApp(tapline)))
  await withWebKit((browser) => recordsEveryWorker(tapline, browser, pairUrl))
})

test('Tapline gets past a service worker in WebKit @long', async ({ tapline, site }) => {
  await withWebKit((browser) => getsPastServiceWorker(tapline, site, browser))
})
