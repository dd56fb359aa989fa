import { once } from 'node:events'
import { mkdtempSync, readFileSync, rmSync } from 'node:fs'
import http from 'node:http'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { vi } from 'vitest'
import { openTunnel } from '../../relay/tunnel/tunnel.ts'
import { startCloudflare } from './index.ts'

export const SECRET = 'k3y-0f-the-session'
export const CHECK = { path: `/__tapline/${SECRET}/health`, nonce: 'n0nce-of-this-run' }

/**
 * Intervals are short. Timeouts stay long unless a test is about them,
 * so that a busy machine does not change the result.
 */
const QUICK = {
  startPollMs: 25,
  verifyPollMs: 25,
  pollMs: 25,
  checkMs: 100,
  dnsQuietMs: 0,
  dnsPollMs: 25,
  restartDelaysMs: [10, 20],
}

export const eventually = (assertion) => vi.waitFor(assertion, { timeout: 20_000, interval: 20 })

/** A device listener, a Cloudflare and a folder for one test of `relay/tunnel`, all removed after it. */
export async function createRig({ onTestFinished, expect }, cloudOptions = {}) {
  const cloud = await startCloudflare(cloudOptions)
  const folder = mkdtempSync(join(tmpdir(), 'tapline tunnel-'))
  const device = { status: 200, body: CHECK.nonce, requests: [] }
  const server = http.createServer((request, response) => {
    device.requests.push(request)
    if (device.status) response.writeHead(device.status).end(request.url === CHECK.path ? device.body : 'app')
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const { port } = server.address()
  const options = { exposure: { mode: 'quick' }, port, check: CHECK, folder, secrets: [SECRET] }
  const tunnels = []

  function closeDevice() {
    server.close().closeAllConnections()
  }

  onTestFinished(async () => {
    await Promise.all(tunnels.map((tunnel) => tunnel.stop()))
    await cloud.close()
    closeDevice()
    rmSync(folder, { recursive: true, force: true })
  })

  function open({ exposure = options.exposure, timings = {}, env = {}, ...overrides } = {}) {
    const changes = []
    const tunnel = openTunnel(
      { ...options, exposure, onChange: (status) => changes.push(status) },
      { env: { ...cloud.env, ...env }, ca: cloud.ca, timings: { ...QUICK, ...timings }, ...overrides },
    )
    tunnels.push(tunnel)
    let seen = 0
    /** Waits for the tunnel's next change to `state`. */
    const reaches = (state) =>
      eventually(() => {
        const index = changes.findIndex((status, at) => at >= seen && status.state === state)
        expect(index, `${state} in ${JSON.stringify(changes)}`).not.toBe(-1)
        seen = index + 1
        return changes[index]
      })
    return { ...tunnel, changes, reaches, states: () => changes.map(({ state }) => state) }
  }

  const savedLog = () => readFileSync(join(folder, 'cloudflared.log'), 'utf8')
  return { cloud, folder, device, options, open, closeDevice, savedLog }
}

export { isRunning } from './processes.ts'
