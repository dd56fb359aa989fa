import { expect, html, test, waitForState } from '../rig/index.ts'
import { action, named, requestTo, settle } from './helpers.ts'

test('secrets never leave the phone, and the person can pause recording', async ({ paired, tapline }) => {
  const { page } = await paired({
    '/': html('<input type="password" id="pw"><button id="pay">Pay</button>'),
    '/login': { access_token: 'SECRET-response', total_tokens: 12, tokenizer: 'bpe' },
  })
  // What the probe sends is read off the wire, since the relay masks again.
  const sent = []
  page.on('request', (request) => request.url().includes('/__tapline/') && sent.push(request.postData()))
  page.on('websocket', (socket) => socket.on('framesent', ({ payload }) => sent.push(payload)))
  await page.reload()

  await page.locator('#pw').pressSequentially('SECRET typed&')
  await page.evaluate(async () => {
    // biome-ignore lint/suspicious/noDocumentCookie: apps do
    document.cookie = 'sid=SECRET-cookie'
    localStorage.setItem('token', 'SECRET-stored')
    const typed = document.querySelector('#pw').value
    const headers = { Authorization: 'Bearer SECRET-header', 'X-Api-Key': 'SECRET-key' }
    await fetch('/login?access_token=SECRET-query', {
      method: 'POST',
      headers,
      body: JSON.stringify({ apiKey: 'SECRET-json', p: typed }),
    })
    await fetch('/login?form', {
      method: 'POST',
      body: new URLSearchParams({ client_secret: 'SECRET-form', p: typed }),
    })
    const parts = new FormData()
    parts.set('password', 'SECRET-part')
    await fetch('/login?parts', { method: 'POST', body: parts })
    console.log('sent Bearer SECRET-header', 'eyJhbGciOiJI.SECRET.c2ln', typed, document.querySelector('#pw'))
    history.pushState(null, '', '/#id_token=SECRET-fragment')
    window.tapline.log('tokens', { oldToken: 'SECRET-header', newToken: 'SECRET-other', emptyToken: '' })
  })
  await tapline.waitForEvent(requestTo('?parts'))
  const { data: tokens } = await tapline.waitForEvent(named('tokens'))
  const { data: login } = await tapline.waitForEvent(requestTo('access_token'))
  expect(sent.join()).toContain('access_token')
  expect(sent.join() + JSON.stringify(tapline.events())).not.toContain('SECRET')
  expect(login.responseBody).toContain('"total_tokens":12,"tokenizer":"bpe"')
  expect(login.requestHeaders.Authorization).toBe(`Bearer ${tokens.oldToken}`)
  expect(tokens).toEqual({
    oldToken: expect.stringMatching(/^\[masked 13 #/),
    newToken: expect.stringMatching(/^\[masked 12 #/),
    emptyToken: '',
  })
  expect(tapline.events(named('beforeinput'))).toEqual([])

  await action(page, 'toggle').tap()
  await expect(page.getByRole('dialog')).toContainText(
    'Passwords, card numbers and one-time codes are left out',
  )
  await action(page, 'pause').tap()
  await page.reload()
  await waitForState(page, 'paused')
  await page.tap('#pay')
  await page.evaluate(() => console.log('unrecorded'))
  expect(JSON.stringify(await tapline.json('inspect', '#pay'))).toContain('paused')
  await action(page, 'toggle').tap()
  await action(page, 'unpause').tap()
  await settle(tapline, page)
  expect(JSON.stringify(tapline.events())).not.toMatch(/unrecorded|button#pay/)
  expect(tapline.events(named('resumed'))).toHaveLength(1)
})

test('keys can be added and masking switched off, from the first line of a page', async ({
  tapline,
  site,
  phone,
}) => {
  const app = await site({
    '/': html('', "<script>tapline.log('user', { idCard: '110', token: 'abc' })</script>"),
  })
  const { page } = await phone()
  const masked = expect.stringMatching(/^\[masked 3 /)
  for (const [flags, data] of [
    [['--mask-key', 'id_card'], { idCard: masked, token: masked }],
    [['--no-mask'], { idCard: '110', token: 'abc' }],
  ]) {
    const { pairUrl } = await tapline.json('start', app.port, '--no-tunnel', '--no-open', ...flags)
    await page.goto(pairUrl)
    expect((await tapline.waitForEvent(named('user'))).data).toEqual(data)
    await tapline.json('stop')
  }
})
