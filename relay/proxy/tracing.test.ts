import { createHash } from 'node:crypto'
import { once } from 'node:events'
import { mkdtempSync, rmSync, utimesSync, writeFileSync } from 'node:fs'
import { createServer, request } from 'node:http'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { Readable } from 'node:stream'
import { buffer } from 'node:stream/consumers'
import { gunzipSync, gzipSync } from 'node:zlib'
import { expect, onTestFinished, test } from 'vitest'
import { parseTarget } from '../dev-server/target.ts'
import { createInstrumenter } from '../instrument/instrumenter.ts'
import { openSentCopies } from '../instrument/sent-copies.ts'
import { createPageTracer } from './page-scripts.ts'
import { createProxy } from './proxy.ts'
import { editTextFrames } from './socket-frames.ts'

const CODE = 'function add(a, b) { return a + b }'
const MODIFIED = 'Mon, 01 Jan 2024 00:00:00 GMT'
const bytewise = (bytes) => Readable.from([...Buffer.from(bytes)].map((byte) => Buffer.of(byte)))

async function listen(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => server.close().closeAllConnections())
  return server.address().port
}

function project(files) {
  const root = mkdtempSync(join(tmpdir(), 'tapline-tracing-'))
  onTestFinished(() => rmSync(root, { recursive: true }))
  for (const [name, text] of Object.entries(files)) {
    writeFileSync(join(root, name), text)
    utimesSync(join(root, name), 1, 1)
  }
  return root
}

async function setUp(validators, on304 = validators) {
  const root = project({ 'a.js': CODE })
  const server = createServer(({ headers }, res) => {
    const isKnown = headers['if-none-match'] === '"1"' || headers['if-modified-since'] === MODIFIED
    if (isKnown) return res.writeHead(304, on304).end()
    const encoding = headers['accept-encoding'] === 'gzip' && { 'content-encoding': 'gzip' }
    res.writeHead(200, {
      'content-type': 'text/javascript',
      'cache-control': 'max-age=60',
      ...validators,
      ...encoding,
    })
    res.end(encoding ? gzipSync(CODE) : CODE)
  })
  const target = parseTarget(`127.0.0.1:${await listen(server)}`)

  async function startRelay({ isLight = false, variant = '', file = 'scripts.ndjson' } = {}) {
    const copies = openSentCopies(join(root, file))
    const additions = { variant: () => variant, moreInsertions: () => [] }
    const instrumenter = isLight ? undefined : createInstrumenter({ root, additions })
    const served = []
    const proxy = createProxy({
      secrets: [],
      ownPorts: () => [],
      onRefused() {},
      onServed: (_url, validator) => served.push(validator),
      target: () => target,
      probePath: '/p.js',
      tracing: { instrumenter, copies },
    })
    const port = await listen(createServer((req, res) => proxy.request(req, res, 'https://app.test')))
    async function get(held = undefined, more = {}) {
      const conditions = {
        'if-none-match': held?.headers.etag,
        'if-modified-since': held?.headers['last-modified'],
      }
      const given = Object.entries({ 'sec-fetch-dest': 'script', ...conditions, ...more }).filter(
        ([, value]) => value,
      )
      const asked = request({ host: '127.0.0.1', port, path: '/a.js', headers: Object.fromEntries(given) })
      const [response] = await once(asked.end(), 'response')
      return { status: response.statusCode, headers: response.headers, body: await buffer(response) }
    }
    onTestFinished(proxy.close)
    return { get, copies, served, close: proxy.close }
  }
  return { root, startRelay }
}

test.each([{ etag: '"1"' }, { 'last-modified': MODIFIED }])(
  'a 304 confirms only the right copy: %o',
  async (validators) => {
    const { root, startRelay } = await setUp(validators)
    const first = await startRelay()
    const traced = await first.get()
    const [, key] = /loaded\("(\w+)"/.exec(traced.body)
    expect(traced.headers['cache-control']).toBe('private, max-age=60')
    expect(traced.headers['last-modified']).toBe(validators['last-modified'])
    first.close()

    const restarted = await startRelay()
    expect(restarted.copies.table(key).sites).toMatchObject([{ name: 'add', loc: { file: 'a.js', line: 1 } }])
    const confirmed = await restarted.get(traced)
    expect([confirmed.status, confirmed.headers.etag ?? traced.headers.etag]).toEqual([
      304,
      traced.headers.etag,
    ])
    for (const other of [{ variant: 'a log point' }, { file: 'another session' }])
      expect(await (await startRelay(other)).get(traced)).toMatchObject({ status: 200, body: traced.body })

    const light = await startRelay({ isLight: true })
    const plain = await light.get(traced)
    expect(`${plain.body}`).toBe(CODE)
    expect((await light.get(plain)).status).toBe(304)
    expect(light.copies.sentBy('/a.js', Date.now())).toBeUndefined()
    expect((await restarted.get(plain)).body).toEqual(traced.body)

    // Its lines may have moved, though the server's validator has not.
    utimesSync(join(root, 'a.js'), new Date(), new Date())
    expect((await restarted.get(traced)).status).toBe(200)
  },
)

test.each([{ etag: '"1"' }, { 'last-modified': MODIFIED }])(
  'a bare 304 for a traced copy is reported with the server’s validator: %o',
  async (validators) => {
    const { get, served } = await (await setUp(validators, {})).startRelay()
    expect((await get(await get())).status).toBe(304)
    const [validator] = Object.values(validators)
    expect(served).toEqual([validator, validator])
  },
)

test('a script stays compressed, and is not changed when it is fetched as data', async () => {
  const { get } = await await (await setUp({ etag: '"1"' })).startRelay()
  const traced = await get(undefined, { 'accept-encoding': 'gzip, zstd' })
  expect(`${gunzipSync(traced.body)}`).toContain('__taplineCall')
  expect(`${(await get(traced, { 'sec-fetch-dest': 'empty', 'sec-fetch-mode': 'cors' })).body}`).toBe(CODE)
})

test('of a page’s inline scripts, only those in its file that nothing pins are traced', async () => {
  const pinned = 'function pinned() {\r\n}'
  const hash = createHash('sha256').update(pinned.replace('\r', '')).digest('base64')
  const before = `<meta content="script-src 'sha256-${hash}'"><script>${pinned}</script>
<script type="text/template">function a() {}</script><!-- <script>function b() {}</script> -->
<textarea><script>function c() {}</script></textarea>é<script>`
  const after = '</script ><script>function generated() {}</script><script>unfinished('
  const root = project({ 'index.html': `${before}${CODE}</script>` })
  const copies = []
  const tracer = createPageTracer('/', createInstrumenter({ root }), (sent) => {
    copies.push(sent)
  })
  const sent = `${await buffer(bytewise(before + CODE + after).pipe(tracer))}`
  expect([sent.slice(0, before.length), sent.slice(-after.length)]).toEqual([before, after])
  expect(sent).toContain('__taplineCall')
  const [copy] = copies
  expect(copy.tables).toMatchObject([
    { sites: [{ name: 'add', loc: { file: 'index.html', line: 4, column: 63 } }] },
  ])
  expect(copy.shifts[''][4][0]).toBe(63)
  expect(copy.untraced.map(({ why }) => why)).toEqual([
    expect.stringMatching(/pinned/),
    expect.stringMatching(/inline/),
  ])
})

test('a socket’s text frames are edited, and the rest passes', async () => {
  const others = Buffer.of(0x89, 0, 0x82, 1, 97, 0x01, 1, 97, 0x80, 1, 97)
  const frames = Buffer.concat([
    Buffer.of(0x81, 1, 97),
    others,
    Buffer.of(0x81, 126, 1, 0),
    Buffer.alloc(256, 97),
  ])
  const edited = await buffer(bytewise(frames).pipe(editTextFrames(async (text) => text.repeat(256))))
  const long = [Buffer.of(0x81, 127, 0, 0, 0, 0, 0, 1, 0, 0), Buffer.alloc(65536, 97)]
  expect(
    edited.equals(Buffer.concat([Buffer.of(0x81, 126, 1, 0), Buffer.alloc(256, 97), others, ...long])),
  ).toBe(true)
})
