/** Works out which server handled a page's request. */
import { LOOPBACK } from '../../probes/core/loopback.ts'
import type { Tally } from './base/attempt-data.ts'
import { isSeenByProxy, isToolChatter } from './kinds/network.ts'
import type { LineOf } from './line.ts'

/** The device that made a request, with the URL of its current page. */
type Sender = { url?: string } | undefined

const HOST = /^(?:\w+:)?\/\/(\[[^\]/]*\]|[^/:?#]+)/
const HOST_AND_PORT = /^(?:\w+:)?\/\/([^/?#]+)/
const MAX_OTHER_SERVERS = 3

/** Whether the request was clearly handled by the app's server, and not by a static file server. */
export function isServersWork(line: LineOf<'network'>, device: Sender): boolean {
  const { method, status, url = '' } = line.data
  const isFileLike = isSeenByProxy(line) || /\.\w{2,5}(?:\?|$)/.test(url)
  if (isToolChatter(line.data)) return false
  if (isFileLike && method === 'GET' && Number(status) < 500) return false
  return isSeenByProxy(line) ? !!status : isAnsweredByApp(line, device)
}

/** Adds the request's host to the tally, if it is not the page's own. */
export function noteOtherServer(
  tally: Tally,
  { data: { url = '' } }: LineOf<'network'>,
  device: Sender,
): void {
  const [host, own] = [url, device?.url ?? ''].map((address) => HOST_AND_PORT.exec(address)?.[1])
  if (!host || !own || host === own || (tally.otherServers?.length ?? 0) >= MAX_OTHER_SERVERS) return
  tally.otherServers = [...new Set([...(tally.otherServers ?? []), host.slice(0, 80)])]
}

/** Whether the request got a response from the page's own host, or from this computer. */
export function isAnsweredByApp({ data: { url = '', status } }: LineOf<'network'>, device: Sender): boolean {
  if (!device) return false
  const host = HOST.exec(url)?.[1]
  const isApps = !host || LOOPBACK.test(host) || host === HOST.exec(device.url ?? '')?.[1]
  return isApps && Number(status) >= 200
}
