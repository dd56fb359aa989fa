import { writeFileSync } from 'node:fs'
import { named, openCheckpoint } from '../probe/helpers.ts'
import { expect, html, test } from '../rig/index.ts'

/** A person answers on the card, and then reads the attempt and answers another in the viewer. */
export async function useCardAndViewer(browser, { tapline, site }) {
  tapline.write('app.js', "pay.onclick = () => {\n  throw new Error('declined')\n}")
  const app = await site({
    '/': html('<button id="pay">Pay</button><script src="/app.js"></script>'),
    '/app.js': "pay.onclick = () => {\n  throw new Error('declined')\n}",
  })
  const { pairUrl, viewerUrl } = await tapline.json('start', app.port, '--no-tunnel', '--no-open')
  const shows = (expression) => expect.poll(() => browser.evaluate(expression).catch(() => undefined))
  const keepPicture = async (name) =>
    writeFileSync(test.info().outputPath(`${name}.png`), await browser.screenshot())

  await browser.resize(480, 800)
  await browser.goto(pairUrl)
  await shows("document.querySelector('tapline-indicator')?.dataset.state").toBe('connected')
  const attempt = await openCheckpoint(tapline)
  await browser.click('[data-action=start]')
  // Retry, since the card ignores a tap right after Start, which may be a double tap.
  await expect(async () => {
    await browser.click('#pay')
    expect(tapline.events(named('uncaught'))).not.toEqual([])
  }).toPass()
  await browser.click('[data-action=toggle]')
  await browser.click('textarea')
  await browser.type('Twice')
  await keepPicture('card')
  await browser.click('[data-result=reproduced]')
  expect(await tapline.json('await', attempt)).toMatchObject({
    result: 'reproduced',
    note: 'Twice',
    evidence: { complete: true },
  })

  await browser.resize(1200, 900)
  await browser.goto(viewerUrl)
  await browser.click('.row[data-kind=error]')
  await shows("document.querySelector('.hit')?.textContent").toContain("throw new Error('declined')")
  const second = await openCheckpoint(tapline)
  await shows("!!document.querySelector('.checkpoint button')").toBe(true)
  await keepPicture('viewer')
  await browser.click('.checkpoint button')
  expect(await tapline.json('await', second)).toMatchObject({ result: 'reproduced', via: 'viewer' })
}
