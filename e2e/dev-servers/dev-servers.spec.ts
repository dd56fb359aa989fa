import { expect, waitForState } from '../rig/index.ts'
import { test } from './dev-server.ts'

const SERVERS = [
  { name: 'vite', flags: ['--base', '/shop/'], file: 'src/checkout.ts', line: 9 },
  { name: 'webpack', flags: [], file: 'src/checkout.js', line: 5 },
  { name: 'next', flags: [], file: 'app/checkout.js', line: 5 },
]

for (const { name, flags, file, line } of SERVERS) {
  test(`${name} loads, hot-reloads and gives an error's line behind the tunnel`, async ({
    tapline,
    cloudflare: _,
    devServer,
    phone,
  }) => {
    const server = await devServer(name, ...flags)
    const [{ pairUrl }, { page }] = await Promise.all([
      tapline.json('start', server.url, '--no-open'),
      phone({ loopback: false }),
    ])
    await page.goto(pairUrl)
    await waitForState(page)
    if (name === 'next') {
      await expect(page.locator('output')).toHaveText('Hydrated')
      await page.getByText('Reserve', { exact: true }).tap()
      await expect(page.locator('output')).toHaveText('Reserved by the server')
    }

    // The dev server's error overlay may cover the button.
    const pay = () => page.getByText('Pay now', { exact: true }).dispatchEvent('click')
    const errors = (words) =>
      tapline.events(({ kind, data }) => kind === 'error' && data.message.includes(words))
    const named = name === 'next' ? expect.stringMatching(`(^|/)${file}$`) : file
    await pay()
    await expect.poll(() => errors('duplicate order')[0]?.loc).toMatchObject({ file: named, line, column: 9 })
    expect(errors('')).toHaveLength(1)
    expect((await tapline.waitForEvent(({ kind }) => kind === 'probe')).loc).toMatchObject({
      file: named,
      line: line - 1,
    })

    // Nothing here reloads the page, so only the dev server's own socket can bring the edit.
    server.edit(
      file,
      '  throw new Error(`duplicate',
      '  // Two lines\n  // further down.\n  throw new Error(`edited',
    )
    await expect(async () => {
      await pay()
      expect(errors('edited order')).not.toEqual([])
    }).toPass({ timeout: 20_000, intervals: [250] })
    expect(errors('edited order')[0].loc).toMatchObject({ file: named, line: line + 2 })
  })
}

test('under vite, lines keep their source after a reload that uses the browser’s cache @long', async ({
  tapline,
  devServer,
  phone,
}) => {
  const server = await devServer('vite')
  const [{ pairUrl }, { page }] = await Promise.all([
    tapline.json('start', server.url, '--no-tunnel', '--no-open'),
    phone(),
  ])
  const conditions = []
  page.on('requestfinished', async (request) => {
    if (request.url().endsWith('/checkout.ts')) conditions.push(await request.headerValue('if-none-match'))
  })
  const places = (wanted) =>
    tapline.events(({ kind }) => kind === wanted).map(({ loc }) => loc && `${loc.file}:${loc.line}`)

  for (const [index, load] of [() => page.goto(pairUrl), () => page.reload()].entries()) {
    await load()
    await waitForState(page)
    await page.getByText('Pay now', { exact: true }).dispatchEvent('click')
    await expect.poll(() => places('error')).toHaveLength(index + 1)
  }
  expect(conditions).toEqual([null, expect.stringContaining('tapline.')])
  expect(places('error')).toEqual(['src/checkout.ts:9', 'src/checkout.ts:9'])
  expect(places('probe')).toEqual(['src/checkout.ts:8', 'src/checkout.ts:8'])
})
