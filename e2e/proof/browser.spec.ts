import { mkdirSync, readFileSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { findSystemChromium } from '../../scripts/browsers.js'
import { CHECKPOINT, pay, test, work } from '../loop/shop.ts'
import { expect, html, waitForState } from '../rig/index.ts'

const ROOT = fileURLToPath(new URL('../..', import.meta.url))

test('replay reproduces a person’s taps, and only the person’s pass proves the fix', async ({
  tapline,
  shop,
  phone,
}) => {
  const { pairUrl } = await tapline.json('start', shop.port, '--no-tunnel', '--no-open')
  const { page } = await phone()
  await page.goto(pairUrl)
  await tapline.run('checkpoint', ...CHECKPOINT)
  await work(page, () => pay(page, 'Failed'), 'reproduced')
  await tapline.run('await', 'a1')

  const replayed = await tapline.json('replay', 'a1', '--out', 'e2e/pay.mjs')
  expect(replayed).toMatchObject({ attempt: 'a2', result: 'reproduced', evidence: { complete: true } })
  expect(replayed.timeline.find((line) => line.kind === 'error').loc).toMatchObject({
    file: 'src/checkout.ts',
    line: 15,
  })
  expect(readFileSync(join(tapline.root, 'e2e/pay.mjs'), 'utf8')).toContain(
    "await person.tap({ role: 'button', name: 'Pay now'",
  )

  await shop.fix()
  const [parted, passed] = [
    await tapline.json('replay', 'a1'),
    await tapline.json('replay', 'a1', '--phase', 'post-fix'),
  ]
  expect(parted).toMatchObject({
    result: 'inconclusive',
    match: {
      same: false,
      partings: expect.arrayContaining([
        expect.objectContaining({ in: 'probes', phone: expect.stringContaining('checkout.submit') }),
      ]),
    },
  })
  expect(passed.result).toBe('passed')
  await tapline.run('observe', '--wider', '--', 'node', '-v')
  expect(await tapline.json('verdict')).toMatchObject({
    verdict: 'FIX_UNVERIFIED',
    next: [expect.stringContaining('--again a1')],
  })

  await waitForState(page)
  const reloaded = page.waitForEvent('load')
  await tapline.run('checkpoint', '--again', 'a1', '--phase', 'post-fix')
  await reloaded
  await work(page, () => pay(page, 'Paid'), 'passed')
  await tapline.run('await')
  expect(await tapline.json('verdict')).toMatchObject({ verdict: 'FIX_PROVEN', before: 'a1', after: 'a6' })
})

test('replay says which secret it lacks, and takes it @long', async ({ tapline, paired }) => {
  const form = `<input id=code type=password><button onclick="if (code.value === '50%') throw Error('bad coupon')">It's due</button>`
  const { page } = await paired({ '/': html(form) })
  await tapline.run('checkpoint', '--phase', 'pre-fix', '--title', 'Coupon')
  const steps = async () => {
    await page.locator('#code').tap()
    await page.keyboard.type('50%')
    await page.getByText('due').tap()
  }
  await work(page, steps, 'reproduced')
  await tapline.run('await')
  expect(await tapline.json('replay', 'a1')).toMatchObject({
    result: 'inconclusive',
    caveats: expect.arrayContaining([expect.stringContaining("--fill 'input#code=<text>'")]),
  })
  expect((await tapline.json('replay', 'a1', '--fill', 'input#code=50%')).result).toBe('reproduced')
})

test('browse needs no relay, and only a failed assertion means that the bug is there @long', async ({
  tapline,
  site,
}) => {
  const page = html(`<button id=go ontouchend="tapline.log('touched'); location = '/next'">Go</button>`)
  const app = await site({ '/': page, '/next': html('<p>Wrong</p>') })
  tapline.write(
    'go.ts',
    `
    export default async ({ page, expect }: any): Promise<void> => {
      await page.locator('#go').tap()
      await expect(page.locator('p')).toHaveText('Wrong')
      expect(await page.locator('p').textContent()).toBe('Right')
    }`,
  )
  tapline.write('broken.mjs', 'export default ({ page }) => page.nope()')
  const browse = (...args) => tapline.json('browse', '--url', app.port, ...args)

  const found = await browse(
    'go.ts',
    '--device',
    'pixel 7',
    '--expect',
    'touched',
    '--trace',
    '--screenshot',
    '--cpu',
    '2',
    '--network',
    '4g',
  )
  expect(found).toMatchObject({
    result: 'reproduced',
    automated: true,
    note: expect.stringContaining('"Right"'),
    evidence: { complete: true, missing: [] },
  })
  expect(found.timeline.filter((line) => line.name === 'load')).toHaveLength(2)
  expect(
    [found.details.trace, found.details.screenshot].map((file) => readFileSync(file, 'latin1').slice(0, 4)),
  ).toEqual(['PK\x03\x04', '\x89PNG'])
  expect(await browse('broken.mjs')).toMatchObject({
    result: 'inconclusive',
    note: expect.stringContaining('not a function'),
  })
  expect((await browse('go.ts', '--device', 'Pixel 99')).error).toMatchObject({
    code: 'unknown_device',
    hint: expect.stringContaining('Pixel'),
  })
  expect((await tapline.json('device', 'list')).devices).toEqual([])
})

test('tapline/playwright records each test of a suite as an attempt @long', async ({ tapline, site }) => {
  const app = await site({ '/': html(`<script>console.log('[tapline] loaded')</script>`) })
  mkdirSync(join(tapline.root, 'node_modules'))
  symlinkSync(ROOT, join(tapline.root, 'node_modules/tapline'), 'junction')
  tapline.write(
    'playwright.config.mjs',
    `export default ${JSON.stringify({ use: { launchOptions: { executablePath: findSystemChromium() } } })}`,
  )
  tapline.write(
    'app.spec.mjs',
    `
    import { expect, test } from 'tapline/playwright'
    for (const title of ['', 'Shop']) test('is called ' + title, async ({ page }) => {
      await page.goto('${app.url}')
      expect(await page.title()).toBe(title)
    })`,
  )
  Object.assign(tapline.env, { TAPLINE_PHASE: 'pre-fix', TEST_WORKER_INDEX: undefined })
  await tapline.run(
    'observe',
    '--wider',
    '--',
    'node',
    join(ROOT, 'node_modules/@playwright/test/cli.js'),
    'test',
  )
  const [first, second] = [await tapline.json('await', 'a2'), await tapline.json('await', 'a3')]
  expect([first.result, second.result]).toEqual(['not_reproduced', 'reproduced'])
  expect(second.timeline.filter((line) => line.kind === 'probe')).toMatchObject([{ name: 'loaded' }])
})
