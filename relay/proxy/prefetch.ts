import type { IncomingMessage } from 'node:http'
import { PREFETCH_HEADER } from '../../probes/core/shim-wire.ts'
import { type Header, rewrite } from './headers.ts'

const CACHING = /^(?:cache-control|expires|pragma|vary|etag|last-modified)$/

/** Whether the shim is fetching a module into the cache, for an app that has too many for the tunnel. */
export function isPrefetch(req: IncomingMessage): boolean {
  return PREFETCH_HEADER in req.headers
}

/** Vite decides by the destination whether some files are sent as modules. */
export function asScriptRequest(headers: Header[]): Header[] {
  return rewrite(headers, (name, value) => {
    if (name === PREFETCH_HEADER) return undefined
    return name === 'sec-fetch-dest' ? 'script' : value
  })
}

/** Good for one page load: the shim then changes the cookies, and with no validator the copy is never revived. */
export function cachedForOneLoad(headers: Header[]): Header[] {
  const kept = rewrite(headers, (name, value) => (CACHING.test(name) ? undefined : value))
  return [...kept, ['Cache-Control', 'private, max-age=120'], ['Vary', 'Cookie']]
}
