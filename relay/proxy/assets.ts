import type { IncomingMessage } from 'node:http'
import { createUpstream, upstreamOrigin } from '../dev-server/upstream.ts'
import { mappedPrefix } from './mappings.ts'
import { readAlong } from './read-along.ts'
import { isMapped, type Route } from './route.ts'
import type { Answered } from './traffic.ts'

export interface Asset {
  type: string
  bytes: Buffer
  /** When the asset was sent to a phone. */
  at: number
}

/**
 * A cache of the images, style sheets and fonts that were sent to phones, keyed by path and query on the
 * public address.
 */
export interface Assets {
  /** Call this before the response's body is consumed. */
  note(answered: Answered): void
  /**
   * Returns undefined unless a phone has requested this exact URL. A file that the proxy saw only as a 304 is
   * fetched on the first call, and later calls return undefined.
   */
  get(url: string): Promise<Asset | undefined>
  close(): void
}

interface AssetOptions {
  ownPorts(): number[]
  now(): number
  onPassed(url: string): void
}

interface Passed {
  at: number
  size: number
  read(): Promise<Omit<Asset, 'at'> | undefined>
}

const ASSET_TYPE = /^(?:image\/[\w.+-]+|font\/[\w.+-]+|text\/css|application\/(?:x-)?font[\w.+-]*)/i
const MAX_ASSET_BYTES = 5 * 1024 * 1024
const MAX_BYTES = 64 * 1024 * 1024
const MAX_URLS = 5000
const FETCH_MS = 10_000

/** Fonts are also recognised by extension, since some servers send them all as `application/octet-stream`. */
function assetTypeOf(url: string, { statusCode, headers }: IncomingMessage): string | undefined {
  const contentType = headers['content-type'] ?? ''
  const isFont = /\.(?:woff2?|ttf|otf)(?:\?|$)/i.test(url) && !/^text\/html/.test(contentType)
  if (statusCode !== 200) return undefined
  return ASSET_TYPE.exec(contentType)?.[0].toLowerCase() ?? (isFont ? 'font/woff2' : undefined)
}

async function readAsset(response: IncomingMessage, type: string): ReturnType<Passed['read']> {
  const bytes = await readAlong(response, MAX_ASSET_BYTES)
  return bytes?.length ? { type, bytes } : undefined
}

/** Keeps assets in memory, and evicts the oldest. Nothing here is written to disk. */
export function createAssets({ ownPorts, now, onPassed }: AssetOptions): Assets {
  const upstream = createUpstream(ownPorts)
  const known = new Map<string, Passed>()
  let size = 0

  function forget(url: string): void {
    size -= known.get(url)?.size ?? 0
    known.delete(url)
  }

  function remember(url: string, passed: Passed): void {
    forget(url)
    known.set(url, passed)
    size += passed.size
    while (size > MAX_BYTES || known.size > MAX_URLS) forget(known.keys().next().value as string)
    onPassed(url)
  }

  /**
   * Sends no cookies and follows no redirect. `accept` matters: Vite sends a style sheet as a script unless
   * CSS is requested.
   */
  function fetchAgain({ target, path }: Route, accept: string): ReturnType<Passed['read']> {
    const headers = ['Host', upstreamOrigin(target).host, 'Accept', accept]
    return new Promise((resolve) => {
      const request = upstream.request(target, { method: 'GET', path, headers, pooled: false })
      const timer = setTimeout(() => request.destroy(), FETCH_MS).unref()
      request.on('error', () => resolve(undefined)).once('close', () => clearTimeout(timer))
      request.once('response', (response) => {
        const type = assetTypeOf(
          path,
          response.on('error', () => {}),
        )
        resolve(type ? readAsset(response, type) : undefined)
        if (!type) request.destroy()
      })
      request.end()
    })
  }

  function note({ route, response, type: codeType }: Answered): void {
    if (codeType === 'page' || codeType === 'script') return
    const url = (isMapped(route) ? mappedPrefix(route.target) : '') + route.path
    const at = now()
    const type = assetTypeOf(url, response)
    if (type)
      void readAsset(response, type).then(
        (asset) => asset && remember(url, { at, size: asset.bytes.length, read: async () => asset }),
      )
    else if (response.statusCode === 304 && !known.has(url)) {
      const accept = codeType === 'style' ? 'text/css,*/*;q=0.1' : 'image/*,*/*;q=0.8'
      // Fetch the file only once. Only the recording needs it, and the recording keeps its own copy.
      const read = (): ReturnType<Passed['read']> => {
        passed.read = async () => undefined
        return fetchAgain(route, accept)
      }
      const passed: Passed = { at, size: 0, read }
      remember(url, passed)
    }
  }

  return {
    note,
    async get(url) {
      const passed = known.get(url)
      const asset = await passed?.read()
      return passed && asset && { ...asset, at: passed.at }
    },
    close: upstream.close,
  }
}
