import { Resolver } from 'node:dns/promises'
import { errorCode } from '../errors.ts'
import type { DnsSettings, Timings } from './settings.ts'
import { sleep, stopwatch } from './wait.ts'

const QUERY_TIMEOUT_MS = 2_000
const MAX_NAME_SERVERS = 4

type Publication = 'published' | 'missing' | 'unknown'

/**
 * Waits until a new tunnel's name is safe to look up. Returns false if the name is still missing at the time limit. A
 * resolver that is asked too early remembers "no such name" for half an hour, for the phone as well.
 */
export async function awaitPublication(
  hostname: string,
  { dns, timings, signal }: { dns: DnsSettings; timings: Timings; signal: AbortSignal },
): Promise<boolean> {
  const elapsed = stopwatch()
  // Some routers intercept all DNS queries, so wait a little even before asking the zone's own servers.
  await sleep(timings.dnsQuietMs, signal)
  let seenMissing = false
  for (;;) {
    const answer = await askZone(hostname, dns, signal)
    if (answer === 'published') return true
    seenMissing ||= answer === 'missing'
    if (elapsed() >= (seenMissing ? timings.dnsLimitMs : timings.dnsBlindMs)) return !seenMissing
    await sleep(timings.dnsPollMs, signal)
  }
}

/** Asks the zone's own name servers, which cache nothing. The name is never sent to the system's resolver. */
export async function askZone(hostname: string, dns: DnsSettings, signal: AbortSignal): Promise<Publication> {
  async function query(servers: string[] | undefined, type: 'resolveNs' | 'resolve4', name: string) {
    signal.throwIfAborted()
    const resolver = new Resolver({ timeout: QUERY_TIMEOUT_MS, tries: 1 })
    if (servers) resolver.setServers(servers)
    const cancel = () => resolver.cancel()
    signal.addEventListener('abort', cancel)
    return resolver[type](name).finally(() => signal.removeEventListener('abort', cancel))
  }

  async function ask(nameServer: string): Promise<Publication> {
    const [address] = await query(dns.servers, 'resolve4', nameServer).catch(() => [])
    if (!address) return 'unknown'
    return query([`${address}:${dns.port}`], 'resolve4', hostname).then(
      () => 'published',
      (error) => (['ENOTFOUND', 'ENODATA'].includes(errorCode(error) ?? '') ? 'missing' : 'unknown'),
    )
  }

  const zone = hostname.slice(hostname.indexOf('.') + 1)
  const nameServers = await query(dns.servers, 'resolveNs', zone).catch(() => [])
  const answers = await Promise.all(nameServers.slice(0, MAX_NAME_SERVERS).map(ask))
  signal.throwIfAborted()
  // The phone's resolver may ask any of these servers, so wait if even one lacks the name.
  if (answers.includes('missing')) return 'missing'
  return answers.includes('published') ? 'published' : 'unknown'
}
