import { escapeHtml } from '../../relay/proxy/page.ts'
import { expect, test } from '../rig/index.ts'

const SESSION = ['--session', 'cafe']
const STYLE = `
  body { margin: 0; padding: 24px; display: flex; gap: 28px; width: max-content; background: #eef0f3; font: 600 15px system-ui; color: #444c58 }
  p { margin: 0 0 10px 6px }
  img { display: block; width: 330px; border: 8px solid #16181d; border-radius: 28px }
  div { display: flex; flex-direction: column }
  pre { flex: 1; margin: 0; padding: 22px; width: 880px; border-radius: 14px; background: #16181d; color: #d7dce4; font: 13.5px/1.6 monospace; white-space: pre-wrap }
  b { color: #8ab4ff; font-weight: 400 } i { color: #ff8f8f; font-style: normal } u { color: #5fd68b; text-decoration: none }`

/** For each command in the demo's output, the lines that the picture shows. */
const EXCERPTS = {
  'await a1': /^a1 |^This phone|^#.* (touch|storage|call) |->/,
  'calls a1': /^[# ]/,
  'replay a1 --shows "€0.00" --why': /^a2 |^It (matches|needs)/,
  'replay a1 --shows "€0.00" --phase post-fix': /^a3 |->/,
  'await a4': /^a4 /,
  verdict: /^FIX_PROVEN/,
}

function excerptOf(stdout) {
  const blocks = Object.entries(EXCERPTS).map(([command, wanted]) => {
    const [output] = stdout.split(`$ tapline ${command}\n`)[1].split('\n\n')
    const lines = output.split('\n').filter((line) => wanted.test(line))
    expect(lines, command).not.toEqual([])
    return [`$ tapline ${command}`, ...lines].join('\n')
  })
  return blocks.toSpliced(3, 0, '(the agent fixes money.js)').join('\n\n')
}

/** Answers the demo's two checkpoints, and returns a screenshot of the phone just before the first answer. */
async function takePart(page, url) {
  async function doSteps() {
    for (const selector of ['[data-action=start]', '#tip', '[data-action=toggle]'])
      await page.locator(selector).tap()
  }
  await page.goto(url)
  await doSteps()
  // Wait for the tap's highlight to fade.
  await page.waitForTimeout(1000)
  const screen = await page.screenshot()
  const reloaded = page.waitForEvent('load', { timeout: 0 })
  await page.locator('[data-result=reproduced]').tap()
  await reloaded
  await doSteps()
  await page.locator('[data-result=passed]').tap()
  return screen
}

async function drawLoop(browser, screen, stdout) {
  const text = escapeHtml(excerptOf(stdout))
    .replace(/^\$.*/gm, '<b>$&</b>')
    .replace(/^#.* call .*|^ +toCents.*NaN.*/gm, '<i>$&</i>')
    .replace(/^(It needs|FIX_PROVEN).*/gm, '<u>$&</u>')
  const sheet = await browser.newPage({ viewport: { width: 1400, height: 1000 }, deviceScaleFactor: 1.5 })
  await sheet.setContent(
    `<!doctype html><style>${STYLE}</style><div><p>The phone</p><img src="data:image/png;base64,${screen.toString('base64')}"></div><div><p>The agent (shortened)</p><pre>${text}</pre></div>`,
  )
  await sheet.locator('body').screenshot({ path: 'docs/images/loop.png' })
}

async function drawViewer(browser, viewerUrl) {
  const viewer = await browser.newPage({ viewport: { width: 1500, height: 1000 }, deviceScaleFactor: 1.5 })
  await viewer.goto(viewerUrl)
  await viewer.locator('select', { hasText: 'a1' }).first().selectOption('a1')
  for (const kind of ['touch', 'call', 'screen'])
    await viewer.getByRole('button', { name: new RegExp(`^${kind} ?\\d`) }).click()
  await viewer.locator('.row[data-kind=touch]', { hasText: 'click button#tip' }).first().click()
  await viewer.locator('.detail').getByText('toCents("1,50")').first().waitFor()
  // Wait for the film to draw that moment.
  await viewer.waitForTimeout(2000)
  await viewer.screenshot({ path: 'docs/images/viewer.png' })
}

test('the README’s pictures, from a real run of the demo', async ({
  tapline,
  cloudflare: _cloudflare,
  phone,
  browser,
}) => {
  test.setTimeout(300_000)
  const demo = tapline.spawn('demo', '--no-open', ...SESSION)
  await expect.poll(() => demo.output.stdout, { timeout: 60_000 }).toContain('await a1')
  const { page } = await phone({ viewport: { width: 380, height: 880 } })
  const screen = await takePart(page, /https:\S+/.exec(demo.output.stdout)[0])
  await drawLoop(browser, screen, (await demo.done).stdout)

  tapline.env.TAPLINE_VIEWER_IDLE_SECONDS = '5'
  await drawViewer(browser, (await tapline.json('view', '--no-open', ...SESSION)).viewerUrl)
})
