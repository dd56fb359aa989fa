import { expect, html, test } from './rig.ts'

const SHOP = {
  'index.html': html('<button id="add">Add bag</button><p>Total €49.00</p><script src="/shop.js"></script>'),
  'shop.js': `function toCents(fee) {
  return Math.round(Number(fee) * 100) || 0
}
document.querySelector('#add').onclick = () => {
  const cents = toCents('12,50')
  tapline.log('added')
  document.querySelector('p').textContent = 'Total €' + (cents && 49 + cents / 100).toFixed(2)
}`,
}
const FIX = ['shop.js', 'Number(fee)', "Number(fee.replace(',', '.'))"]

async function addBag({ page }) {
  await page.tap('#add')
  await expect(page.locator('p')).toHaveText('Total €0.00')
}

test('a symptom decides a replay, and is remembered for the one after the fix @long', async ({
  tapline,
  app,
}) => {
  const shop = await app(SHOP)
  await shop.show(() => addBag(shop))

  expect((await tapline.json('replay', 'a1', '--shows', '€7.00')).error).toMatchObject({
    code: 'no_such_symptom',
    message: expect.stringContaining('never showed "€7.00"'),
  })
  await tapline.run('logpoint', 'add', 'shop.js:2', 'fee')
  const before = await tapline.json('replay', 'a1', '--shows', '€0.00')
  expect(before).toMatchObject({
    attempt: 'a2',
    result: 'reproduced',
    match: { same: true, compared: ['screen', 'requests', 'probes', 'errors', 'calls'] },
  })
  expect(before.timeline.find(({ name }) => name === 'shop.js:2').data).toEqual({ fee: '12,50' })
  expect((await tapline.run('calls', 'a2')).stdout).toContain('toCents("12,50") → 0')
  expect((await tapline.json('screen', 'a2')).text).toContain('Total €0.00')

  shop.edit(...FIX)
  const { stdout } = await tapline.run('replay', 'a1', '--phase', 'post-fix')
  expect(stdout).toMatch(/^a3 passed /)
  expect(stdout).toContain('phone toCents("12,50") → 0; replay toCents("12,50") → 1250  shop.js:1')
  expect((await tapline.json('verdict')).verdict).toBe('FIX_UNVERIFIED')
})

test('with no symptom only a full match reproduces, and nothing passes @long', async ({ tapline, app }) => {
  const shop = await app(SHOP)
  await shop.show(() => addBag(shop))
  const replay = (...flags) => tapline.json('replay', 'a1', ...flags)

  expect((await replay('--why')).error.code).toBe('no_symptom')
  expect(await replay()).toMatchObject({ result: 'reproduced', match: { same: true } })
  // The probe fires as often as before.
  shop.edit(...FIX)
  expect(await replay()).toMatchObject({ result: 'inconclusive', match: { same: false } })
  expect(await replay('--phase', 'post-fix')).toMatchObject({
    result: 'inconclusive',
    match: {
      partings: [{ in: 'calls' }, { in: 'screen', phone: '"Total €0.00"', replay: '"Total €61.50"' }],
    },
  })

  shop.edit('shop.js', 'Math.round', 'Math.rounded')
  expect(await replay('--phase', 'post-fix', '--shows', '€0.00')).toMatchObject({
    result: 'inconclusive',
    note: expect.stringContaining('an error that the phone did not'),
  })
})

test('a replay records a worker and each page, as the phone does @long', async ({ tapline, app }) => {
  const points = await app({
    'index.html': html(
      '<a href="/next/" onclick="leave(7)">Next</a><script>function leave(n) { return n * 2 }</script>',
    ),
    'next/index.html': html(`<button onclick="new Worker('/points.js', { type: 'module' })">Count</button>`),
    'points.js': "import { count } from '/count.js'\ncount(null)",
    'count.js': 'export function count(items) {\n  return items.length\n}',
  })
  await points.show(async () => {
    await points.page.tap('a')
    await points.page.getByText('Count').tap()
    await tapline.waitForEvent(({ worker, kind }) => worker && kind === 'error')
  })
  const replayed = await tapline.json('replay', 'a1')
  expect(replayed).toMatchObject({
    result: 'reproduced',
    match: { same: true },
    evidence: { complete: true },
  })
  expect(replayed.timeline.find(({ kind }) => kind === 'error')).toMatchObject({
    worker: 'worker points.js',
    loc: { file: 'count.js', line: 2 },
  })
  expect((await tapline.run('calls', 'a2')).stdout).toMatch(/leave\(7\) → 14.*count\(null\) threw/s)
})

test('a change or a probe on the server’s side sends a replay to the real server @long', async ({
  tapline,
  app,
}) => {
  const quote = { cents: 0, asked: 0 }
  const shop = await app(
    {
      'index.html': html('<button>Quote</button><p></p><script type="module" src="/shop.js"></script>'),
      'server/prices.py': 'CENTS = 0',
      'format.js': 'export const sign = 0',
      'shop.js': `document.querySelector('button').onclick = async () => {
  const { cents } = await (await fetch('/quote', { method: 'POST' })).json()
  document.querySelector('p').textContent = 'Total €' + (cents / 100).toFixed(2)
}`,
    },
    {
      api: {
        '/quote': (_request, response) =>
          response
            .setHeader('content-type', 'application/json')
            .end(JSON.stringify({ ...quote, asked: ++quote.asked })),
      },
    },
  )
  await shop.show(async () => {
    await shop.page.tap('button')
    await expect(shop.page.locator('p')).toHaveText('Total €0.00')
  })
  const replay = (...flags) => tapline.json('replay', 'a1', '--shows', '€0.00', ...flags)

  const probed = await replay('--expect', 'quote.priced')
  expect(probed.caveats[0]).toMatch(/real server.*the probe quote.priced/)
  expect(quote.asked).toBe(2)

  // The module is the page's, though the phone never had it.
  shop.write('scratch.js', 'console.log(1)')
  shop.write('format.js', 'export const sign = 1')
  shop.edit('shop.js', 'document', "import '/format.js'\ndocument")
  expect(await replay()).toMatchObject({ result: 'reproduced', details: { live: false } })
  expect(quote.asked).toBe(2)

  shop.edit('server/prices.py', '0', '4900')
  quote.cents = 4900
  expect(await replay('--phase', 'post-fix')).toMatchObject({
    result: 'passed',
    caveats: [
      expect.stringMatching(/real server.*server\/prices.py/),
      expect.stringMatching(/^a3 had recorded answers/),
      'The real server was sent POST /quote again.',
    ],
  })
})

test('a race that is not fixed still fails, though the real server is quick @long', async ({
  tapline,
  app,
}) => {
  test.slow()
  let held = []
  let orders = 0
  let status = 200
  function find(request, response) {
    const query = new URL(request.url, 'http://localhost').searchParams.get('q')
    if (held && query === 'a') held.push(() => response.end(query))
    else response.end(query)
  }
  const page = html('<button>Find</button><p></p><script src="/find.js"></script>')
  const shop = await app(
    {
      'server/log.py': 'LEVEL = 1',
      'find.js': `async function find(query) {
  const found = await (await fetch('/find?q=' + query)).text()
  document.querySelector('p').textContent += ' [' + found + ']'
}
document.querySelector('button').onclick = () => {
  fetch('/order', { method: 'POST' })
  find('a')
  setTimeout(find, 300, 'ab')
}`,
    },
    {
      api: {
        '/': (_request, response) =>
          response
            .writeHead(status, { 'content-type': 'text/html' })
            .end(status === 200 ? page : html('Oops')),
        '/find': find,
        '/order': (_request, response) => response.end(String(++orders)),
      },
    },
  )
  await shop.show(async () => {
    await shop.page.tap('button')
    await expect(shop.page.locator('p')).toHaveText('[ab]')
    for (const give of held) give()
    held = undefined
    await expect(shop.page.locator('p')).toHaveText('[ab] [a]')
  })
  const replay = (...flags) => tapline.json('replay', 'a1', '--shows', '[ab] [a]', ...flags)
  expect((await replay()).result).toBe('reproduced')
  expect((await tapline.run('screen', 'a2', '--image')).code).toBe(0)

  shop.edit('find.js', '?q=', '?max=9&q=')
  expect(await replay('--phase', 'post-fix')).toMatchObject({ result: 'failed', details: { live: false } })
  expect(orders).toBe(1)

  shop.edit('server/log.py', '1', '2')
  expect(await replay('--phase', 'post-fix', '--why')).toMatchObject({
    result: 'failed',
    details: { live: true },
    caveats: expect.arrayContaining([expect.stringMatching(/^--why was left out.*POST \/order/)]),
  })
  expect(orders).toBe(2)

  status = 500
  expect((await replay('--phase', 'post-fix', '--timeout', '3')).details.failedLoads).toEqual(['/ (500)'])
})
