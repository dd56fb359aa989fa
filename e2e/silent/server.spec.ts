import { appendFileSync, readFileSync, renameSync } from 'node:fs'
import { join } from 'node:path'
import { action, openCheckpoint, result } from '../probe/helpers.ts'
import { expect, html, test, waitForState } from '../rig/index.ts'
import { commit } from '../source/repository.ts'
import { recorded } from './recorded.ts'

/** A shop with no script in its pages. It reads its pricing anew for each order, as a dev server would. */
const SERVER = `const { writeFileSync } = require('node:fs')
const helper = require('node:child_process').spawn(process.execPath, ['-e', 'setInterval(() => {}, 1e3)'], { detached: true })
writeFileSync('../pids', process.pid + ' ' + helper.pid)
const page = (body) => ${JSON.stringify(html('BODY'))}.replace('BODY', body)
const server = require('node:http').createServer((request, response) => {
  response.setHeader('content-type', 'text/html')
  if (request.url === '/logo.png') return response.writeHead(404).end()
  if (request.url === '/thanks') return response.end(page('Thank you'))
  if (request.method === 'GET') return response.end(page('<img src="/logo.png"><form method="post" action="/order?pin=4711"><input type="password" name="k" value="Echoed77word"><button>Order</button></form>'))
  try {
    delete require.cache[require.resolve('./price.js')]
    console.log('[tapline] order.received {"password":"hunter2hunter2"}')
    require('./price.js')({})
    response.writeHead(303, { location: '/thanks' }).end()
  } catch (error) {
    request.on('data', (form) => {
      console.error(error)
      console.log('sent', String(form))
      response.writeHead(500).end(page('<style>h1{}</style><h1>Something went wrong</h1>' + form))
    })
  }
})
console.log('Proxying /api to http://localhost:1')
server.listen(0, '127.0.0.1', () => console.log('  Local: http://127.0.0.1:' + server.address().port + '/'))`

function isRunning(pid) {
  try {
    process.kill(pid, 0)
    return process.platform !== 'linux' || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'))
  } catch {
    return false
  }
}

async function answer(page, name) {
  await action(page, 'toggle').tap()
  await result(page, name).tap()
}

test('a server-rendered app goes from a 500 to FIX_PROVEN, and leaves no process', async ({
  tapline,
  phone,
}) => {
  tapline.write('server.js', SERVER)
  tapline.write('price.js', 'module.exports = (order) => {\n  return order.items.length\n}\n')
  commit(tapline, {})
  const [status, { page }] = await Promise.all([
    tapline.json('start', '--no-tunnel', '--no-open', '--', process.execPath, 'server.js'),
    phone(),
  ])
  await page.goto(status.pairUrl)
  await waitForState(page)

  async function order() {
    await action(page, 'start').tap()
    await page.getByRole('button', { name: 'Order', exact: true }).tap()
    await page.waitForURL(/order|thanks/)
  }
  const before = await openCheckpoint(tapline, '--expect', 'order.received')
  await order()
  await tapline.waitForEvent(({ kind, data }) => kind === 'screen' && /went wrong/.test(JSON.stringify(data)))
  await answer(page, 'reproduced')
  const { stdout } = await tapline.run('await', before)
  expect(recorded(status)).not.toContain('Echoed77word')
  expect(stdout).toMatch(/POST \/order\?pin=… 500 \d+ms Something went wrong k=\[masked 12 /)
  expect(stdout).toMatch(
    /server: TypeError: Cannot read properties of undefined \(reading 'length'\) {2}price\.js:2\n/,
  )
  expect(stdout).toContain('1 of 1 expected probes')
  expect(stdout).not.toMatch(/Not recorded|hunter2|Echoed77word/)
  const [device] = (await tapline.json('device', 'list')).devices
  expect(tapline.events((event) => event.kind === 'network')).toMatchObject([
    { name: 'document', device: device.id, data: { method: 'GET', url: '/', status: 200 } },
    { name: 'resource', device: device.id, data: { url: '/logo.png', status: 404 } },
    { name: 'document', device: device.id, attempt: before, data: { method: 'POST', status: 500 } },
  ])

  tapline.write('price.js', 'module.exports = (order) => {\n  return order.items?.length\n}\n')
  await tapline.json('checkpoint', '--again', before, '--phase', 'post-fix')
  await page.waitForURL((url) => url.pathname === '/')
  await order()
  await answer(page, 'passed')
  expect((await tapline.run('await')).stdout).toContain('POST /order?pin=… 303 -> /thanks')
  await tapline.run('observe', '--wider', '--', process.execPath, '-e', '')
  expect((await tapline.run('verdict')).stdout).toMatch(/^FIX_PROVEN/)

  const pids = readFileSync(join(tapline.root, '../pids'), 'utf8').split(' ').map(Number)
  await tapline.run('restart', '--no-open')
  expect(pids.filter(isRunning)).toEqual(pids)
  await tapline.run('stop')
  expect(pids.filter(isRunning)).toEqual([])
})

test('a server that was not heard is a blind spot, and its log can be followed @long', async ({
  paired,
  tapline,
  phone,
}) => {
  const { page, app, status } = await paired({
    '/': html(`<button onclick="fetch('/api/pay', { method: 'POST' })">Pay</button>`),
    '/api/pay': {},
  })
  async function pay(meanwhile = () => {}) {
    const attempt = await openCheckpoint(tapline, '--expect', 'charged')
    await action(page, 'start').tap()
    await Promise.all([
      page.waitForResponse('**/api/pay'),
      page.getByRole('button', { name: 'Pay', exact: true }).tap(),
    ])
    meanwhile()
    await answer(page, 'reproduced')
    return tapline.json('await', attempt)
  }
  const unheard = await pay()
  expect(unheard.evidence.blind).toEqual([expect.stringContaining('the server’s output')])
  expect(unheard.explanation).toBe(
    'No missing probe fired in the page. It may have fired unseen in the server.',
  )

  const log = join(tapline.root, 'server.log')
  tapline.write('server.log', 'from before\n')
  await tapline.json('start', '--log', 'server.log', '--no-open')
  const heard = await pay(() => {
    appendFileSync(log, 'last of the old file\n')
    renameSync(log, `${log}.1`)
    appendFileSync(log, '[tapline] charged\n')
  })
  expect(heard.evidence).toMatchObject({ complete: true, missing: [], blind: [] })
  const printed = heard.timeline.filter((line) => line.kind === 'output')
  expect(printed.map((line) => line.data.text)).toEqual(['last of the old file'])

  await test.step('each phone has its own documents, and a pause has none', async () => {
    const twin = await phone()
    await twin.page.goto(status.pairUrl)
    await waitForState(twin.page)
    await action(twin.page, 'toggle').tap()
    await action(twin.page, 'pause').tap()
    await tapline.waitForEvent((event) => event.name === 'paused')
    Object.assign(app.routes, { '/private': html(), '/public': html() })
    await twin.page.goto(new URL('/private', page.url()).href)
    await page.goto(new URL('/public', page.url()).href)
    await tapline.waitForEvent((event) => event.name === 'document' && event.data.url === '/public')
    const [first, second, third, ...more] = tapline.events((event) => event.name === 'document')
    expect([second.device === first.device, third.device === first.device, more]).toEqual([false, true, []])
  })
})

test('a missing log and a command that fails each get a clear message, and no relay', async ({ tapline }) => {
  const start = (...args) => tapline.run('start', '--no-tunnel', '--no-open', ...args)
  const missing = await start('--log', 'nowhere.log')
  expect([missing.code, missing.stderr]).toEqual([2, expect.stringContaining('nowhere.log does not exist')])
  const failed = await start(
    '--',
    process.execPath,
    '-e',
    'console.error("no such script: dev"); process.exit(3)',
  )
  expect(failed.code).toBe(1)
  expect(failed.stderr).toMatch(/exited with code 3.*no such script: dev/s)
  expect((await tapline.json('status')).running).toBe(false)
})

test('a mistyped command does not cost the session its dev server @long', async ({ tapline, phone }) => {
  tapline.write('server.js', SERVER)
  const start = (...command) => tapline.json('start', '--no-tunnel', '--no-open', '--', ...command)
  const { pairUrl } = await start(process.execPath, 'server.js')
  expect((await start(process.execPath, 'sever.js')).error.message).toContain('sever.js')
  const { page } = await phone()
  await page.goto(pairUrl)
  await expect(page.getByRole('button', { name: 'Order', exact: true })).toBeVisible()
})
