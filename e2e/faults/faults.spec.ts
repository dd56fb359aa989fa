import { execFile, spawn } from 'node:child_process'
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { promisify } from 'node:util'
import { isRunning } from '../cloudflare/processes.ts'
import { send } from '../loop/send.ts'
import { work } from '../loop/shop.ts'
import { CLI, expect, html, test, waitForState } from '../rig/index.ts'

const START = ['start', '--no-tunnel', '--no-open']
const post = ({ localUrl }, event) => send(`${localUrl}/log`, { method: 'POST', body: JSON.stringify(event) })
const runFileOf = ({ qrFile }) => join(dirname(qrFile), 'run.json')
const probeNames = (tapline) => tapline.events((line) => line.kind === 'probe').map((line) => line.name)

test('on a full disk nothing is acknowledged, and the phone keeps its events until there is room @posix', async ({
  tapline,
  site,
  phone,
}) => {
  const app = await site({ '/': html() })
  const limited = [
    '-c',
    'ulimit -f 128 && exec "$@"',
    'sh',
    process.execPath,
    CLI,
    ...START,
    String(app.port),
  ]
  await promisify(execFile)('sh', limited, {
    cwd: tapline.root,
    env: { ...process.env, TAPLINE_HOME: tapline.home },
  })
  const status = await tapline.json(...START)
  const { page } = await phone()
  await page.goto(status.pairUrl)
  await waitForState(page)

  const refused = await post(status, { probe: 'refused', text: 'x'.repeat(200_000) })
  expect([refused.status, JSON.parse(refused.text).hint]).toEqual([
    500,
    expect.stringContaining('Free some disk space'),
  ])
  expect((await post(status, { probe: 'fits' })).status).toBe(200)
  await page.evaluate(() => tapline.log('waits', Array(12).fill('x'.repeat(15_000))))
  await waitForState(page, 'offline')
  await tapline.run('restart', '--no-open')
  await waitForState(page)
  expect(probeNames(tapline)).toEqual(['fits', 'waits'])
})

test('a state folder that cannot be written is named', async ({ tapline }) => {
  tapline.write('a file', '')
  tapline.env.TAPLINE_HOME = join(tapline.root, 'a file')
  expect((await tapline.json(...START)).error).toMatchObject({
    code: 'home_unwritable',
    message: expect.stringContaining('a file'),
  })
})

test('a live relay puts back a deleted recording and a damaged run file, under a path with spaces and Chinese', async ({
  tapline,
}) => {
  tapline.env.TAPLINE_HOME = join(tapline.home, '状态 100% #1')
  const status = await tapline.json(...START)
  await post(status, { probe: 'before' })
  rmSync(status.logDir, { recursive: true })
  writeFileSync(runFileOf(status), '{"secrets":')
  await post(status, { probe: 'after' })
  await expect.poll(async () => (await tapline.json('status')).pid).toBe(status.pid)
  expect(probeNames(tapline)).toEqual(['before', 'after'])
  rmSync(tapline.env.TAPLINE_HOME, { recursive: true })
  await expect.poll(() => isRunning(status.pid)).toBe(false)
})

test('after a crash, a run file or lock whose pid and port are now another’s harms nobody @long', async ({
  tapline,
  site,
}) => {
  const crashed = await tapline.json(...START)
  await tapline.run('checkpoint', '--phase', 'capture', '--title', 'Open')
  process.kill(crashed.pid, 'SIGKILL')
  const bystander = spawn(process.execPath, ['-e', 'setTimeout(() => {}, 90000)'])
  const stranger = await site({ '/api/relay-status': { output: { running: true } } })
  for (const file of [runFileOf(crashed), join(crashed.logDir, 'lock')]) {
    writeFileSync(
      file,
      readFileSync(file, 'utf8')
        .replace(/"pid":\d+/, `"pid":${bystander.pid}`)
        .replace(/"port":\d+/, `"port":${stranger.port}`),
    )
  }
  expect(await tapline.json('status')).toMatchObject({ running: false, checkpoint: { attempt: 'a1' } })
  const next = await tapline.json('start', '--no-open')
  expect(next).toMatchObject({
    session: crashed.session,
    pairUrl: crashed.pairUrl,
    checkpoint: { attempt: 'a1' },
  })

  process.kill(next.pid, 'SIGKILL')
  writeFileSync(runFileOf(next), '\0\0\0')
  expect(await tapline.json(...START)).toMatchObject({
    session: crashed.session,
    checkpoint: { attempt: 'a1' },
  })
  await tapline.run('stop')
  expect([isRunning(bystander.pid), existsSync(runFileOf(next))]).toEqual([true, false])
  bystander.kill()
})

test('five starts at once make one session and one relay', async ({ tapline }) => {
  const started = await Promise.all(Array.from({ length: 5 }, () => tapline.json(...START)))
  expect(new Set(started.map(({ session, pid, pairUrl }) => `${session} ${pid} ${pairUrl}`)).size).toBe(1)
  expect(readdirSync(join(tapline.home, 'recordings'))).toEqual([started[0].session])
})

test('a laptop that wakes after an hour, and a clock that steps back, cost no evidence @posix', async ({
  tapline,
  paired,
}) => {
  const shift = join(tapline.root, 'shift.log')
  tapline.write('shift.log', '0')
  tapline.write(
    'clock.mjs',
    `import { readFileSync } from 'node:fs'\nconst { now } = Date\nDate.now = () => now() + Number(readFileSync(${JSON.stringify(shift)}))`,
  )
  tapline.env.NODE_OPTIONS = `--import ${pathToFileURL(join(tapline.root, 'clock.mjs'))}`
  const { page, status, network } = await paired({ '/': html() })
  const hour = 3_600_000

  for (const relayShift of [hour, -hour]) {
    const { attempt } = await tapline.json('checkpoint', '--phase', 'capture', '--title', 'Across it')
    process.kill(status.pid, 'SIGSTOP')
    network.cut()
    writeFileSync(shift, String(relayShift))
    process.kill(status.pid, 'SIGCONT')
    network.restore()
    await work(page, () => page.evaluate(() => tapline.log('after')), 'captured')
    const { evidence, timeline } = await tapline.json('await', attempt)
    expect([evidence.complete, timeline.filter((line) => line.name === 'after').length]).toEqual([true, 1])
  }
  expect((await tapline.json('status')).pid).toBe(status.pid)
})
