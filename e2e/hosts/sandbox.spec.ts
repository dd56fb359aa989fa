import { execFile } from 'node:child_process'
import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { CLI, expect, test } from '../rig/index.ts'

/**
 * Runs the CLI with its own pids, a read-only home and a network of its own, which is down unless asked for. With
 * `ownTemporary` as its `TMPDIR`, the usual temporary folder is read-only too.
 */
function sandboxFor(tapline, ownTemporary?) {
  const [home, temporary] = ['user', 'tmp'].map(
    (name) => mkdirSync(join(tapline.home, name), { recursive: true }) && join(tapline.home, name),
  )
  Object.assign(tapline.env, {
    HOME: home,
    TMPDIR: temporary,
    TAPLINE_HOME: undefined,
    XDG_STATE_HOME: undefined,
  })
  if (ownTemporary) mkdirSync(ownTemporary)
  const readOnly = (ownTemporary ? [home, temporary] : [home]).map(
    (folder) => `mount --bind "${folder}" "${folder}" && mount -o remount,ro,bind "${folder}"`,
  )
  const script = `${readOnly.join(' && ')} && TMPDIR="${ownTemporary ?? temporary}" exec "$@"`
  return (args, namespaces = '-rnmpf') =>
    new Promise((resolve) => {
      const options = { cwd: tapline.root, env: { ...process.env, ...tapline.env } }
      const command = [
        namespaces,
        'sh',
        '-c',
        script,
        'sh',
        process.execPath,
        CLI,
        args[0],
        '--json',
        ...args.slice(1),
      ]
      execFile('unshare', command, options, (error, stdout, stderr) =>
        resolve({ code: error?.code ?? 0, stderr, ...JSON.parse(stdout || '{}') }),
      )
    })
}

test('start never claims success, and the agent’s own work needs no network or home', async ({ tapline }) => {
  const inside = sandboxFor(tapline)
  await tapline.json('note', 'H1', 'Written outside')
  const observed = await inside([
    'observe',
    '--phase',
    'pre-fix',
    '--',
    'sh',
    '-c',
    'echo "[tapline] ran"; exit 1',
  ])
  expect(observed).toMatchObject({ result: 'reproduced', timeline: [{ name: 'ran' }] })
  expect(await inside(['note', 'H1', '--state', 'confirmed'])).toMatchObject({ code: 0, state: 'confirmed' })
  expect(await inside(['verdict'])).toMatchObject({ code: 6, verdict: 'REPRODUCED' })
  expect([(await inside(['casefile'])).code, (await inside(['clean'])).code]).toEqual([0, 0])
  expect(await inside(['start', '--no-tunnel'], '-rmpf')).toMatchObject({
    code: 1,
    error: { code: 'cannot_detach' },
  })

  const started = await tapline.json('start', '--no-tunnel', '--no-open')
  expect(started.attempts).toMatchObject([{ result: 'reproduced' }])
  expect(started.logFile.startsWith(tapline.env.HOME)).toBe(true)
})

test('with a relay outside, checkpoint and await work from inside', async ({ tapline }) => {
  const inside = sandboxFor(tapline)
  const { pid } = await tapline.json('start', '--no-tunnel', '--no-open')
  expect(await inside(['checkpoint', '--phase', 'capture', '--title', 'From inside'])).toMatchObject({
    attempt: 'a1',
  })
  expect(await inside(['await', '--timeout', '0'])).toMatchObject({ code: 3, progress: { relay: true } })
  const waiting = inside(['await', 'a1'])
  await tapline.run('answer', 'a1', 'captured')
  expect(await waiting).toMatchObject({ code: 0, result: 'captured' })
  expect(await inside(['start', '4000', '--no-open'])).toMatchObject({
    code: 0,
    pid,
    target: 'http://localhost:4000',
  })
})

test('in Claude Code’s sandbox, with a temporary folder of its own, commands reach the relay', async ({
  tapline,
}) => {
  const own = join(tapline.home, 'claude')
  const inside = sandboxFor(tapline, own)
  tapline.env.CLAUDE_CODE_TMPDIR = own
  await inside(['note', 'H1', 'Written inside'])
  const { pid } = await tapline.json('start', '--no-tunnel', '--no-open')
  expect((await tapline.json('casefile')).markdown).toContain('Written inside')

  expect(await inside(['status'])).toMatchObject({ running: true, pid })
  expect(await inside(['checkpoint', '--phase', 'capture', '--title', 'Inside'])).toMatchObject({
    attempt: 'a1',
  })
  await tapline.run('answer', 'a1', 'captured')
  expect(await inside(['await', 'a1'])).toMatchObject({ code: 0, result: 'captured' })
  expect(await inside(['stop'])).toMatchObject({ code: 0, stopped: true })

  // A command must not bypass a running relay, even if that relay does not know the sandbox's folder.
  tapline.env.CLAUDE_CODE_TMPDIR = join(tapline.home, 'another')
  const { session } = await tapline.json('start', '--no-tunnel', '--no-open')
  expect((await inside(['note', 'H2', 'Unheard', '--session', session])).error.code).toBe('relay_unreachable')
})
