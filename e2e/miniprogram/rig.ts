import { test as base, expect, PAY_ONCE } from '../rig/index.ts'
import { launch, PLATFORMS } from './launch.ts'
import { createPhone } from './phone.ts'

export { expect }

/** The probe may have three requests open: one for events, one long poll, and one for the deep record. */
const MOST_IN_FLIGHT = 3

/** A native project whose Pay button posts an order that the server refuses. */
export function shop(platform, api = '') {
  const { host, template } = PLATFORMS[platform]
  return {
    'app.json':
      '{\r\n\t"pages": ["pages/cart"],\r\n\t"subPackages": [{ "root": "more", "pages": ["help"] }]\r\n}',
    'app.js': "\ufeff'use strict'\nApp({})\n",
    [`pages/cart.${template}`]: '<button id="pay" bindtap="pay">Pay</button>',
    'pages/cart.js': `Page({
  pay() {
    console.log('[tapline] ' + 'checkout.submit H1', { password: 'hunter2' })
    const keep = (name) => (result) => { this[name] = result }
    this.sent = Object.freeze({ url: '${api}/orders', method: 'POST', data: { total: 3 }, success: keep('succeeded'), fail: keep('failed') })
    this.task = ${host}.request(this.sent)
  },
  crash() { throw new Error('duplicate order') },
})\n`,
    [`more/help.${template}`]: '<view>Help</view>\n',
    'more/help.js': 'Page({})\n',
  }
}

export const poll = (read) => expect.poll(read, { intervals: [20, 50, 100] })
export const ASK = ['checkpoint', ...PAY_ONCE]

export const test = base.extend({
  /** A phone with a way to launch mini programs. It fails the test if the probe broke one of the host's rules. */
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  async handset({}, use) {
    const phone = createPhone()
    const launched = []
    await use(
      Object.assign(phone, {
        launch(platform, folder, extras?) {
          launched.push(launch(platform, folder, phone, extras))
          return launched.at(-1)
        },
        async nextDialog(kind) {
          await poll(() => phone.dialogs[0]?.kind).toBe(kind)
          return phone.dialogs.shift()
        },
      }),
    )
    for (const app of launched) app.kill()
    expect(phone.violations).toEqual([])
    expect(phone.mostInFlight).toBeLessThanOrEqual(MOST_IN_FLIGHT)
  },
})

/** Writes the files, starts a relay and injects the probe. */
export async function injected(tapline, files) {
  for (const [path, content] of Object.entries(files)) tapline.write(path, content)
  const status = await tapline.json('start', '--no-tunnel', '--no-open')
  const injection = await tapline.json('inject', 'miniprogram')
  expect(injection.error).toBeUndefined()
  return { ...status, injection }
}
