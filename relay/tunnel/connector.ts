import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { cleanEnv } from './binary.ts'
import type { TunnelContext } from './context.ts'
import { get } from './get.ts'
import { type Log, openLog } from './log.ts'
import { reapOrphan, spawnGuarded } from './watchdog.ts'

const DRAIN_MS = 5_000
const BANNER = /\|\s+https:\/\/(\S+)\s+\|/
const METRICS_LINE = /metrics server on 127\.0\.0\.1:(\d+)/
const REJECTED_FLAG = /flag provided but not defined: -+([\w-]+)/
const TUNNEL_HOSTNAME = /^(?!api\.)[a-z0-9-]+\.trycloudflare\.com$/

/** Without these two flags, a Quick Tunnel never falls back from QUIC to HTTP/2, or takes minutes to. */
export const QUIC_THEN_HTTP2 = ['--protocol', 'auto', '--max-edge-addr-retries', '0']
export const HTTP2_ONLY = ['--protocol', 'http2']

/** One run of cloudflared. All of the run's state is here, so an old run cannot disturb a new one. */
export interface Connector {
  log: Log
  /** Filled in as cloudflared prints and exits. */
  facts: { hostname?: string; metricsPort?: number; rejectedFlag?: string; exitCode?: number | null }
  /** Aborted once cloudflared has exited and all its output has been read. */
  exited: AbortSignal
  hostname(): Promise<string | undefined>
  isConnected(): Promise<boolean>
  stop(): Promise<void>
}

export async function startConnector(
  program: string,
  transport: string[],
  { port, folder, env, timings, redact, signal, ports }: TunnelContext,
): Promise<Connector> {
  const config = join(folder, 'cloudflared.yml')
  const pidFile = join(folder, 'cloudflared.pid')
  const reap = () => reapOrphan(pidFile, `--config ${config} `)
  await reap()
  // Given this empty config, cloudflared ignores the user's config, whose ingress rules would override --url.
  await writeFile(config, '{}\n', { mode: 0o600 })
  signal.throwIfAborted()

  const log = openLog(join(folder, 'cloudflared.log'), redact)
  const facts: Connector['facts'] = {}
  const exit = new AbortController()
  const args = [
    'tunnel',
    '--no-autoupdate',
    '--metrics',
    '127.0.0.1:0',
    '--config',
    config,
    ...transport,
    '--grace-period',
    '1s',
    '--management-diagnostics=false',
    '--url',
    `http://127.0.0.1:${port}`,
  ]
  const child = spawnGuarded({ program, args, env: cleanEnv(env), pidFile, killMs: timings.killMs })

  function read(line: string): void {
    log.write(line)
    noteFacts(facts, line)
    if (facts.metricsPort) ports.add(facts.metricsPort)
  }

  let reaped: Promise<void> | undefined
  child.on('error', (error) => log.write(error.message))
  child.on('exit', () => {
    reaped = reap()
    // A process that escaped the watchdog may still hold the pipes, and must not delay a restart or a stop.
    setTimeout(() => {
      child.stdout.destroy()
      child.stderr.destroy()
    }, DRAIN_MS).unref()
  })
  const closed = new Promise<void>((resolve) => {
    child.on('close', (code) => {
      facts.exitCode = code
      ports.delete(facts.metricsPort ?? 0)
      exit.abort()
      resolve()
    })
  })
  // Keep reading stdout and stderr: when a pipe is full, cloudflared stalls requests but still reports that it is ready.
  for (const input of [child.stdout, child.stderr]) createInterface({ input }).on('line', read)

  async function metrics(path: string) {
    if (!facts.metricsPort) return undefined
    const url = new URL(path, `http://127.0.0.1:${facts.metricsPort}`)
    return get(url, { timeoutMs: timings.requestMs, signal }).catch(() => undefined)
  }

  return {
    log,
    facts,
    exited: exit.signal,
    async hostname() {
      if (facts.hostname) return facts.hostname
      const answer = await metrics('/quicktunnel')
      return tunnelHostname(answer?.body.match(/"hostname":\s*"([^"]+)"/)?.[1])
    },
    isConnected: async () => (await metrics('/ready'))?.status === 200,
    async stop() {
      child.stdin.destroy()
      await closed
      await reaped
    },
  }
}

/** The first mention of each fact counts. */
export function noteFacts(facts: Connector['facts'], line: string): void {
  facts.hostname ??= tunnelHostname(BANNER.exec(line)?.[1])
  facts.metricsPort ??= Number(METRICS_LINE.exec(line)?.[1]) || undefined
  facts.rejectedFlag ??= REJECTED_FLAG.exec(line)?.[1]
}

function tunnelHostname(name: string | undefined): string | undefined {
  return name && TUNNEL_HOSTNAME.test(name) ? name : undefined
}
