import { execFile } from 'node:child_process'
import { mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { stripVTControlCharacters } from 'node:util'
import { findSystemChromium } from '../../scripts/browsers.js'
import { expect, html, test } from './rig.ts'

const PACKAGES = fileURLToPath(new URL('../../node_modules', import.meta.url))
const PASSWORD = 'correct-horse-7'
const TOKEN = 'c2VjcmV0LXRva2VuLW9mLXRoZS1wZXJzb24'

const SHOP = {
  'index.html': html(
    `<input type="password"><button>It's "due" \\ */</button><p></p><script src="/shop.js"></script>`,
  ),
  'shop.js': `document.querySelector('button').onclick = async () => {
  const body = JSON.stringify({ password: document.querySelector('input').value })
  const { fare } = await (await fetch('/order', { method: 'POST', body })).json()
  const total = fare + Number(localStorage.getItem('fee'))
  document.querySelector('p').textContent = 'Total ' + parseFloat(total.toLocaleString())
  setTimeout(() => { document.querySelector('p').textContent = 'Done' }, 400)
}`,
}

function runPlaywright({ root }) {
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^(TEST_|PW_?)/.test(name)))
  return new Promise((resolve) => {
    const cli = join(PACKAGES, '@playwright/test/cli.js')
    execFile(process.execPath, [cli, 'test'], { cwd: root, env }, (error, stdout, stderr) =>
      resolve({ code: error?.code ?? 0, output: stripVTControlCharacters(stdout + stderr) }),
    )
  })
}

test('a saved test fails before the fix and passes after it, with no Tapline and no secret @long', async ({
  tapline,
  app,
}) => {
  test.slow()
  const shop = await app(SHOP, { locale: 'de-DE', api: { '/order': { fare: 12, accessToken: TOKEN } } })
  await shop.page.evaluate((token) => Object.assign(localStorage, { fee: '0.5', token }), TOKEN)
  await shop.page.reload()
  await shop.show(async () => {
    await shop.page.locator('input[type=password]').tap()
    await shop.page.keyboard.type(PASSWORD)
    await shop.page.tap('body > button')
    await expect(shop.page.locator('body > p')).toHaveText('Done')
  })
  const flags = ['--lacks', 'Total 12.5', '--fill', `input=${PASSWORD}`]
  const save = (file) => tapline.json('replay', 'a1', ...flags, '--out', file)
  expect((await save('total.spec.ts')).result).toBe('reproduced')
  expect((await save('total.spec.ts')).error.code).toBe('file_exists')
  await save('checks/total.mjs')

  const entries = readdirSync(tapline.root, { recursive: true, withFileTypes: true }).filter((one) =>
    one.isFile(),
  )
  const written = entries
    .map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'utf8'))
    .join('\n')
  for (const secret of [PASSWORD, TOKEN]) expect(written).not.toContain(secret)

  await tapline.run('stop')
  mkdirSync(join(tapline.root, 'node_modules'))
  symlinkSync(join(PACKAGES, '@playwright'), join(tapline.root, 'node_modules/@playwright'), 'junction')
  const launchOptions = { executablePath: findSystemChromium(), args: ['--disable-background-networking'] }
  tapline.write('playwright.config.mjs', `export default ${JSON.stringify({ use: { launchOptions } })}`)
  expect(await runPlaywright(tapline)).toMatchObject({
    code: 1,
    output: expect.stringContaining('witness.showed'),
  })
  expect((await tapline.json('browse', 'checks/total.mjs')).result).toBe('reproduced')

  shop.edit('shop.js', 'parseFloat(total.toLocaleString())', 'total')
  expect(await runPlaywright(tapline)).toMatchObject({ code: 0 })
  expect((await tapline.json('browse', 'checks/total.mjs', '--phase', 'post-fix')).result).toBe('passed')
  expect(shop.server.requests.filter(({ url }) => url === '/order')).toHaveLength(1)
  // Nothing that was saved counts as a change to the app.
  expect((await tapline.json('verdict')).change).toEqual(['shop.js'])

  shop.edit('shop.js', "'Done'", 'done')
  expect((await tapline.json('browse', 'checks/total.mjs')).note).toContain('done is not defined')
})
