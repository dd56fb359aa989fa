import { withWebKit } from '../engines/webkit-driver.ts'
import { openCheckpoint } from '../probe/helpers.ts'
import { expect, waitForState } from '../rig/index.ts'
import { test } from './dev-server.ts'
import { callsIn, placesIn, takePart } from './traces.ts'

const IN_COUNTERS = [
  'Counter src/Counter.tsx:4',
  'addInReact src/Counter.tsx:6',
  'addInVue src/Counter.vue:6',
  'addInSvelte src/Counter.svelte:5',
  'next src/next.ts:3',
]
const blindScripts = (tapline) => tapline.events(({ kind, name }) => kind === 'blind' && name === 'script')

test('React, Vue and Svelte are traced under Vite, and hot reload keeps their state @long', async ({
  tapline,
  devServer,
  phone,
}) => {
  const server = await devServer('frameworks')
  const [{ pairUrl }, { page }] = await Promise.all([
    tapline.json('start', server.url, '--no-tunnel', '--no-open'),
    phone(),
  ])
  await page.goto(pairUrl)
  await waitForState(page)
  await takePart(tapline, page)
  for (const name of ['React', 'Vue', 'Svelte']) await page.getByText(`${name} has 0`).tap()
  await expect.poll(() => placesIn(tapline)).toEqual(expect.arrayContaining(IN_COUNTERS))
  const steps = callsIn(tapline).filter(({ place }) => place.startsWith('next '))
  expect(steps.map(({ args, returned }) => [args.step, returned])).toEqual([
    [1, 1],
    [10, 10],
    [100, 100],
  ])

  server.edit('src/Counter.tsx', '  const addInReact', '  // One line down.\n  const addInReact')
  server.edit('src/Counter.tsx', 'React has', 'React keeps')
  server.edit('src/Counter.vue', 'Vue has', 'Vue keeps')
  await page.getByText('React keeps 1').tap()
  await page.getByText('Vue keeps 10').tap()
  await expect(page.getByText('Vue keeps 20')).toBeVisible()
  await expect.poll(() => placesIn(tapline)).toContain('addInReact src/Counter.tsx:7')
  expect(placesIn(tapline).filter((place) => !/ src\/|^\$Refresh/.test(place))).toEqual([])
  expect(blindScripts(tapline)).toEqual([])
})

test('Vite is traced in WebKit @long', async ({ tapline, devServer }) => {
  const server = await devServer('frameworks')
  const { pairUrl } = await tapline.json('start', server.url, '--no-tunnel', '--no-open')
  await withWebKit(async (browser) => {
    await browser.goto(pairUrl)
    await openCheckpoint(tapline)
    await browser.click('[data-action=start]')
    for (const id of ['react', 'vue', 'svelte']) await browser.click(`#${id} button`)
    await expect.poll(() => placesIn(tapline)).toEqual(expect.arrayContaining(IN_COUNTERS))
  })
})

/** webpack's own maps give only the start of each statement. */
const BUNDLERS = [
  { name: 'webpack', flags: [], file: 'src/checkout.js' },
  { name: 'webpack', flags: ['--devtool', 'eval-source-map'], file: 'src/checkout.js', column: 22 },
  { name: 'webpack', flags: ['--devtool', 'source-map'], file: 'src/checkout.js', column: 22 },
  { name: 'next', flags: [], file: 'app/checkout.js' },
]

for (const { name, flags, file, column = 28 } of BUNDLERS) {
  test(`${[name, ...flags].join(' ')} is traced before and after an edit @long`, async ({
    tapline,
    devServer,
    phone,
  }) => {
    const server = await devServer(name, ...flags)
    const [{ pairUrl }, { page }] = await Promise.all([
      tapline.json('start', server.url, '--no-tunnel', '--no-open'),
      phone(),
    ])
    await page.goto(pairUrl)
    await waitForState(page)
    if (name === 'next') await expect(page.locator('output')).toHaveText('Hydrated')
    await takePart(tapline, page)
    // The dev server's error overlay may cover the button.
    const pay = () => page.getByText('Pay now', { exact: true }).dispatchEvent('click')
    await pay()
    await expect
      .poll(() => callsIn(tapline).find(({ place }) => place === `pay ${file}:3`))
      .toMatchObject({ args: { order: { id: 7 } }, threw: '[Error: duplicate order 7]' })

    server.edit(
      file,
      'export function pay(order) {',
      'const fail = () => { throw new Error("edited") }\n$&\n  fail()',
    )
    await expect(async () => {
      await pay()
      expect(placesIn(tapline)).toContain(`fail ${file}:3`)
    }).toPass({ timeout: 30_000, intervals: [500] })
    const error = await tapline.waitForEvent(
      ({ kind, data }) => kind === 'error' && data.message.includes('edited'),
    )
    expect(error.loc).toMatchObject({ line: 3, column })
    expect(placesIn(tapline).filter((place) => !/ (?:src|app)\//.test(place))).toEqual([])
    expect(blindScripts(tapline)).toEqual([])
  })
}
