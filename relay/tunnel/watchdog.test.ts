import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { fileURLToPath } from 'node:url'
import { build } from 'esbuild'
import { describe, test } from 'vitest'
import { createRig, eventually, isRunning } from '../../e2e/cloudflare/tunnel-rig.ts'

/** Runs the supervisor as it ships: bundled, in a process of its own, with nothing injected. */
async function startRelay(t, { cloud, folder, options }) {
  const outfile = join(folder, 'relay.mjs')
  const contents = `import { openTunnel } from './tunnel.ts'
    openTunnel({ ...${JSON.stringify(options)}, onChange: ({ state }) => console.log(state) })`
  const resolveDir = fileURLToPath(new URL('.', import.meta.url))
  await build({
    stdin: { contents, resolveDir },
    outfile,
    bundle: true,
    minify: true,
    platform: 'node',
    format: 'esm',
  })
  const relay = spawn(process.execPath, [outfile], { env: cloud.env, stdio: ['ignore', 'pipe', 'inherit'] })
  t.onTestFinished(() => relay.kill('SIGKILL'))
  t.expect(String(await once(relay.stdout, 'data'))).toBe('ready\n')
  return relay
}

async function parentOf(pid) {
  if (process.platform === 'linux')
    return Number(/PPid:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1])
  return Number(await text(spawn('ps', ['-o', 'ppid=', '-p', String(pid)]).stdout))
}

describe.concurrent('no cloudflared is left @posix', () => {
  test.for(['ok', 'slow-to-stop'])('after kill -9 of the relay (%s)', async (scenario, t) => {
    const rig = await createRig(t, { scenario })
    const relay = await startRelay(t, rig)
    const [pid] = rig.cloud.pids()
    const processes = [pid, await parentOf(pid)]
    t.expect(processes.map(isRunning)).toEqual([true, true])
    relay.kill('SIGKILL')
    await eventually(() => t.expect(processes.filter(isRunning)).toEqual([]))
  })

  test('at the next start, after the relay and its watchdog were both killed', async (t) => {
    const rig = await createRig(t)
    const relay = await startRelay(t, rig)
    const [orphan] = rig.cloud.pids()
    const watchdog = await parentOf(orphan)
    // Frozen first, so that neither cleans up after the other.
    for (const signal of ['SIGSTOP', 'SIGKILL'])
      for (const pid of [relay.pid, watchdog]) process.kill(pid, signal)
    await once(relay, 'exit')
    t.expect(isRunning(orphan)).toBe(true)

    await rig.open().reaches('ready')
    t.expect(rig.cloud.pids().map(isRunning)).toEqual([false, true])
  })

  test('after the watchdog alone was killed', async (t) => {
    const { cloud, open } = await createRig(t)
    const tunnel = open()
    await tunnel.reaches('ready')
    process.kill(await parentOf(cloud.pids()[0]), 'SIGKILL')
    await tunnel.reaches('ready')
    t.expect(cloud.pids().map(isRunning)).toEqual([false, true])
  })

  test('after stop, when it is behind a launcher and ignores SIGTERM', async (t) => {
    const { cloud, folder, open } = await createRig(t, { scenario: 'slow-to-stop' })
    const cloudflared = join(folder, 'launcher')
    writeFileSync(cloudflared, '#!/bin/sh\ncloudflared "$@"\nexit $?\n', { mode: 0o755 })
    const tunnel = open({ exposure: { mode: 'quick', cloudflared }, timings: { killMs: 50 } })
    await tunnel.reaches('ready')
    await tunnel.stop()
    await eventually(() => t.expect(cloud.pids().map(isRunning)).toEqual([false]))
    t.expect(existsSync(join(folder, 'cloudflared.pid'))).toBe(false)
  })

  test('after stop, while it is still starting', async (t) => {
    const { cloud, open } = await createRig(t, { scenario: 'api-hang' })
    const stoppedAtOnce = open()
    await stoppedAtOnce.stop()
    const tunnel = open()
    await eventually(() => t.expect(cloud.pids()).not.toEqual([]))
    await tunnel.stop()
    t.expect(cloud.pids().map(isRunning)).toEqual([false])
    t.expect([stoppedAtOnce.changes, tunnel.changes, tunnel.status()]).toEqual([[], [], { state: 'off' }])
  })
})

test('a stale pid that now belongs to another process is not signalled', async (t) => {
  const { folder, open } = await createRig(t)
  const other = spawn('sleep', ['60'], { detached: true })
  t.onTestFinished(() => other.kill())
  writeFileSync(join(folder, 'cloudflared.pid'), String(other.pid))
  await open().reaches('ready')
  t.expect(isRunning(other.pid)).toBe(true)
})
