import { escapeHtml } from '../../relay/proxy/page.ts'
import { expect, test } from '../rig/index.ts'

const STYLE = `
  body { margin: 0; padding: 24px; display: flex; gap: 28px; width: max-content; background: #eef0f3; font: 600 15px system-ui; color: #444c58 }
  p { margin: 0 0 10px 6px }
  img { display: block; width: 290px; border: 8px solid #16181d; border-radius: 28px }
  div { display: flex; flex-direction: column }
  pre { flex: 1; margin: 0; padding: 22px; width: 830px; border-radius: 14px; background: #16181d; color: #d7dce4; font: 13.5px/1.75 monospace; white-space: pre-wrap }
  b { color: #8ab4ff; font-weight: 400 } i { color: #ff8f8f; font-style: normal } u { color: #5fd68b; text-decoration: none }`

test('the README’s picture, from a real run of the demo', async ({
  tapline,
  cloudflare: _cloudflare,
  phone,
  browser,
}) => {
  const demo = tapline.spawn('demo', '--no-open')
  await expect.poll(() => demo.output.stdout).toContain('await a1')
  const { page } = await phone({ viewport: { width: 380, height: 830 } })
  await page.goto(/https:\S+/.exec(demo.output.stdout)[0])
  await page.locator('[data-action=start]').tap()
  await page.locator('#pay').tap()
  await page.getByText('charged twice').waitFor()
  await page.locator('[data-action=toggle]').tap()
  // Until the highlight of the tap has faded.
  await page.waitForTimeout(1000)
  const screen = await page.screenshot()
  await page.locator('[data-result=reproduced]').tap()
  await expect.poll(() => demo.output.stdout).toContain('await a2')
  const { stdout } = await tapline.run('await', 'a1')
  const { stdout: detail } = await tapline.run('show', /#(\d+) \S+ error/.exec(stdout)[1])
  demo.child.kill('SIGINT')
  await demo.done

  const text = escapeHtml(
    `$ tapline await a1\n${stdout}\n$ tapline show ${/\d+/.exec(detail)}\n${detail.split('Data:')[0]}`,
  )
    .replace(/^\$.*/gm, '<b>$&</b>')
    .replace(/^#.* (error|409) .*|^&gt;.*/gm, '<i>$&</i>')
    .replace(/^#.* probe .*/gm, '<u>$&</u>')
  const sheet = await browser.newPage({ viewport: { width: 1300, height: 700 }, deviceScaleFactor: 1.5 })
  await sheet.setContent(
    `<style>${STYLE}</style><div><p>The phone</p><img src="data:image/png;base64,${screen.toString('base64')}"></div><div><p>The agent</p><pre>${text}</pre></div>`,
  )
  await sheet.locator('body').screenshot({ path: 'docs/images/loop.png' })
})
