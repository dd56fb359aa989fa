import { UsageError } from '../errors.ts'

export const TIMINGS = {
  /** For `cloudflared --version`. A virus scanner can hold up a first run. */
  versionMs: 15_000,
  /** The wait for a host name. cloudflared gives up by itself after 15 s, and says why. */
  hostnameMs: 20_000,
  /** The wait from getting the host name to connecting to Cloudflare's edge. */
  connectMs: 45_000,
  startPollMs: 100,
  /** No look-up at all for this long after connecting. */
  dnsQuietMs: 5_000,
  dnsPollMs: 1_000,
  /** The total DNS wait, if the zone's name servers cannot be reached. */
  dnsBlindMs: 20_000,
  /** The total DNS wait, if those servers keep saying that the name is missing. */
  dnsLimitMs: 60_000,
  /** The time from the end of the DNS wait until the address is reported as `unverified`. */
  verifyMs: 30_000,
  /** The same time for the developer's own address, which should work at once. */
  verifyOwnMs: 3_000,
  verifyPollMs: 500,
  requestMs: 10_000,
  /** Between polls of `/ready`, and between checks of an address that is failing. */
  pollMs: 3_000,
  /** Between checks of an address that works. */
  checkMs: 30_000,
  /** A restart changes the address and cuts the phone off, so wait this long for an outage to end. */
  outageMs: 90_000,
  /** The wait before each restart. When they are used up, the tunnel has failed. */
  restartDelaysMs: [1_000, 5_000, 20_000, 60_000, 120_000],
  rateLimitMs: 300_000,
  /** Once a tunnel has lasted this long, its count of restarts is reset. */
  stableMs: 600_000,
  /** From SIGTERM to SIGKILL. */
  killMs: 2_000,
}

export type Timings = typeof TIMINGS

export interface DnsSettings {
  /** The resolvers used to find the zone's name servers. Defaults to the system's. */
  servers?: string[]
  /** The port that the zone's name servers listen on. */
  port: number
}

export interface TunnelSettings {
  timings: Timings
  env: NodeJS.ProcessEnv
  /** Where the check of the public address connects, instead of looking its name up. */
  connectTo?: { host: string; port: number }
  /** Absent when there is no DNS to wait for. */
  dns?: DnsSettings
  /** Trusted instead of Node's certificate authorities. */
  ca?: string
}

export type Overrides = Partial<Pick<TunnelSettings, 'env' | 'dns' | 'ca'>> & { timings?: Partial<Timings> }

export function settingsFrom({ timings, env = process.env, dns, ca }: Overrides): TunnelSettings {
  const connectTo = env.TAPLINE_CONNECT_TO ? parseConnectTo(env.TAPLINE_CONNECT_TO) : undefined
  return {
    timings: { ...TIMINGS, ...timings },
    env,
    connectTo,
    dns: dns ?? (connectTo ? undefined : { port: 53 }),
    ca,
  }
}

function parseConnectTo(text: string): TunnelSettings['connectTo'] {
  const [, host, port] = /^(127(?:\.\d{1,3}){3}):([1-9]\d*)$/.exec(text) ?? []
  if (host && Number(port) <= 65_535) return { host, port: Number(port) }
  throw new UsageError(
    'bad_connect_to',
    `TAPLINE_CONNECT_TO is ${JSON.stringify(text)}, which is not a loopback address and port.`,
    'Unset it, or write it as 127.0.0.1:<port>.',
  )
}
