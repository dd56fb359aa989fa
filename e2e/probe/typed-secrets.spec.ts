import { expect, html, test } from '../rig/index.ts'
import { named, ofKind, settle } from './helpers.ts'

/** All the stored evidence that came from the app. */
const evidence = (tapline) =>
  JSON.stringify(
    tapline
      .events((event) => ['console', 'network', 'navigation'].includes(event.kind))
      .map(({ data }) => [data.args, data.url?.replace(/^.*?\/\/[^/]+/, ''), data.requestBody]),
  ).replace(/\[masked \d+ #\w+\]/g, '*')

test('card numbers and codes are hidden wherever the app puts them, and other numbers are not', async ({
  paired,
  tapline,
}) => {
  const { page } = await paired({
    '/': html(`
      <input id="a" autocomplete="cc-number"> <label>Security code <input id="b"></label>
      <input id="c" name="smsCode"> <input id="d" placeholder="Code" inputmode="numeric">
      <input id="e" name="zip_code" inputmode="numeric"> <input id="f" name="promoCode">
      <p>${'<span><input class="box" maxlength="1" size="1"></span>'.repeat(6)}</p>
      <form><input id="g" name="v" aria-label="验证码"></form>
      <script>
        addEventListener('input', ({ target }) => {
          console.log(target.value)
          if (target.id === 'a') target.value = target.value.replace(/\\D/g, '').replace(/(.{4})(?=.)/g, '$1 ')
          if (target.matches('.box')) target.parentNode.nextSibling?.firstChild.focus()
        })
      </script>`),
    '/pay': {},
  })
  // The card number fails the Luhn check, so only its field gives it away.
  const typed = { a: '5105105105105109', b: '737', c: '482913', d: '660451', e: '94107', f: 'SUMMER10' }
  for (const [id, text] of Object.entries(typed)) await page.locator(`#${id}`).pressSequentially(text)
  await page.locator('.box').first().focus()
  await page.keyboard.type('358264')
  await page.evaluate(async () => {
    const values = Array.from(document.querySelectorAll('input[id]'), (field) => field.value).slice(0, 6)
    const digits = Array.from(document.querySelectorAll('.box'), (box) => box.value)
    console.log(
      `sent ${values.join('; ')}; ${values[0].replaceAll(' ', '')}; ${digits.join('')}; order 97370`,
    )
    console.log(digits)
    await fetch(`/pay?${new URLSearchParams({ x: values[0] })}`, {
      method: 'POST',
      body: JSON.stringify(digits),
    })
  })
  await page.locator('#g').pressSequentially('771902')
  await Promise.all([page.waitForEvent('load'), page.keyboard.press('Enter')])
  await settle(tapline, page)

  const stored = evidence(tapline)
  expect(stored).toContain('sent *; *; *; *; 94107; SUMMER10; *; *; order 97370')
  expect(stored).toContain('["*","*","*","*","*","*"]')
  expect(stored).toContain('/pay?x=*')
  expect(stored).toContain('/?v=*')
  const harmless = /SUMMER10?|97370|94107|"(9|94|941|9410)"/g
  expect(stored.replace(harmless, '')).not.toMatch(/\d/)
})

test('taps do not spell out a PIN, while a calculator and a quantity picker stay readable', async ({
  paired,
  tapline,
}) => {
  const pad = (id, keys, draw = (key) => `<button>${key}</button>`) =>
    `<section><div><div><div id="${id}">${[...keys].map(draw).join('')}</div></div></div></section>`
  const { page } = await paired({
    '/': html(
      pad('one', '1234567890⌫', (key) => `<span id="k${key}" onclick=""><b>${key}</b><i>ABC</i></span> `) +
        pad('two', '1234567890+=') +
        pad('three', '123456789') +
        pad('quantity', '0123456789'),
    ),
  })
  for (const id of ['two', 'three', 'quantity']) await page.locator(`#${id}`).getByText('7').tap()
  for (const key of '27⌫580') await page.tap(`[id="k${key}"] i`)
  await page.evaluate("console.log('unlocking with 2580')")
  await settle(tapline, page)

  const clicks = tapline.events(named('click')).map(({ data }) => data.label)
  expect(clicks).toEqual(['7', '7', '7', ...Array(6).fill('[masked key]')])
  const onKeypad = tapline.events(ofKind('touch')).filter(({ data }) => data.label !== '7')
  const places = onKeypad.map(({ data: { selector, label, x, y } }) => [selector, label, x, y].join())
  expect(new Set(places)).toEqual(new Set(['div#one,[masked key],,']))
  expect(evidence(tapline)).toContain('unlocking with *')
})
