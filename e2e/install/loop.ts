import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { PNG } from 'pngjs'
import { work } from '../loop/shop.ts'
import { expect, html } from '../rig/index.ts'

const PAGE = html(
  '<button>Add the tip</button><p>Total 8.30</p><script type="module" src="/tip.js"></script>',
)
const BUGGY = `function toCents(amount) {
  return Number(amount) * 100
}
document.querySelector('button').onclick = () => {
  const cents = 830 + toCents(localStorage.getItem('tip') ?? '1.00')
  document.querySelector('p').textContent = 'Total ' + ((cents || 0) / 100).toFixed(2)
}`
const REPLAY = ['replay', 'a1', '--shows', 'Total 0.00']
const DRAW = ['screen', 'a1', '--image']

/**
 * Checks that `replay` and `screen --image` suggest the same install command, and runs it as printed. It must
 * not change the project's package.json.
 */
async function installWhatIsMissing(bin, { run, project, npmEnv }) {
  const hints = []
  for (const args of [REPLAY, DRAW]) {
    const { error } = JSON.parse(await run([bin, ...args, '--json'], { codes: [1] }))
    expect(error.code).toBe('no_playwright')
    hints.push(error.hint)
  }
  expect(hints[1]).toBe(hints[0])
  const manifest = () => readFileSync(join(project, 'package.json'), 'utf8')
  const before = manifest()
  const [, command] = /`(.+?)`/.exec(hints[0])
  await run(process.platform === 'win32' ? ['cmd', '/c', command] : ['sh', '-c', command], { env: npmEnv })
  expect(manifest()).toBe(before)
}

/** Debugs a silent bug with no probes, from its reproduction to the verdict and the viewer. */
export async function expectLoop({ bin, tapline, computer, site, phone, hasPlaywright }) {
  const file = join(computer.project, 'tip.js')
  writeFileSync(file, BUGGY)
  const app = await site({
    '/': PAGE,
    '/tip.js': (_request, response) =>
      response.setHeader('content-type', 'text/javascript').end(readFileSync(file)),
  })
  const { pairUrl } = await tapline('start', app.port, '--no-tunnel', '--no-open')
  try {
    const origins = [{ origin: new URL(pairUrl).origin, localStorage: [{ name: 'tip', value: '1,50' }] }]
    const { page } = await phone({ storageState: { cookies: [], origins } })
    const addTip = () => page.getByRole('button', { name: 'Add the tip', exact: true }).tap()
    await page.goto(pairUrl)
    await tapline(
      'checkpoint',
      '--phase',
      'pre-fix',
      '--title',
      'The total is wrong',
      '--step',
      'Add the tip',
    )
    await work(page, addTip, 'reproduced')
    expect(await tapline('await', 'a1')).toMatchObject({
      result: 'reproduced',
      via: 'device',
      evidence: { complete: true, missing: [] },
    })
    expect(await computer.run([bin, 'calls', 'a1'])).toContain('toCents("1,50") → NaN')
    expect((await tapline('screen', 'a1')).text).toContain('Total 0.00')

    if (!hasPlaywright) await installWhatIsMissing(bin, computer)
    const picture = PNG.sync.read(readFileSync((await tapline(...DRAW)).file))
    expect(picture.width).toBe(page.viewportSize().width * 2)
    expect(await tapline(...REPLAY)).toMatchObject({ result: 'reproduced', match: { same: true } })

    writeFileSync(file, BUGGY.replace('Number(amount)', "Number(amount.replace(',', '.'))"))
    expect(await tapline(...REPLAY, '--phase', 'post-fix')).toMatchObject({ result: 'passed' })
    const reloaded = page.waitForEvent('load')
    const { attempt } = await tapline('checkpoint', '--again', 'a1', '--phase', 'post-fix')
    await reloaded
    await work(page, addTip, 'passed')
    await tapline('await', attempt)
    await computer.run([bin, 'observe', '--wider', '--', process.execPath, '--check', 'tip.js'])
    expect(await tapline('verdict')).toMatchObject({ verdict: 'FIX_PROVEN' })

    const { page: viewer } = await phone({ viewport: { width: 1280, height: 800 }, isMobile: false })
    await viewer.goto((await tapline('view', '--no-open')).viewerUrl)
    await expect(viewer.getByText('The total is wrong').first()).toBeVisible()
  } finally {
    await tapline('stop')
  }
}
