import { action, openCheckpoint, result } from '../probe/helpers.ts'
import { expect, html, test } from '../rig/index.ts'
import { recorded } from './recorded.ts'

const SHOP = html(`<h1>Seats</h1><time></time>
<p style="display:flex;gap:8px"><span>Total</span><b id="total">€49.00</b></p>
<button id="pick">14C</button> <button id="pay">Pay</button> <button id="dead">Help</button> <button id="slow">Save</button>
<p hidden>Hidden</p><p style="opacity:0">Faded</p><p style="height:0;overflow:hidden">Folded</p><noscript>Enable scripts</noscript>
<div style="position:relative"><p>Covered</p><div style="position:absolute;inset:0;background:#fff"></div></div>
<input type="password" id="pin"><input id="city"><input type="hidden" value="HIDDEN-FIELD">
<div data-tapline-private title="PRIVATE-TITLE">PRIVATE-TEXT</div><div class="sentry-mask">STARRED-TEXT</div><x-part class="rr-block"></x-part><x-part></x-part>
<a href="/?token=LINKED-SECRET-1234">Terms</a><canvas id="map" width="40" height="40"></canvas>
<p style="margin-top:2000px">Far below</p>
<script>
const $ = (selector) => document.querySelector(selector)
const [blocked, open] = [...document.querySelectorAll('x-part')].map((part) => part.attachShadow({ mode: 'open' }))
open.innerHTML = '<p>In a shadow</p>'
$('#pick').onclick = () => {
  $('#total').textContent = '€0.00'
  blocked.innerHTML = '<p>BLOCKED-SHADOW</p>'
}
$('#pay').onclick = () => {
  const toast = Object.assign(document.createElement('div'), { id: 'toast', textContent: 'Payment failed' })
  toast.style = 'position:fixed;top:0;background:red;pointer-events:none'
  document.body.append(toast)
  setTimeout(() => toast.remove(), 300)
}
$('#slow').onclick = () => $('#slow').after(document.createElement('progress'))
</script>`)

async function answer(page) {
  await action(page, 'toggle').tap()
  await result(page, 'reproduced').tap()
}

test('await says what the person saw change, and nothing hidden or private is recorded', async ({
  paired,
  tapline,
}) => {
  const { page, status } = await paired({ '/': SHOP })
  const attempt = await openCheckpoint(tapline)
  const rowWith = (text) =>
    tapline.waitForEvent(({ kind, data }) => kind === 'screen' && JSON.stringify(data).includes(text))
  await action(page, 'start').tap()
  await tapline.waitForEvent(({ kind, name }) => kind === 'film' && name === 'text')
  await page.tap('#pick')
  await rowWith('€0.00')
  await page.tap('#pay')
  const flash = await rowWith('Payment failed')
  await page.tap('#dead')
  await tapline.waitForEvent(({ name }) => name === 'unchanged')
  await page.tap('#slow')
  await rowWith('spinner')
  await page.locator('#pin').pressSequentially('TYPED-SECRET')
  await page.fill('#city', 'Berlin')
  await answer(page)

  const { stdout } = await tapline.run('await', attempt)
  expect(stdout).toContain('screen   "Total €49.00" -> "Total €0.00"\n')
  expect(stdout).toMatch(/screen {3}"Payment failed" shown for \d+ ms\n/)
  expect(stdout).toMatch(/no text or element changed in the .* after the tap.*a spinner was still showing/s)
  expect(stdout).toMatch(/Not recorded: (.*; )?canvas #map \(what it draws is not recorded\)/)

  const again = (await tapline.json('checkpoint', '--again', attempt)).attempt
  await tapline.waitForEvent((event) => event.name === 'load' && event.attempt === again)
  await action(page, 'start').tap()
  await tapline.waitForEvent(
    (event) => event.kind === 'film' && event.name === 'snapshot' && event.attempt === again,
  )
  await answer(page)
  await tapline.run('await', again)
  expect((await tapline.run('diff', attempt, again)).stdout).toMatch(
    /only in a1: Total €0.00.*\n {2}only in a2: Total €49.00/,
  )

  await tapline.run('stop')
  expect((await tapline.json('screen', attempt)).text.split('\n')).toEqual([
    'heading "Seats"',
    'Total €0.00',
    ...['14C', 'Pay', 'Help', 'Save'].map((name) => `button "${name}"`),
    'spinner',
    'field "••••"',
    'field "Berlin"',
    'private',
    '************',
    'private',
    'In a shadow',
    'link "Terms"',
    'canvas',
  ])
  expect((await tapline.run('screen', attempt, '--at', flash.seq)).stdout).toContain('Payment failed')
  expect(recorded(status)).toContain('Far below')
  expect(recorded(status)).not.toMatch(
    /TYPED-S|HIDDEN-FIELD|PRIVATE-T|STARRED-|BLOCKED-|LINKED-SECRET|Enable scripts|What happened\?/,
  )
})
