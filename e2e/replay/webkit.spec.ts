import { withWebKit } from '../engines/webkit-driver.ts'
import { openCheckpoint } from '../probe/helpers.ts'
import { expect, html, test } from '../rig/index.ts'

const DAYS = `function dayOf(text) {
  return new Date(text).getUTCDate()
}
document.querySelector('button').onclick = () => {
  document.querySelector('p').textContent = 'Departs on day ' + dayOf('2031.03.10 12:00 UTC')
}`

test('a replay of what only WebKit gets wrong names the call at which they part @long', async ({
  tapline,
  site,
}) => {
  tapline.write('days.js', DAYS)
  const app = await site({
    '/': html('<button>When?</button><p></p><script src="/days.js"></script>'),
    '/days.js': DAYS,
  })
  const { pairUrl } = await tapline.json('start', app.port, '--no-tunnel', '--no-open')
  await openCheckpoint(tapline)
  await withWebKit(async (browser) => {
    await browser.goto(pairUrl)
    await browser.click('[data-action=start]')
    await browser.click('body > button')
    await tapline.waitForEvent(({ kind, data }) => kind === 'screen' && /NaN/.test(JSON.stringify(data)))
    await browser.click('[data-action=toggle]')
    await browser.click('[data-result=reproduced]')
    await expect.poll(async () => (await tapline.json('await', 'a1')).deep.state).toBe('sent')
  })

  expect(await tapline.json('replay', 'a1', '--shows', 'day NaN')).toMatchObject({
    result: 'not_reproduced',
    caveats: expect.arrayContaining([expect.stringContaining('--browser webkit')]),
    match: {
      same: false,
      partedAt: {
        in: 'calls',
        phone: 'dayOf("2031.03.10 12:00 UTC") → NaN',
        replay: 'dayOf("2031.03.10 12:00 UTC") → 10',
        loc: { file: 'days.js', line: 1 },
      },
    },
  })
})
