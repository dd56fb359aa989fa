import { readFileSync } from 'node:fs'
import { text } from 'node:stream/consumers'
import { WebSocketServer } from 'ws'
import { expect, html, test } from './rig.ts'

const page = () => html(`<button id="go">Go</button><div id="out"></div><script src="/app.js"></script>`)
const SHOW = `const show = (text) => out.append(Object.assign(document.createElement('p'), { textContent: text }))\n`
const json = (response, value) =>
  response.setHeader('content-type', 'application/json').end(JSON.stringify(value))
const hits = ({ requests }, path) => requests.filter(({ url }) => url.startsWith(path)).length

const ROWS = Array.from({ length: 4000 }, (_, id) => ({ id, name: `Row number ${id}` }))

test('a replay gets whole answers from the recording, and places no order again', async ({
  tapline,
  app,
}) => {
  const shop = await app(
    {
      'index.html': page(),
      'app.js': `${SHOW}
const early = fetch('/api/rows?_=' + Date.now()).then((response) => response.json())
go.onclick = async () => {
  const id = crypto.randomUUID()
  const order = await (await fetch('/api/orders', { method: 'POST', body: JSON.stringify({ id }) })).json()
  // MORE
  show('Got ' + (await early).rows.length + ' rows, and ' + (order.id === id ? 'my' : 'another') + ' order')
}`,
    },
    {
      api: {
        '/api/rows': { rows: ROWS, password: 482913, token: 'sk-live-4f9a8b7c6d5e4f3a2b1c' },
        '/api/orders': async (request, response) => json(response, JSON.parse(await text(request))),
        '/api/offers': {},
      },
    },
  )
  const shown = 'Got 4000 rows, and my order'
  await shop.show(async () => {
    await shop.page.tap('#go')
    await expect(shop.page.locator('#out')).toHaveText(shown)
  })

  const more = `await fetch('/api/offers'); await fetch('/api/orders', { method: 'POST', body: JSON.stringify({ id }) }).catch(() => {})`
  shop.edit('app.js', '// MORE', more)
  const replay = await tapline.json('replay', 'a1', '--shows', shown)
  expect(replay).toMatchObject({ result: 'reproduced' })
  expect(replay.caveats.join('\n')).toMatch(/Not sent.*POST \/api\/orders[\s\S]*Passed on.*GET \/api\/offers/)
  expect(['/api/rows', '/api/orders', '/api/offers'].map((path) => hits(shop.server, path))).toEqual([
    1, 1, 1,
  ])

  const { file } = await tapline.json('sessions', 'export', '--har')
  const har = readFileSync(file, 'utf8')
  const { response } = JSON.parse(har).log.entries.find(({ request }) => request.url.includes('/api/rows'))
  expect(JSON.parse(response.content.text)).toMatchObject({
    rows: ROWS,
    password: expect.stringMatching(/^\[masked/),
  })
  expect(har).not.toMatch(/\b482913\b|sk-live/)
})

test('a race comes out the same way each time, and needs only the network @long', async ({
  tapline,
  app,
}) => {
  test.setTimeout(180_000)
  let answerFirst = () => {}
  let isRacing = true
  const shop = await app(
    {
      'index.html': page(),
      'app.js': `let query = ''
go.onclick = async () => {
  query += 'a'
  out.textContent = (await (await fetch('/api/search?q=' + query)).json()).found
  if (query === 'aa' && out.textContent === 'Found a.') out.append(' Stale')
}`,
    },
    {
      api: {
        '/api/search'(request, response) {
          const answer = () => json(response, { found: `Found ${request.url.split('=')[1]}.` })
          if (isRacing && request.url.endsWith('=a')) answerFirst = answer
          else answer()
        },
      },
    },
  )
  await shop.show(async () => {
    await shop.page.tap('#go')
    await expect.poll(() => hits(shop.server, '/api/search')).toBe(1)
    await shop.page.tap('#go')
    await expect(shop.page.locator('#out')).toHaveText('Found aa.')
    answerFirst()
    await expect(shop.page.locator('#out')).toHaveText('Found a. Stale')
  })
  isRacing = false

  for (let run = 0; run < 2; run++)
    expect((await tapline.json('replay', 'a1', '--shows', 'Stale')).result).toBe('reproduced')
  expect(hits(shop.server, '/api/search')).toBe(2)
  expect((await tapline.json('replay', 'a1', '--why')).needs).toEqual([{ what: 'network' }])
})

test('sockets, streams, workers, other origins and failures are played with no server @long', async ({
  tapline,
  app,
  site,
}) => {
  const other = await site({
    '/quote'(request, response) {
      response.setHeader('access-control-allow-origin', request.headers.origin)
      response.setHeader('access-control-allow-credentials', 'true')
      response.setHeader('access-control-allow-methods', 'PUT')
      json(response, 'quoted')
    },
  })
  const talk = `const talk = () => new Promise((resolve) => {
  const socket = new WebSocket(location.origin.replace('http', 'ws') + '/api/socket')
  const id = crypto.randomUUID()
  const heard = []
  socket.binaryType = 'arraybuffer'
  socket.onopen = () => socket.send(JSON.stringify({ id }))
  socket.onmessage = ({ data }) => heard.push(data.byteLength ? new Uint8Array(data)[1] : data.includes(id) && data.length)
  socket.onclose = ({ code }) => resolve(heard + ',' + code)
})\n`
  const shop = await app(
    {
      'index.html': page(),
      'worker.js': `${talk}Promise.all([talk(), fetch('/api/rows', { method: 'POST' }).then((r) => r.json())])
  .then(([heard, rows]) => postMessage(heard + ',' + rows.length))`,
      'app.js': `${SHOW}${talk}
const xhr = (type, read) => new Promise((resolve) => {
  const request = Object.assign(new XMLHttpRequest(), { responseType: type, onload: () => resolve(read(request.response)) })
  request.open('GET', '/api/rows?as=' + type)
  request.send()
})
go.onclick = () => {
  navigator.sendBeacon('/api/beacon', 'tapped')
  fetch('/api/hang', { method: 'POST', keepalive: true }).then(() => show('Answered'))
  Promise.all([
    talk(),
    new Promise((resolve) => { new Worker('/worker.js').onmessage = ({ data }) => resolve(data) }),
    new Promise((resolve) => new EventSource('/api/events').addEventListener('price', ({ data }) => resolve(data))),
    xhr('json', (rows) => rows.length),
    xhr('blob', (blob) => blob.size),
    fetch('/api/bytes').then((r) => r.arrayBuffer()).then((bytes) => new Uint8Array(bytes).join('-')),
    fetch('${other.url}/quote', { method: 'PUT', credentials: 'include' }).then((r) => r.json()),
    fetch('/api/moved', { method: 'POST' }).then((r) => r.redirected + new URL(r.url).pathname),
    fetch('/api/broken').then((r) => r.text()).catch(() => 'failed'),
  ]).then((parts) => show(parts.join(' ')))
}`,
    },
    {
      api: {
        '/api/rows': ROWS,
        '/api/beacon': {},
        '/api/hang': () => {},
        '/api/bytes': (_request, response) => response.end(Buffer.from([255, 0, 254])),
        '/api/moved': (_request, response) => response.writeHead(307, { location: '/api/beacon' }).end(),
        '/api/broken': (_request, response) =>
          response.writeHead(200, { 'content-type': 'text/plain' }).write('half', () => response.destroy()),
        '/api/events': (_request, response) =>
          response
            .writeHead(200, { 'content-type': 'text/event-stream' })
            .write('event: price\ndata: €12\n\n'),
      },
    },
  )
  let connections = 0
  new WebSocketServer({ server: shop.server.server }).on('connection', (socket) => {
    connections++
    socket.on('message', (message) => {
      socket.send(String(message).padEnd(50_000, ' long'))
      socket.send(Buffer.from([200, 201]))
      socket.close(4001)
    })
  })
  const size = JSON.stringify(ROWS).length
  const shown = `50000,201,4001 50000,201,4001,4000 €12 4000 ${size} 255-0-254 quoted true/api/beacon failed`
  await shop.show(async () => {
    await shop.page.tap('#go')
    await expect(shop.page.locator('#out')).toHaveText(shown)
  })

  const counts = () => [hits(shop.server, '/api/'), other.requests.length, connections]
  const before = counts()
  const replay = await tapline.json('replay', 'a1', '--shows', shown)
  expect(replay, JSON.stringify(replay.match)).toMatchObject({ result: 'reproduced', match: { same: true } })
  expect(replay.caveats ?? []).toEqual([])
  expect(counts()).toEqual(before)
})

test('workers from one script each get their own socket’s messages @long', async ({ tapline, app }) => {
  const shop = await app({
    'index.html': page(),
    'app.js': `const got = []
go.onclick = () => ['a', 'b', 'c'].forEach((name, index) => {
  new Worker('/worker.js', { name }).onmessage = ({ data }) => {
    got[index] = data
    if (got.filter(Boolean).length === 3) out.textContent = got.join()
  }
})`,
    'worker.js': `const order = 'abc'
setTimeout(() => {
  const socket = new WebSocket(origin.replace('http', 'ws') + '/api/socket?token=sk-live-4f9a8b7c6d5e4f3a2b1c')
  socket.onopen = () => socket.send(name)
  socket.onmessage = ({ data }) => postMessage(name + ' got ' + data.at(-1))
}, order.indexOf(name) * 150)`,
  })
  const waiting: (() => void)[] = []
  new WebSocketServer({ server: shop.server.server }).on('connection', (socket) => {
    socket.on('message', (name) => {
      if (waiting.unshift(() => socket.send('word '.repeat(8000) + name)) === 3)
        for (const send of waiting) send()
    })
  })
  const shown = 'a got a,b got b,c got c'
  await shop.show(async () => {
    await shop.page.tap('#go')
    await expect(shop.page.locator('#out')).toHaveText(shown)
  })

  // Workers start in no fixed order.
  shop.edit('worker.js', `'abc'`, `'cab'`)
  const replay = await tapline.json('replay', 'a1', '--shows', shown)
  expect(replay, JSON.stringify(replay.match)).toMatchObject({ result: 'reproduced' })
  expect((replay.caveats ?? []).join('\n')).not.toMatch(/Not sent|not whole/)
})

test('neither a form nor a page that is leaving sends anything again @long', async ({ tapline, app }) => {
  const shop = await app(
    {
      'index.html': html(`<form method="post" action="/api/pay"><button id="pay">Pay</button></form><script>
fetch('/api/hang', { method: 'POST' })
new SharedWorker('/shared.js')
new Worker(URL.createObjectURL(new Blob(['fetch(origin + "/api/left", { method: "POST" }); new WebSocket(origin.replace("http", "ws") + "/api/socket")'])))
onbeforeunload = onpagehide = document.onvisibilitychange = () => {
  navigator.sendBeacon('/api/left')
  fetch('/api/left', { method: 'POST', keepalive: true })
}</script>`),
      'shared.js': `fetch('/api/shared', { method: 'POST' })`,
      'thanks.html': html(`<p>Thank you</p><script>fetch('/api/hang', { method: 'POST' })</script>`),
    },
    {
      api: {
        '/api/pay': (_request, response) => response.writeHead(307, { location: '/thanks.html' }).end(),
        '/api/hang': () => {},
        '/api/left': {},
        '/api/shared': {},
      },
    },
  )
  await shop.show(async () => {
    await shop.page.tap('#pay')
    await expect(shop.page.getByText('Thank you')).toBeVisible()
  })

  const sent = () =>
    shop.server.requests
      .filter(({ method, headers }) => method === 'POST' || headers.upgrade)
      .map(({ url }) => url)
  const before = sent()
  expect((await tapline.json('replay', 'a1', '--shows', 'Thank you')).result).toBe('reproduced')
  expect(sent()).toEqual(before)
})
