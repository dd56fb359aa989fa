import { expect, html, PAY_ONCE, waitForState } from '../rig/index.ts'
import { test } from './trusting.ts'

/** Answers with the cookies and the `Accept` that it got, as text or as one event, and sets the cookie `?set` names. */
function who({ url, headers }, response) {
  const name = /set=(\w+)/.exec(url)?.[1]
  const isStream = headers.accept === 'text/event-stream'
  const seen = `${url} ${headers.accept} ${headers.cookie?.split('; ').sort() ?? 'none'}`
  response.writeHead(200, {
    'content-type': isStream ? 'text/event-stream' : 'text/plain',
    'access-control-allow-origin': headers.origin ?? '*',
    'access-control-allow-credentials': 'true',
    ...(name && { 'set-cookie': `${name}=1; Path=/` }),
  })
  response.end(isStream ? `data: ${seen}\n\n` : seen)
}

function appRoutes() {
  let streams = 0
  return {
    '/': html('', '<link rel="manifest" href="/app.webmanifest">'),
    '/app.webmanifest': ({ url, headers }, response) =>
      response.end(JSON.stringify({ name: `${url} ${headers.cookie}` })),
    '/who': who,
    '/cart/who': who,
    '/moved': (_, response) => response.writeHead(303, { location: '/who' }).end(),
    '/sign-in': (_, response) =>
      response.setHeader('set-cookie', ['id=1; HttpOnly', 'cart=1; Path=/cart; HttpOnly']).end(),
    '/sign-out': (_, response) => response.setHeader('clear-site-data', '"cookies"').end(),
    '/forget': (_, response) => response.setHeader('clear-site-data', '"*"').end(),
    // Twice, since a request that fails on a reused connection is sent again at once.
    '/flaky': (request, response) => (++streams % 3 ? request.socket.destroy() : who(request, response)),
    '/bare': ({ socket }) => socket.end('HTTP/1.1 200 OK\nno colon\nContent-Length: 2\n\nok and more'),
  }
}

async function useApp(page, apiPort) {
  const seen = await page.evaluate(async (api) => {
    const read = (...args) => fetch(...args).then((response) => response.text())
    const xhr = (url, withCredentials) =>
      new Promise((resolve) => {
        const request = Object.assign(new XMLHttpRequest(), { withCredentials })
        request.onloadend = () => resolve(request.response)
        request.open('GET', url)
        request.send()
      })
    const listen = (url, withCredentials) =>
      new Promise((resolve) => {
        const source = new EventSource(url, { withCredentials })
        source.onmessage = ({ data }) => resolve(source.close() ?? data)
        source.onerror = () => source.readyState === source.CLOSED && resolve('closed')
      })
    const omit = { credentials: 'omit' }
    await read('/sign-in')
    const seen = {
      omit: await read('/who?set=omitted', omit),
      request: await read(new Request('/who', { ...omit, headers: { accept: 'text/plain' } })),
      noCors: await read('/moved', { ...omit, mode: 'no-cors', method: 'POST' }),
      api: [await read(`${api}?set=api`), await xhr(api, false), await listen(api, false)],
      asked: [await read(api, { credentials: 'include' }), await xhr(api, true), await listen(api, true)],
      own: [await read('/cart/who'), await xhr('/who', false)],
      flaky: await listen('/flaky', false),
      bare: await read('/bare'),
      signedOut: [],
    }
    for (const path of ['/sign-out', '/forget']) {
      await read('/sign-in')
      // biome-ignore lint/suspicious/noDocumentCookie: as apps do it
      document.cookie = 'theme=dark'
      localStorage.draft = 'kept'
      await read(path)
      seen.signedOut.push(await read('/cart/who'), localStorage.draft)
    }
    await read('/sign-in')
    return seen
  }, `http://localhost:${apiPort}/who`)
  const devtools = await page.context().newCDPSession(page)
  return { ...seen, manifest: (await devtools.send('Page.getAppManifest')).data }
}

for (const flags of [[], ['--no-tunnel']]) {
  test(`cookies, streams and odd replies are as without Tapline ${flags} @long`, async ({
    tapline,
    cloudflare: _,
    site,
    phone,
  }) => {
    const [app, api] = [await site(appRoutes()), await site({ '/who': who })]
    const status = await tapline.json('start', app.port, '--map', api.port, '--no-open', ...flags)
    const [direct, proxied] = [(await phone()).page, (await phone()).page]
    await direct.goto(`http://localhost:${app.port}/`)
    const expected = await useApp(direct, api.port)
    expect(expected).toMatchObject({ omit: '/who?set=omitted */* none', bare: 'ok' })
    expect(expected.own[0]).toBe('/cart/who */* cart=1,id=1')
    expect(expected.signedOut[0]).toBe('/cart/who */* none')

    await proxied.goto(status.pairUrl)
    await waitForState(proxied)
    expect(await useApp(proxied, api.port)).toEqual(expected)
    const names = [...app.requests, ...api.requests].flatMap(({ headers }) => Object.keys(headers))
    expect(names.filter((name) => /^(?:cf-|cdn-|x-forwarded-)/.test(name))).toEqual([])
  })
}

test('the evidence says what Tapline refused', async ({ tapline, paired }) => {
  const { page, app } = await paired({ '/': html(), '/frame': html('<script src="/frame.js"></script>') })
  await tapline.json('checkpoint', ...PAY_ONCE)
  await page.evaluate(async () => {
    document.body.innerHTML = '<iframe sandbox="allow-scripts" src="/frame"></iframe>'
    await fetch('/order', { method: 'patch', body: 'x'.repeat(200_000) })
  })
  await tapline.waitForEvent(({ kind }) => kind === 'network')
  await tapline.waitForEvent(({ kind }) => kind === 'console')
  await tapline.run('answer', 'a1', 'reproduced')
  const { stdout } = await tapline.run('await', 'a1')
  expect(stdout).toMatch(/Tapline refused .* sandboxed frame/)
  expect(stdout).toContain('Tapline refused this request, because its method')
  expect((await tapline.run('status')).stdout).toContain('not in upper case')
  expect(app.requests.map(({ url }) => url)).not.toContain('/frame.js')
})

test('a probe that logs across a restart keeps its order', async ({ tapline, paired }) => {
  const { page } = await paired({ '/': html() })
  await page.evaluate('window.count = 0; setInterval(() => console.log(++count), 30)')
  const logged = () => tapline.events(({ kind }) => kind === 'console')
  await tapline.waitForEvent(({ kind }) => kind === 'console')
  await tapline.json('restart', '--no-open')
  const atRestart = await page.evaluate('count')
  await expect.poll(() => logged().length).toBeGreaterThan(atRestart + 40)
  const times = logged().map(({ at }) => at)
  expect(times).toEqual(times.toSorted((a, b) => a - b))
})
