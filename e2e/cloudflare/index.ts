import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import type { IncomingMessage } from 'node:http'
import https from 'node:https'
import net, { type AddressInfo, type Server, type Socket } from 'node:net'
import { tmpdir } from 'node:os'
import { delimiter, dirname, join } from 'node:path'
import { createInterface } from 'node:readline'
import { text } from 'node:stream/consumers'
import { createSecureContext } from 'node:tls'
import { fileURLToPath } from 'node:url'
import { edgeCertificate } from './certificate.ts'
import { createDistance, type Distance } from './distance.ts'
import { createEdge, Route } from './edge.ts'

const BIN = fileURLToPath(new URL('bin', import.meta.url))

export type Scenario =
  | 'ok'
  | `api-${'refused' | 'hang' | 'dns-failure' | 'untrusted-cert' | '429text' | '429html' | '429json' | '500'}`
  | 'edge-srv-lookup-fails'
  | 'udp-blocked'
  | 'all-blocked'
  | 'silent-exit'
  | 'no-retries-flag'
  | 'too-old'
  | 'reworded-logs'
  | 'slow-to-stop'

export interface CloudflareOptions {
  scenario?: Scenario
  /** How long the edge answers 530 after cloudflared has printed its URL and says that it is ready. */
  serveAfterMs?: number
  /** How long a WebSocket, or a request to the origin, may be silent. */
  idleMs?: number
  distance?: Distance
}

/** A phone on a mobile network, and a tunnel that is slow to come up. */
export const REAL_WORLD: CloudflareOptions = {
  serveAfterMs: 1000,
  distance: { latencyMs: 150, uplinkBitsPerSecond: 1_000_000 },
}

interface Connection {
  route: Route
  servesAt: number
  fate?: 'forgotten' | 'silenced'
  control?: Socket
}

export type Cloudflare = Awaited<ReturnType<typeof startCloudflare>>

/** Cloudflare on loopback. The edge runs in this process, so do not block it with `spawnSync`. */
export async function startCloudflare(options: CloudflareOptions = {}) {
  const { scenario = 'ok', serveAfterMs = 0, idleMs = 100_000, distance } = options
  const { ca, cert, key } = await edgeCertificate()
  const folder = mkdtempSync(join(tmpdir(), 'tapline-cloudflare-'))
  const secureContext = createSecureContext({ ca })
  const connections = new Map<string, Connection>()
  const sockets = new Set<Socket>()
  let edgeUp = true

  function find(hostname: string) {
    const found = connections.get(hostname)
    return edgeUp && found && !found.fate && performance.now() >= found.servesAt ? found.route : undefined
  }

  function register(control: Socket) {
    const lines = createInterface({ input: control }).on('error', () => {})
    lines.once('line', (line) => {
      const { hostname, ...target } = JSON.parse(line)
      const route = new Route(target)
      connections.set(hostname, { route, control, servesAt: performance.now() + serveAfterMs })
      control.on('close', () => {
        connections.delete(hostname)
        route.cut()
      })
      if (edgeUp) control.write('up\n')
    })
  }

  async function listen(server: Server) {
    server.on('connection', (socket) => {
      sockets.add(socket)
      socket.on('error', () => {}).on('close', () => sockets.delete(socket))
    })
    await once(server.listen(0, '127.0.0.1'), 'listening')
    return (server.address() as AddressInfo).port
  }

  function disconnect(fate?: Connection['fate']) {
    for (const connection of connections.values()) {
      connection.fate ??= fate
      connection.route.cut()
      if (connection.fate !== 'silenced') connection.control?.write('down\n')
    }
  }

  function play(next: Scenario) {
    // Renamed into place, because a cloudflared may be starting right now.
    writeFileSync(join(folder, 'next.json'), JSON.stringify({ scenario: next, controlPort }))
    renameSync(join(folder, 'next.json'), join(folder, 'settings.json'))
  }

  const edge = createEdge({ key, cert, idleMs, find })
  const registry = net.createServer(register)
  const edgePort = await listen(edge)
  const front = distance && createDistance(edgePort, distance)
  const port = front ? await listen(front) : edgePort
  const controlPort = await listen(registry)
  writeFileSync(join(folder, 'ca.pem'), ca)
  writeFileSync(join(folder, 'pids'), '')
  play(scenario)

  return {
    /** Add these to the CLI's environment. */
    env: {
      PATH: [BIN, dirname(process.execPath), process.env.PATH].join(delimiter),
      TAPLINE_CONNECT_TO: `127.0.0.1:${port}`,
      NODE_EXTRA_CA_CERTS: join(folder, 'ca.pem'),
      CLOUDFLARE_STAND_IN: folder,
    },
    /** The port on 127.0.0.1 of the TLS edge, which serves every tunnel. */
    port,
    ca,
    /** Returns the process id of every `cloudflared tunnel` so far, oldest first, even if it has exited. */
    pids: () => readFileSync(join(folder, 'pids'), 'utf8').split('\n').filter(Boolean).map(Number),
    /** Sets the scenario for each cloudflared that starts from now on. */
    play,
    /** Cuts every connection. Host names are kept, and `/ready` is 503 until `restoreEdge`. */
    dropEdge() {
      edgeUp = false
      disconnect()
    },
    restoreEdge() {
      edgeUp = true
      for (const { fate, control } of connections.values()) if (!fate) control?.write('up\n')
    },
    /** Ends the current tunnels permanently. Their processes keep running, with `/ready` at 503. */
    forgetTunnel: () => disconnect('forgotten'),
    /** Like `forgetTunnel`, but cloudflared does not notice: `/ready` stays 200. */
    silenceTunnel: () => disconnect('silenced'),
    /** Makes each cloudflared log a failed request for `path`. Such a log line includes the whole URL. */
    failRequest(path: string) {
      for (const { control } of connections.values()) control?.write(`${path}\n`)
    },
    /** Gives a local port a permanent HTTPS origin with no cloudflared, like a developer's own tunnel. */
    front(localPort: number) {
      const connectorId = randomUUID()
      const hostname = `own-${connectorId.slice(0, 8)}.trycloudflare.com`
      connections.set(hostname, { route: new Route({ port: localPort, connectorId }), servesAt: 0 })
      return `https://${hostname}`
    },
    /** One request through the edge. The path is sent exactly as written. */
    async request(
      url: string,
      init: { method?: string; headers?: Record<string, string>; body?: string } = {},
    ) {
      const [, host, path] = /^https:\/\/([^/]+)(.*)$/.exec(url) ?? []
      const headers = { host, ...init.headers }
      const request = https.request({
        host: '127.0.0.1',
        port,
        secureContext,
        agent: false,
        method: init.method,
        path,
        headers,
      })
      const [response] = (await once(request.end(init.body), 'response')) as [IncomingMessage]
      return { status: response.statusCode, headers: response.headers, body: await text(response) }
    },
    /** This also ends any stand-in cloudflared that still runs, so check for orphans before calling it. */
    async close() {
      const closed = [edge, registry, front ?? []]
        .flat()
        .map((server) => new Promise((resolve) => server.close(resolve)))
      for (const { route } of connections.values()) route.cut()
      for (const socket of sockets) socket.destroy()
      await Promise.all(closed)
      rmSync(folder, { recursive: true, force: true })
    },
  }
}
