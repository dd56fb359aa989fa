import { readFileSync } from 'node:fs'
import jsQR from 'jsqr'
import { PNG } from 'pngjs'
import { isRunning } from '../cloudflare/processes.ts'
import { expect, waitForState } from '../rig/index.ts'
import { CHECKPOINT, pay, test, work } from './shop.ts'

function scan(png) {
  const { data, width, height } = PNG.sync.read(png)
  return jsQR(new Uint8ClampedArray(data), width, height, { inversionAttempts: 'dontInvert' })?.data
}

/** Draws a terminal's cells, in its own colours unless the text sets them. */
function drawTerminal(text, theme) {
  const rows = text.split('\n').filter((row) => /[█▀▄]/.test(row))
  const image = new PNG({ width: 400, height: 400 })
  image.data.fill(theme.paper)
  rows.forEach((row, y) => {
    const { ink, paper } = row.startsWith('\x1b[38;5;231;48;5;16m') ? { ink: 255, paper: 0 } : theme
    for (const [x, cell] of [...row.replace(/.\[[\d;]*m/g, '')].entries()) {
      for (let line = 0; line < 12; line++) {
        const isInk = cell === '█' || cell === (line < 6 ? '▀' : '▄')
        const start = ((20 + y * 12 + line) * 400 + 20 + x * 6) * 4
        image.data.fill(isInk ? ink : paper, start, start + 24)
      }
    }
  })
  return PNG.sync.write(image)
}

test('scan, reproduce, and await returns the evidence; then the fix shows in the diff @posix', async ({
  tapline,
  cloudflare,
  shop,
  phone,
}) => {
  const started = await tapline.run('start', shop.port, '--no-open')
  expect(started.code).toBe(0)
  expect(started.stdout).not.toMatch(/[█▀▄]/)
  expect(started.stdout).toMatch(
    /^LOG_SERVER_URL=.+\nSESSION_ID=.+\nLOG_DIR=.+\nLOG_FILE=.+\nHEALTH_URL=.+$/m,
  )
  const status = await tapline.json('status')
  const scanned = scan(readFileSync(status.qrFile))
  expect(scanned).toMatch(/^https:\/\/[\w-]+\.trycloudflare\.com\//)
  expect(status.tellUser).toContain(scanned)
  const { stdout: drawn } = await tapline.run('qr')
  expect(scan(drawTerminal(drawn, { ink: 255, paper: 0 }))).toBe(scanned)
  expect(scan(drawTerminal(drawn, { ink: 0, paper: 255 }))).toBe(scanned)

  const { page } = await phone({ loopback: false })
  await page.goto(scanned)
  await waitForState(page)
  expect((await tapline.run('checkpoint', ...CHECKPOINT)).stdout).toBe(
    'a1 is waiting on Pixel 7. Next: tapline await a1\n',
  )
  const waiting = tapline.spawn('await', 'a1', '--json')
  await work(page, () => pay(page, 'Failed'), 'reproduced')
  await expect(page.getByText('Received')).toBeVisible()

  const { code, stdout } = await waiting.done
  const report = JSON.parse(stdout)
  const ofKind = (kind) => report.timeline.filter((line) => line.kind === kind)
  expect(code).toBe(0)
  expect(report).toMatchObject({ state: 'answered', result: 'reproduced', via: 'device', automated: true })
  expect(report.evidence).toMatchObject({ complete: true, reasons: [], lost: 0, missing: [] })
  expect(ofKind('probe').map(({ data, loc }) => [data.via, loc.file, loc.line])).toEqual([
    ['touchend', 'src/checkout.ts', 12],
    ['click', 'src/checkout.ts', 12],
  ])
  expect(
    ofKind('network')
      .map(({ data }) => data.status)
      .sort(),
  ).toEqual([201, 409])
  expect(ofKind('error')).toMatchObject([
    { data: { message: 'duplicate order' }, loc: { file: 'src/checkout.ts', line: 15 } },
  ])

  const { stdout: text } = await tapline.run('await', 'a1')
  expect(Buffer.byteLength(text)).toBeLessThan(1100)
  expect(text).toMatch(
    /touchend button#pay "Pay now"\n#\d+ \+[\d.]+ probe +checkout.submit \{via:"touchend"\} +src\/checkout.ts:12\n/,
  )
  expect((await tapline.run('show', ofKind('error')[0].seq)).stdout).toMatch(
    /^> 15 \| .*throw new Error\('duplicate order'\)$/m,
  )

  await shop.fix()
  await expect(page.locator('#result')).toBeEmpty()
  await waitForState(page)
  const reloaded = page.waitForEvent('load')
  const again = tapline.spawn('checkpoint', '--again', 'A1', '--phase', 'Post-Fix', '--wait')
  await reloaded
  await work(page, () => pay(page, 'Paid'), 'passed')
  expect((await again.done).stdout).toMatch(/^a2 passed .* 1 of 1 expected probes/)
  const { stdout: difference } = await tapline.run('diff', 'a1', 'a2')
  expect(difference).toMatch(/Error: duplicate order: 1× → 0× \(gone\)/)
  expect(difference).toContain('checkout.submit: 2× → 1×; {via:"touchend"}, {via:"click"} → {via:"click"}')
  expect(difference).toMatch(
    /They diverge after 1 matching step:\n {2}a1: #\d+ probe checkout.submit \{via:"touchend"\}/,
  )

  await tapline.run('stop')
  for (const pid of [status.pid, ...cloudflare.pids()]) await expect.poll(() => isRunning(pid)).toBe(false)
  expect((await tapline.json('await', 'a1')).timeline).toEqual(report.timeline)
})

test('only an answer ends a checkpoint, and across a killed relay each event arrives once', async ({
  tapline,
  cloudflare,
  shop,
  phone,
}) => {
  const local = await tapline.json('start', shop.port, '--no-tunnel', '--no-open')
  const origin = cloudflare.front(Number(new URL(local.pairUrl).port))
  const started = await tapline.json('start', '--origin', origin, '--no-open')
  const { page } = await phone({ loopback: false })
  // Vite would reload the page when the relay returns.
  await page.routeWebSocket(
    (url) => !url.pathname.includes('__tapline'),
    () => {},
  )
  await page.goto(started.pairUrl)
  await tapline.run('checkpoint', ...CHECKPOINT)
  const isPending = async () => expect((await tapline.run('await', 'a1', '--timeout', '0')).code).toBe(3)

  await page.locator('[data-action=close]').tap()
  await fetch(`${started.localUrl}/log`, {
    method: 'POST',
    body: '{"kind":"attempt","name":"answered","result":"reproduced"}',
  })
  await page.reload()
  await waitForState(page)
  const pending = await tapline.run('await', 'a1', '--timeout', '0.2', '--json')
  expect(pending.code).toBe(3)
  expect(JSON.parse(pending.stdout).progress).toMatchObject({
    seen: true,
    started: false,
    devices: [{ state: 'connected' }],
  })

  const waiting = tapline.spawn('await', 'a1', '--json')
  await page.evaluate(() => tapline.log('step', 0))
  process.kill(started.pid, 'SIGKILL')
  await waitForState(page, 'offline')
  await page.evaluate(() => [1, 2, 3].map((step) => tapline.log('step', step)))
  await page.locator('[data-action=toggle]').tap()
  await page.locator('[data-result=reproduced]').tap()
  await expect(page.getByText('No connection')).toBeVisible()
  await isPending()

  const again = await tapline.json('start', '--no-open')
  expect(again).toMatchObject({
    session: started.session,
    pairUrl: started.pairUrl,
    localUrl: started.localUrl,
  })
  const report = JSON.parse((await waiting.done).stdout)
  expect(report).toMatchObject({
    result: 'reproduced',
    evidence: { complete: true, missing: ['checkout.submit'] },
  })
  expect(report.timeline.filter((line) => line.name === 'step').map((line) => line.data)).toEqual([
    0, 1, 2, 3,
  ])
  await expect(page.getByText('Received')).toBeVisible()
  expect(tapline.events((line) => line.kind === 'attempt' && /answered|closed/.test(line.name))).toHaveLength(
    2,
  )
})
