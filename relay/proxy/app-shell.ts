import type { IncomingMessage } from 'node:http'

const MAX_WORKERS = 20

/**
 * A service worker stores the app's page with a plain fetch, and shows that copy from then on. This tells such a
 * fetch from others, so that the copy has the probe in it.
 */
export function createAppShellDetector(): (req: IncomingMessage, publicOrigin: string) => boolean {
  const workers = new Set<string>()
  return ({ headers, url = '/' }, publicOrigin) => {
    if (headers['service-worker'] === 'script' && workers.size < MAX_WORKERS) workers.add(url)
    const isFromWorker = workers.has(headers.referer?.slice(publicOrigin.length) ?? '')
    return isFromWorker && /^[^?]*\/(?:index\.html)?(?:\?|$)/.test(url)
  }
}
