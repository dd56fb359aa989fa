import type { IncomingMessage } from 'node:http'
import { SERVED_METRIC } from '../../probes/core/loaded-wire.ts'
import { MAX_FILE_BYTES } from '../sources/script.ts'
import { type Contents, contentsOf, isForeignUrl, pathOf, type Served } from '../sources/served-files.ts'
import type { Header } from './headers.ts'
import { readAlong } from './read-along.ts'
import type { Route } from './route.ts'

const MAX_URLS = 10_000
const MAX_TIMES = 20
const DATA_FILE = /\.(?:json|wasm)$/

export interface Answered {
  url: string
  route: Route
  response: IncomingMessage
  /** Undefined for any other response, and for every response from a mapped server. */
  type: 'page' | 'script' | 'style' | undefined
}

export interface ServedUrl extends Served {
  /** The latest times at which the file was sent or revalidated for any phone, oldest first. */
  times: number[]
  /** A browser may reuse its cached copy without revalidating it. */
  mayBeKept?: boolean
}

/** What the dev server has sent to phones since the relay started. */
export interface Traffic {
  /** Call this before the response's body is consumed. Returns headers to add to the response. */
  note(answered: Answered): Header[]
  urls: ReadonlyMap<string, ServedUrl>
  /** When a request for anything but a page, script or style was last answered. */
  lastAnswerAt(): number
}

export function createTraffic(): Traffic {
  const urls = new Map<string, ServedUrl>()
  let lastAnswerAt = 0

  function note({ url, response, type: codeType }: Answered): Header[] {
    const now = Date.now()
    if (!codeType) lastAnswerAt = now
    const type = codeType ?? (DATA_FILE.test(pathOf(url)) ? 'data' : undefined)
    if (!type || isForeignUrl(url)) return []

    const known = urls.get(url)
    const served: ServedUrl = { type, ...known, times: [...(known?.times ?? []), now].slice(-MAX_TIMES) }
    if (response.statusCode !== 304) {
      served.type = type
      served.modifiedAt = Date.parse(response.headers['last-modified'] ?? '') || undefined
      served.isImmutable = /\bimmutable\b/.test(response.headers['cache-control'] ?? '')
      served.mayBeKept = !/\bno-(?:cache|store)\b/.test(response.headers['cache-control'] ?? '')
      if (type === 'script' || type === 'style') served.contents = readContents(response, url)
    }
    urls.delete(url)
    urls.set(url, served)
    if (urls.size > MAX_URLS) urls.delete(urls.keys().next().value ?? '')
    return codeType ? [['Server-Timing', `${SERVED_METRIC};desc=${now}`]] : []
  }

  return { note, urls, lastAnswerAt: () => lastAnswerAt }
}

async function readContents(response: IncomingMessage, url: string): Promise<Contents | undefined> {
  const body = await readAlong(response, MAX_FILE_BYTES)
  return body && contentsOf(body, url)
}
