import { expect, html, test } from '../rig/index.ts'
import { named, ofKind, settle } from './helpers.ts'

const BODY = `<button id="pay" ontouchend="tapline.log('submit')" onclick="tapline.log('submit'); return false"><b>Pay now</b></button>
  <button id="menu" ontouchend="event.preventDefault(); event.stopPropagation()">Menu</button>
  <input id="city" placeholder="City"><div style="height:3000px"></div>`

test('what the person does, and what the phone does, is recorded in order', async ({ paired, tapline }) => {
  const { page, context } = await paired({ '/': html(BODY) })
  const devtools = await context.newCDPSession(page)

  await test.step('a tap, with its handlers between its events', async () => {
    await page.tap('#pay')
    const { data } = await tapline.waitForEvent(named('click'))
    await settle(tapline, page)
    const names = tapline
      .events((event) => event.kind === 'touch' || event.name === 'submit')
      .map(({ name }) => name)
    expect(names).toEqual(['pointerdown', 'touchstart', 'pointerup', 'touchend', 'submit', 'click', 'submit'])
    expect(data).toEqual({
      selector: 'button#pay',
      label: 'Pay now',
      x: expect.any(Number),
      y: expect.any(Number),
      pointer: 'touch',
      prevented: true,
    })
    await page.tap('#menu')
    await tapline.waitForEvent((event) => event.name === 'touchend' && event.data.label === 'Menu')
    expect(tapline.events(named('touchend')).map(({ data }) => data.prevented)).toEqual([false, true])
  })

  await test.step('typing and composition, by kind and length only', async () => {
    await page.tap('#city')
    await page.keyboard.insertText('Lisbon')
    await devtools.send('Input.imeSetComposition', { text: 'beijing', selectionStart: 7, selectionEnd: 7 })
    await page.keyboard.insertText('北京')
    expect((await tapline.waitForEvent(named('compositionend'))).data).toMatchObject({ length: 2 })
    expect(tapline.events(ofKind('input')).slice(0, 3)).toMatchObject([
      { name: 'focusin', data: { selector: 'input#city', label: 'City' } },
      { name: 'beforeinput', data: { inputType: 'insertText', length: 6 } },
      { name: 'compositionstart' },
    ])
    expect(JSON.stringify(tapline.events())).not.toMatch(/Lisbon|beijing|北京/)
  })

  await test.step('the keyboard and turning the phone', async () => {
    await page.setViewportSize({ width: 412, height: 500 })
    expect((await tapline.waitForEvent(named('keyboard'))).data).toMatchObject({
      keyboard: true,
      height: 500,
    })
    await page.setViewportSize({ width: 839, height: 412 })
    expect((await tapline.waitForEvent(named('orientation'))).data).toMatchObject({
      orientation: 'landscape',
    })
  })

  await test.step('scrolling, thinned', async () => {
    await page.evaluate(async () => {
      for (let y = 10; y <= 300; y += 10)
        await new Promise((resolve) => requestAnimationFrame(() => resolve(scrollTo(0, y))))
    })
    await tapline.waitForEvent((event) => event.name === 'scroll' && event.data.y === 300)
    expect(tapline.events(named('scroll')).length).toBeLessThan(30)
  })

  await test.step('routes, and the connection', async () => {
    await page.evaluate("history.pushState(null, '', '/cart'); history.back()")
    expect((await tapline.waitForEvent(named('pushState'))).data.url).toMatch(/\/cart$/)
    await tapline.waitForEvent(named('popstate'))
    await context.setOffline(true)
    await page.waitForFunction('!navigator.onLine')
    await context.setOffline(false)
    await tapline.waitForEvent(named('offline'))
    await tapline.waitForEvent(named('online'))
  })
})

test('the device is known by its system, in-app browser, screen and safe area', async ({
  paired,
  tapline,
}) => {
  const userAgent =
    'Mozilla/5.0 (iPhone; CPU iPhone OS 17_5 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Mobile/15E148 MicroMessenger/8.0.49 NetType/WIFI'
  const { page, context } = await paired(
    { '/': html().replace('initial-scale=1', 'viewport-fit=cover') },
    { userAgent },
  )
  const devtools = await context.newCDPSession(page)
  await devtools.send('Emulation.setSafeAreaInsetsOverride', { insets: { bottom: 34 } })
  await page.reload()
  await settle(tapline, page)
  const badge = await page.locator('[data-action=toggle]').boundingBox()
  expect(page.viewportSize().height - badge.y - badge.height).toBeCloseTo(34 + 12, 0)
  const described = async () => JSON.stringify(await tapline.json('device', 'list'))
  await expect.poll(described).toContain('[0,0,34,0]')
  for (const fact of ['WeChat', 'iOS', '[412,915]']) expect(await described()).toContain(fact)
})
