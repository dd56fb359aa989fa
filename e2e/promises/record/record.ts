// Makes the fixtures of a new format: npx playwright test --config e2e/promises/record record.ts
import { execFileSync } from 'node:child_process'
import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { homedir, tmpdir } from 'node:os'
import { basename, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { FORMAT } from '../../../relay/store/recordings.ts'
import { test } from '../../loop/shop.ts'
import { expect } from '../../rig/index.ts'
import { built, builtUrl, postConversation, workCase } from '../case.ts'

const OUT = fileURLToPath(new URL(`../fixtures/format-${FORMAT}`, import.meta.url))
const AGENT = `import { recordLlmCall, recordState, recordToolCall, trace } from '${builtUrl('entries/agent.js')}'
await trace('refund', () => {
  recordState({ step: 1 })
  const usage = { input: 30, output: 12 }
  recordLlmCall({ model: 'small', prompt: 'Refund order A-1001', response: 'Let me look.', usage, durationMs: 40 })
  for (;;) recordToolCall({ name: 'find_order', args: { id: 'A-1001' }, result: { found: false } })
}, { stopOnLoop: true }).catch(() => {})`

/** Syncs as a device that lost its first two events, and then taps the card of a closed checkpoint. */
function syncLossy(reportUrl) {
  const stream = { stream: 'lossy', startedAt: Date.now() }
  const events = [{ n: 3, t: Date.now(), kind: 'card', name: 'started', data: { attempt: 'a1' } }]
  const message = { v: 1, id: 1, key: 'a-lossy-device', sentAt: Date.now(), last: 3, rev: 0, ...stream }
  const body = JSON.stringify({
    ...message,
    info: { platform: 'h5' },
    batches: [{ ...stream, to: 3, events }],
  })
  return fetch(`${reportUrl}/sync`, { method: 'POST', body })
}

test('record', async ({ tapline, shop, phone }) => {
  expect(existsSync(OUT), 'Fixtures are never made again').toBe(false)
  const { started, page } = await workCase(tapline.json, { tapline, shop, phone })
  await page.evaluate(() => {
    document.body.append(document.createElement('input'))
    console.warn('库存不足', { left: 0 })
    window.tapline.log('coupon', { code: 'TEN' }, { hypothesis: 'H1' })
  })
  await page.locator('body > input').fill('TEN')
  await page.keyboard.press('Tab')
  await tapline.waitForEvent(({ kind }) => kind === 'input')
  await syncLossy(started.reportUrl)
  await tapline.json('checkpoint', '--phase', 'capture', '--title', 'Try a coupon', '--step', 'Type TEN')
  await tapline.json('cancel', 'a4')
  for (const kind of ['approval', 'risk', 'nothing-found', 'remark'])
    await tapline.json('note', kind, `A note of the kind ${kind}`)
  await postConversation(started.localUrl, 'refund')
  await tapline.json('start', '--cloudflared', './absent', '--tunnel', '--no-open')
  await tapline.json('stop')
  tapline.write('agent.mjs', AGENT)
  const env = { ...process.env, TAPLINE_HOME: tapline.home }
  execFileSync(process.execPath, ['agent.mjs'], { cwd: tapline.root, env })
  await tapline.json('sessions', 'export', 'shop', '--out', join(OUT, 'shop.tapline.ndjson'))

  const filter = (path) => !['index', 'lock', 'artifacts'].includes(basename(path))
  cpSync(join(tapline.home, 'recordings'), join(OUT, 'recordings'), { recursive: true, filter })
  const places = {
    [tapline.root]: '/shop',
    [built('..')]: '/shop/node_modules/tapline',
    [process.execPath]: 'node',
  }
  const secrets = [started.pairUrl, started.reportUrl, started.viewerUrl].map(
    (url) => /[\w-]{22}/.exec(url)[0],
  )
  for (const name of readdirSync(OUT, { recursive: true }).filter((name) => /json$/.test(name))) {
    let text = readFileSync(join(OUT, name), 'utf8')
    for (const [path, shown] of Object.entries(places)) text = text.replaceAll(path, shown)
    for (const leak of [...secrets, `${tmpdir()}/`, `${homedir()}/`]) expect(text, name).not.toContain(leak)
    writeFileSync(join(OUT, name), text)
  }
})
