import { withWebKit } from '../engines/webkit-driver.ts'
import { openCheckpoint } from '../probe/helpers.ts'
import { expect, html, test } from '../rig/index.ts'

const SHOP = html(`<h1>Seats</h1><p>Total €49.00</p><button id="pay">Pay</button>
<p hidden>Hidden</p><p style="opacity:0">Faded</p><x-part></x-part><p style="margin-top:3000px">Far below</p>
<script>
document.querySelector('x-part').attachShadow({ mode: 'open' }).innerHTML = '<p>In a shadow</p>'
document.querySelector('#pay').onclick = () => {
  const toast = Object.assign(document.createElement('div'), { textContent: 'Payment failed' })
  toast.style = 'position:fixed;top:0;right:0;background:red'
  document.body.append(toast)
  setTimeout(() => toast.remove(), 300)
}
</script>`)
const AT_REST = ['heading "Seats"', 'Total €49.00', 'button "Pay"', 'In a shadow']

test('in WebKit, await quotes a message of 300 ms, and screen prints it with no relay @long', async ({
  tapline,
  site,
}) => {
  const app = await site({ '/': SHOP })
  const { pairUrl } = await tapline.json('start', app.port, '--no-tunnel', '--no-open')
  const attempt = await openCheckpoint(tapline)
  const isFlash = ({ kind, data }) => kind === 'screen' && !!data.flashed

  await withWebKit(async (browser) => {
    await browser.goto(pairUrl)
    await browser.click('[data-action=start]')
    await tapline.waitForEvent(({ kind, name }) => kind === 'film' && name === 'text')
    await browser.click('#pay')
    await tapline.waitForEvent(isFlash)
    await browser.click('[data-action=toggle]')
    await browser.click('[data-result=reproduced]')
    expect((await tapline.run('await', attempt)).stdout).toMatch(
      /screen {3}"Payment failed" shown for \d+ ms\n/,
    )
  })

  const [flash] = tapline.events(isFlash)
  await tapline.run('stop')
  const linesAt = async (...flags) => (await tapline.json('screen', attempt, ...flags)).text.split('\n')
  expect(await linesAt('--at', flash.seq)).toEqual([...AT_REST, 'Payment failed'])
  expect(await linesAt()).toEqual(AT_REST)
})
