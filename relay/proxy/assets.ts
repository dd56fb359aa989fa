import type { IncomingMessage } from 'node:http'
import { readAlong } from './read-along.ts'

export interface Asset {
  type: string
  bytes: Buffer
}

/** The pictures, style sheets and fonts that have gone to phones. They stay in memory until a film names one. */
export interface Assets {
  note(url: string, response: IncomingMessage): void
  /** Null for one that the phone had cached, so that only a 304 has passed. */
  get(url: string): Asset | null | undefined
  onAdded?(url: string): void
}

export const ASSET_TYPE = /^(?:image\/[\w.+-]+|font\/[\w.+-]+|text\/css|application\/(?:x-)?font[\w.+-]*)/i
export const MAX_ASSET_BYTES = 5 * 1024 * 1024
const ASSET_FILE = /\.(?:png|jpe?g|gif|webp|avif|svg|ico|css|woff2?|ttf|otf)(?:\?|$)/i
const MAX_BYTES = 64 * 1024 * 1024
const MAX_URLS = 5000

/** Some servers call every font `application/octet-stream`. */
export function assetTypeOf(url: string, contentType = ''): string | undefined {
  const isFont = /\.(?:woff2?|ttf|otf)(?:\?|$)/i.test(url) && !/^text\//.test(contentType)
  return ASSET_TYPE.exec(contentType)?.[0].toLowerCase() ?? (isFont ? 'font/woff2' : undefined)
}

export function createAssets(): Assets {
  const known = new Map<string, Asset | null>()
  let size = 0

  function forget(url: string): void {
    size -= known.get(url)?.bytes.length ?? 0
    known.delete(url)
  }

  function keep(url: string, asset: Asset | null): void {
    forget(url)
    known.set(url, asset)
    size += asset?.bytes.length ?? 0
    while (size > MAX_BYTES || known.size > MAX_URLS) forget(known.keys().next().value as string)
    assets.onAdded?.(url)
  }

  const assets: Assets = {
    get: (url) => known.get(url),
    note(url, response) {
      if (response.statusCode === 304 && ASSET_FILE.test(url) && !known.has(url)) keep(url, null)
      const type = response.statusCode === 200 && assetTypeOf(url, response.headers['content-type'])
      if (type)
        void readAlong(response, MAX_ASSET_BYTES).then((bytes) => bytes?.length && keep(url, { type, bytes }))
    },
  }
  return assets
}
