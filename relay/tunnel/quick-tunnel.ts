import { awaitAddress, checkAddress, type Miss } from './check.ts'
import type { Connector } from './connector.ts'
import type { TunnelContext } from './context.ts'
import { askZone, awaitPublication } from './dns.ts'
import { noHostname, notConnected, tunnelLost } from './failures.ts'
import { poll, sleep, stopwatch } from './wait.ts'

const NOT_PUBLISHED: Miss = { reason: "Cloudflare has not published the address's name yet." }
const DISCONNECTED = 'The connection to Cloudflare was lost.'
const UNVERIFIED_HINT =
  "Try the address on the phone: only this computer's DNS or proxy may be at fault. If it fails there too, use mobile data or --lan."
/** One slow response is not an outage, and neither is the first check after a laptop wakes. */
const MISSES_TO_WARN = 2
const MISSES_TO_GIVE_UP = 3

/** Waits for a newly started cloudflared to serve an address, then monitors that address until it is lost. */
export async function runQuickTunnel(connector: Connector, context: TunnelContext): Promise<never> {
  const { dns, timings, signal } = context
  const hostname = await awaitConnection(connector, context)
  const origin = `https://${hostname}`
  let published = !dns || (await awaitPublication(hostname, { dns, timings, signal }))

  async function check(): Promise<Miss | undefined> {
    published ||= !dns || (await askZone(hostname, dns, signal)) !== 'missing'
    return published ? checkAddress(origin, context) : NOT_PUBLISHED
  }

  const miss = published ? await awaitAddress(origin, context) : NOT_PUBLISHED
  return watch({ connector, origin, check, miss }, context)
}

async function awaitConnection(connector: Connector, { timings, signal }: TunnelContext): Promise<string> {
  const pace = { everyMs: timings.startPollMs, signal }
  const hostname = await poll(connector.hostname, { ...pace, forMs: timings.hostnameMs })
  if (!hostname) throw noHostname()
  // The host name is printed even when no connection will ever succeed.
  if (!(await poll(connector.isConnected, { ...pace, forMs: timings.connectMs })))
    throw notConnected(connector)
  return hostname
}

interface Watched {
  connector: Connector
  origin: string
  check(): Promise<Miss | undefined>
  /** The outcome of the first checks. */
  miss: Miss | undefined
}

async function watch({ connector, origin, check, miss }: Watched, context: TunnelContext): Promise<never> {
  const { timings, signal, report } = context
  let verified = false
  let sinceCheck = stopwatch()
  let sinceHealthy = stopwatch()
  let misses = 0
  let connected = true

  for (;;) {
    verified ||= connected && !miss
    // An address that was never verified may be this computer's fault, and a 429 means a busy tunnel, not a dead one.
    const failedCheck = verified && miss?.status !== 429 ? miss?.reason : undefined
    const outage = connected ? failedCheck : DISCONNECTED
    if (outage) {
      misses++
      if (misses >= MISSES_TO_GIVE_UP && sinceHealthy() >= timings.outageMs) throw tunnelLost(outage)
      if (!connected || misses >= MISSES_TO_WARN) report({ state: 'reconnecting', origin, reason: outage })
    } else {
      misses = 0
      sinceHealthy = stopwatch()
      if (verified) report({ state: 'ready', origin })
      else report({ state: 'unverified', origin, reason: miss?.reason, hint: UNVERIFIED_HINT })
    }

    await sleep(timings.pollMs, signal)
    connected = await connector.isConnected()
    signal.throwIfAborted()
    // Over HTTP/2, /ready stays 200 for minutes after the network has gone, so it is not trusted alone.
    if (connected && (outage || miss || sinceCheck() >= timings.checkMs)) {
      miss = await check()
      sinceCheck = stopwatch()
    }
  }
}
