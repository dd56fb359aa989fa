import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from '../hosts/mcp-client.ts'
import { commitAll, work } from '../loop/shop.ts'
import { expect, PAY_ONCE } from '../rig/index.ts'
import { checkBothThemes, DESKTOP } from '../viewer/helpers.ts'
import { BASKET, withoutDurations } from './basket.ts'

async function openBasket({ tapline, paired }, atLoad = '') {
  for (const [path, text] of Object.entries(BASKET)) tapline.write(path, text)
  tapline.write('src/main.js', BASKET['src/main.js'] + atLoad)
  commitAll(tapline.root)
  const fromDisk = (file) => (_request, response) =>
    response
      .writeHead(200, {
        'content-type': `text/${file.endsWith('.js') ? 'javascript' : 'html'}; charset=utf-8`,
        'cache-control': 'no-cache',
      })
      .end(readFileSync(join(tapline.root, file)))
  const routes = Object.keys(BASKET).map((file) => [`/${file.replace('index.html', '')}`, fromDisk(file)])
  const { page, status } = await paired(Object.fromEntries(routes))

  async function ask(flags, buttons, result) {
    const reloaded = flags.includes('--again') && page.waitForEvent('load')
    const { attempt } = await tapline.json('checkpoint', ...flags)
    await reloaded
    const tapAll = async () => {
      for (const id of buttons) await page.tap(`#${id}`)
    }
    await work(page, tapAll, result)
    await expect.poll(async () => (await tapline.json('await', attempt)).deep.state).toBe('sent')
    return text('await', attempt)
  }
  const text = async (...args) => (await tapline.run(...args)).stdout
  const edit = (path, from, to) =>
    tapline.write(path, readFileSync(join(tapline.root, path), 'utf8').replace(from, to))
  return { ask, text, edit, status, page }
}

const AGAIN = ['--again', 'a1', '--phase', 'post-fix']

test('one checkpoint and no edit show the cause of a wrong total, a swallowed error and a freeze', async ({
  tapline,
  paired,
}) => {
  const { ask, text, edit } = await openBasket({ tapline, paired })
  const buttons = ['save', 'total', 'coupon', 'check', 'sync', 'receipt', 'help']
  const summary = await ask(PAY_ONCE, buttons, 'reproduced')
  expect(summary.match(/(?<=^#\d+ \S+ call +)\S.*/gm)).toEqual([
    expect.stringMatching(/^save\(7\) had not settled after waiting here for \S+ {2}src\/cart.js:36$/),
    'toCents("12,50") returned NaN, the first NaN  src/money.js:1',
    expect.stringMatching(
      /^applyCoupon swallowed SyntaxError: .+, from parseCoupon\("SAVE10"\) {2}src\/cart.js:20$/,
    ),
    expect.stringMatching(
      /^busy for \S+ in findDuplicates \S+, onCheck \S+, isSame ×\d{4,}.* src\/cart.js:29$/,
    ),
    'the tap on button#help "help" ran none of the app’s traced code, and changed nothing in the page',
  ])
  expect(summary).toContain('Next: tapline calls a1')

  const tree = withoutDurations(await text('calls', 'a1'))
  expect(tree).toMatch(
    /^#\d+ tap on button#total "total":\n {2}onTotal\(.*\n {4}total\(.*\n {6}lineTotal\(.* → 899/m,
  )
  expect(tree).toContain('\n        toCents("12,50") → NaN  src/money.js:1\n')
  expect(tree).not.toContain('only counted')
  expect((await tapline.json('calls', 'a1', '--grep', '899')).calls).toMatchObject([
    { fn: 'lineTotal', returned: 899, count: 1, callers: ['total', 'onTotal'] },
    { fn: 'toCents', args: { text: '8.99' }, loc: { file: 'src/money.js', line: 1 }, isSource: true },
  ])
  const [{ seq }] = tapline.events(({ kind }) => kind === 'error')
  expect(await text('show', seq)).toMatch(
    /innermost:\n {2}parseCoupon\("null"\) threw TypeError.*\n {2}onReceipt\(/,
  )

  edit('src/money.js', 'Number(text)', "Number(text.replace(',', '.'))")
  await ask(AGAIN, ['total'], 'passed')
  const difference = await text('diff', 'a1', 'a2')
  expect(difference).toContain('a1: toCents("12,50") → NaN  src/money.js:1\n  a2: toCents("12,50") → 1250')
  expect(difference).toMatch(/Ran only in a1: .*applyCoupon/)
  await tapline.run('observe', '--wider', '--', process.execPath, '-e', '')
  expect(await text('verdict')).toMatch(
    /^FIX_PROVEN\n.*The changed code ran in a2: toCents \(src\/money.js:1\) 2×/s,
  )
  expect(await tapline.json('clean')).toMatchObject({ clean: true, removed: [], left: [] })
})

test('a pass that never reached the change is no proof, and an export keeps the trace @long', async ({
  tapline,
  paired,
}) => {
  const { ask, text, edit } = await openBasket({ tapline, paired })
  await ask(PAY_ONCE, ['total'], 'reproduced')
  edit('src/money.js', 'return -cents', 'return 0 - cents')
  const unused = 'None of the changed functions ran in a2: refund (src/money.js:9).'
  expect(await ask(AGAIN, ['total'], 'passed')).toContain(`No proof yet: ${unused}`)
  await tapline.run('observe', '--wider', '--', process.execPath, '-e', '')
  expect(await ask(PAY_ONCE, [], 'not_reproduced')).toMatch(/instrumented.*--light/)

  const before = await text('calls', 'a1')
  await tapline.run('stop')
  const { file } = await tapline.json('sessions', 'export')
  const { id } = await tapline.json('sessions', 'import', file)
  expect(await text('calls', 'a1', '--session', id)).toBe(before)
  for (const session of [[], ['--session', id]])
    expect(await tapline.json('verdict', ...session)).toMatchObject({
      verdict: 'FIX_UNVERIFIED',
      reasons: expect.arrayContaining([unused]),
    })
})

test('the viewer shows the calls under a tap, by keyboard @long', async ({ tapline, paired, browser }) => {
  const { ask, status } = await openBasket({ tapline, paired })
  await ask(PAY_ONCE, ['total', 'coupon'], 'reproduced')
  const context = await browser.newContext(DESKTOP)
  const page = await context.newPage()
  await page.goto(status.viewerUrl)
  await page.locator('.row', { hasText: 'click button#total' }).press('Enter')
  const calls = page.getByRole('list', { name: 'Calls' })
  await expect(calls.getByRole('button')).toHaveCount(8)
  for (const key of ['Tab', 'Tab', 'j', 'j', 'j', 'ArrowDown', 'ArrowDown', 'Enter'])
    await page.keyboard.press(key)
  await expect(calls.getByRole('button', { expanded: true })).toContainText('toCents("12,50") → NaN')
  await expect(calls).toContainText('"text": "12,50"')
  await expect(calls).toContainText('return Math.round(Number(text) * 100)')
  await checkBothThemes(page, 'calls')
  for (const key of ['Escape', 'Escape']) await page.keyboard.press(key)
  await expect(page.locator('.row[aria-expanded=true]')).toBeFocused()
  await context.close()
})

test('a finding from the load before a checkpoint is told, and MCP gives its calls @long', async ({
  tapline,
  paired,
  mcp,
}) => {
  const { ask, page } = await openBasket({ tapline, paired }, "applyCoupon('old'); show('loaded')\n")
  await expect(page.locator('#out')).toHaveText('loaded')
  expect(await ask(PAY_ONCE, ['total'], 'reproduced')).toMatch(/^#\d+ at load call +applyCoupon swallowed/m)
  const { call } = await mcp()
  const calls = async (filter) => (await call('logs', { calls: true, attempt: 'a1', ...filter })).text
  expect(await calls({ fn: 'parseCoupon' })).toContain('its pages made 1 such call: add --after 0.')
  expect(await calls({ fn: 'parseCoupon', since: '0' })).toContain('parseCoupon("old") threw SyntaxError')
})
