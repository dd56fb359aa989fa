import { mkdirSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, test } from 'vitest'
import { startNameServers } from '../../e2e/cloudflare/name-server.ts'
import { createRig, eventually, isRunning, SECRET } from '../../e2e/cloudflare/tunnel-rig.ts'

describe.concurrent('a first start', () => {
  test('gives the address only once it serves', async (t) => {
    const { cloud, open } = await createRig(t, { serveAfterMs: 600 })
    const tunnel = open()
    t.expect(tunnel.status()).toEqual({ state: 'starting' })
    const { origin } = await tunnel.reaches('ready')
    t.expect(await cloud.request(`${origin}/`)).toMatchObject({ status: 200, body: 'app' })
    t.expect(origin).toMatch(/^https:\/\/quiet-river-\w+\.trycloudflare\.com$/)

    await tunnel.stop()
    t.expect(tunnel.changes).toEqual([{ state: 'ready', origin }])
    t.expect(cloud.pids().map(isRunning)).toEqual([false])
  })

  test.for([
    ['udp-blocked', 1],
    ['reworded-logs', 1],
    ['no-retries-flag', 2],
  ])('gets through %s', async ([scenario, runs], t) => {
    const { cloud, open } = await createRig(t, { scenario })
    const tunnel = open()
    await tunnel.reaches('ready')
    t.expect(tunnel.states()).toEqual(['ready'])
    t.expect(cloud.pids()).toHaveLength(runs)
  })

  test.for([
    ['silent-exit', 'cloudflared_exited', /code 0\. It printed nothing/],
    ['too-old', 'cloudflared_too_old', /2026\.8\.2 does not know --management-diagnostics/],
    ['api-refused', 'tunnel_api_unreachable', /connection refused/],
    ['api-dns-failure', 'tunnel_api_unreachable', /no such host/],
    ['api-untrusted-cert', 'tunnel_api_intercepted', /untrusted certificate/],
    ['api-429text', 'tunnel_rate_limited', /limiting/],
    ['api-429html', 'tunnel_rate_limited', /limiting/],
    ['api-429json', 'tunnel_refused', /declined/],
    ['api-500', 'tunnel_refused', /declined/],
    ['edge-srv-lookup-fails', 'tunnel_dns_failed', /DNS server/],
    ['api-hang', 'tunnel_api_unreachable', /no address in time/, { hostnameMs: 1500 }],
    ['all-blocked', 'tunnel_blocked', /blocks port 7844/, { connectMs: 500 }],
  ])('fails on %s, with no address and no retry', async ([scenario, code, reason, timings], t) => {
    const { cloud, open } = await createRig(t, { scenario })
    const tunnel = open({ timings })
    await tunnel.reaches('failed')
    t.expect(tunnel.changes).toEqual([
      {
        state: 'failed',
        code,
        reason: t.expect.stringMatching(reason),
        hint: t.expect.stringContaining('--lan'),
      },
    ])
    t.expect(cloud.pids().length).toBeLessThan(2)
    t.expect(cloud.pids().filter(isRunning)).toEqual([])
  })

  test("is not swayed by the user's config or variables", async (t) => {
    const { folder, device, open, savedLog } = await createRig(t)
    mkdirSync(join(folder, '.cloudflared'))
    writeFileSync(join(folder, '.cloudflared/config.yml'), 'ingress:\n  - service: http_status:404\n')
    const env = {
      HOME: folder,
      TUNNEL_NAME: 'mine',
      TUNNEL_LOGLEVEL: 'warn',
      TUNNEL_HELLO_WORLD: 'false',
      TUNNEL_HTTP_HOST_HEADER: 'other.test',
      NO_AUTOUPDATE: 'yes',
      MY_TUNNEL_SECRET: 'hunter2',
      NODE_OPTIONS: '--no-warnings',
    }
    const { origin } = await open({ env }).reaches('ready')
    t.expect(`https://${device.requests[0].headers.host}`).toBe(origin)
    t.expect(savedLog()).not.toMatch(/hunter2|Environmental/)
  })

  test('shows an address that answers without the nonce as unverified, and never restarts it', async (t) => {
    const { cloud, device, open } = await createRig(t)
    const { body } = device
    device.body = 'a captive portal'
    const tunnel = open({ timings: { verifyMs: 100, outageMs: 0 } })
    const { origin, reason } = await tunnel.reaches('unverified')
    t.expect(reason).toMatch(/status 200, but not from this relay/)
    const checks = device.requests.length
    await eventually(() => t.expect(device.requests.length).toBeGreaterThan(checks + 5))

    device.body = body
    t.expect(await tunnel.reaches('ready')).toEqual({ state: 'ready', origin })
    t.expect(cloud.pids()).toHaveLength(1)
  })
})

describe.concurrent('a name that is published late', () => {
  async function rigWithDns(t) {
    const names = await startNameServers()
    t.onTestFinished(names.close)
    return { names, ...(await createRig(t)) }
  }

  test("is asked only of the zone's own server, and is not used or shown before", async (t) => {
    const { names, device, open } = await rigWithDns(t)
    const tunnel = open({ dns: names.settings, timings: { dnsBlindMs: 0 } })
    await eventually(() => t.expect(names.askedOfZone.length).toBeGreaterThan(3))
    t.expect([tunnel.changes, device.requests]).toEqual([[], []])

    names.state.published = true
    const { origin } = await tunnel.reaches('ready')
    t.expect(new Set(names.askedOfZone)).toEqual(new Set([new URL(origin).host]))
    t.expect(new Set(names.askedOfResolver)).toEqual(new Set(['trycloudflare.com', 'ns.cloudflare.test']))
  })

  test('is shown as unverified at the limit, and still not looked up', async (t) => {
    const { names, device, open } = await rigWithDns(t)
    const tunnel = open({ dns: names.settings, timings: { dnsLimitMs: 50 } })
    t.expect((await tunnel.reaches('unverified')).reason).toMatch(/not published/)
    const asked = names.askedOfZone.length
    await eventually(() => t.expect(names.askedOfZone.length).toBeGreaterThan(asked + 2))
    t.expect(device.requests).toEqual([])

    names.state.published = true
    await tunnel.reaches('ready')
  })

  test("is tried after a fixed wait when the zone's server cannot be asked", async (t) => {
    const { names, device, open } = await rigWithDns(t)
    names.state.refusing = true
    const patient = open({ dns: names.settings })
    await eventually(() => t.expect(names.askedOfZone.length).toBeGreaterThan(3))
    t.expect(device.requests).toEqual([])
    await patient.stop()

    await open({ dns: names.settings, timings: { dnsBlindMs: 100 } }).reaches('ready')
  })
})

describe.concurrent('a running tunnel', () => {
  test('keeps its address and its process while the edge drops and returns', async (t) => {
    const { cloud, open } = await createRig(t)
    const tunnel = open()
    const { origin } = await tunnel.reaches('ready')
    cloud.dropEdge()
    t.expect(await tunnel.reaches('reconnecting')).toMatchObject({ origin })
    cloud.restoreEdge()
    t.expect(await tunnel.reaches('ready')).toEqual({ state: 'ready', origin })
    t.expect(cloud.pids()).toHaveLength(1)
  })

  test('is not restarted for being busy', async (t) => {
    const { device, open } = await createRig(t)
    const tunnel = open({ timings: { outageMs: 0 } })
    await tunnel.reaches('ready')
    Object.assign(device, { status: 429, body: '', requests: [] })
    await eventually(() => t.expect(device.requests.length).toBeGreaterThan(5))
    t.expect(tunnel.states()).toEqual(['ready'])
  })

  test.for([
    ['the edge forgets it', (cloud) => cloud.forgetTunnel(), /connection to Cloudflare was lost/],
    ['it is dead and still says ready', (cloud) => cloud.silenceTunnel(), /status 530/],
    ['the process dies', (cloud) => process.kill(cloud.pids()[0], 'SIGKILL'), /Ended by SIGKILL/],
  ])('gets a new address when %s', async ([, breakIt, reason], t) => {
    const { cloud, open } = await createRig(t)
    const tunnel = open({ timings: { outageMs: 200 } })
    const before = await tunnel.reaches('ready')
    breakIt(cloud)
    t.expect(await tunnel.reaches('starting')).toEqual({
      state: 'starting',
      reason: t.expect.stringMatching(reason),
    })
    const after = await tunnel.reaches('ready')
    t.expect(after.origin).not.toBe(before.origin)
    t.expect((await cloud.request(`${after.origin}/`)).body).toBe('app')
    t.expect(cloud.pids().map(isRunning)).toEqual([false, true])
  })

  test('backs off between restarts, and gives up when they run out', async (t) => {
    const { cloud, open } = await createRig(t)
    const tunnel = open({ timings: { restartDelaysMs: [10, 1001] } })
    await tunnel.reaches('ready')
    cloud.play('api-refused')
    process.kill(cloud.pids()[0], 'SIGKILL')
    const { code, reason } = await tunnel.reaches('failed')
    t.expect(code).toBe('tunnel_api_unreachable')
    t.expect(reason).toMatch(/^Gave up after 2 restarts/)
    t.expect(tunnel.changes.flatMap((status) => status.reason?.match(/pause of \d+ s/) ?? [])).toEqual([
      'pause of 1 s',
      'pause of 2 s',
    ])
    t.expect(cloud.pids()).toHaveLength(3)
  })

  test('earns its restarts back by lasting', async (t) => {
    const { cloud, open } = await createRig(t)
    const tunnel = open({ timings: { restartDelaysMs: [10], stableMs: 0 } })
    for (const run of [0, 1]) {
      await tunnel.reaches('ready')
      process.kill(cloud.pids()[run], 'SIGKILL')
    }
    await tunnel.reaches('ready')
    t.expect(cloud.pids()).toHaveLength(3)
  })

  test('pauses for minutes after a 429, and can be stopped meanwhile', async (t) => {
    const { cloud, open } = await createRig(t)
    const tunnel = open()
    await tunnel.reaches('ready')
    cloud.play('api-429text')
    process.kill(cloud.pids()[0], 'SIGKILL')
    await eventually(() => t.expect(tunnel.status().reason).toMatch(/pause of 300 s.*limiting/))
    await tunnel.stop()
    t.expect(cloud.pids()).toHaveLength(2)
  })

  test('saves a private log that holds no secret', async (t) => {
    const { cloud, folder, open, closeDevice, savedLog } = await createRig(t)
    const tunnel = open()
    const { origin } = await tunnel.reaches('ready')
    closeDevice()
    await tunnel.reaches('reconnecting')
    t.expect((await cloud.request(`${origin}/login?token=of-the-app`)).status).toBe(502)
    await tunnel.stop()
    t.expect(savedLog()).toContain(`dest=${origin}/[redacted]`)
    t.expect(savedLog() + JSON.stringify(tunnel.changes)).not.toMatch(new RegExp(`${SECRET}|of-the-app`))
    t.expect(statSync(join(folder, 'cloudflared.log')).mode & 0o777).toBe(0o600)
  })
})
