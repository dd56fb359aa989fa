/**
 * A request that the browser makes by itself, which no script in the page can see: a document, or a file that
 * a document references.
 */
import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from 'node:http'
import { excerptOf } from './excerpt.ts'
import type { FormSecrets } from './form-secrets.ts'
import { isPageRequest } from './inject.ts'
import { readAlong } from './read-along.ts'

export interface PageRequest {
  id: string
  type: 'document' | 'resource'
  startedAt: number
  method: string
  /** Includes the query, and is not masked. */
  path: string
  status?: number | undefined
  /** The time until the response began. */
  ms: number
  /** Where a redirect leads. */
  location?: string | undefined
  excerpt?: string | undefined
  error?: string
  unfinished?: boolean
  slow?: boolean
}

export interface RequestWatcher {
  answered(response: IncomingMessage): void
  failed(error: string): void
}

const SLOW_MS = 1000
const UNFINISHED_MS = 3000
const MAX_PAGE_BYTES = 1024 * 1024
const FILE = /\.(?:[cm]?js|css|png|jpe?g|gif|webp|avif|svg|woff2?|ttf|otf|mp[34]|webm|webmanifest)$/i
/** The browser requests these files whether or not the app has them. */
const BROWSERS_OWN = /^\/(?:favicon\.ico|apple-touch-icon[\w-]*\.png|\.well-known\/.*)$|\.map$/

let requests = 0

function typeOf(headers: IncomingHttpHeaders, path: string): PageRequest['type'] | undefined {
  const [file = ''] = path.split('?', 1)
  if (headers['sec-purpose'] || headers.purpose) return undefined
  if (isPageRequest(headers)) return 'document'
  if (BROWSERS_OWN.test(file)) return undefined
  const destination = headers['sec-fetch-dest']
  // Requests that a script makes are recorded by the probe.
  if (destination) return destination === 'empty' ? undefined : 'resource'
  return FILE.test(file) || /^(?:image\/|text\/css)/.test(headers.accept ?? '') ? 'resource' : undefined
}

/**
 * Reports every document, and any other file that fails or is slow. A long request is reported twice: while pending,
 * and when it ends.
 */
export function watchPageRequest(
  req: IncomingMessage,
  res: ServerResponse,
  path: string,
  report: (request: PageRequest) => void,
  forms?: FormSecrets,
): RequestWatcher | undefined {
  const { headers, method = 'GET' } = req
  const type = typeOf(headers, path)
  if (!type) return undefined
  if (type === 'document') forms?.noteRequest(req, path)
  const startedAt = Date.now()
  const began = { id: `proxy-${startedAt}-${requests++}`, type, startedAt, method, path }
  const soFar = (): PageRequest => ({ ...began, ms: Date.now() - startedAt })
  const timer = setTimeout(() => report({ ...soFar(), unfinished: true }), UNFINISHED_MS).unref()
  res.once('close', () => clearTimeout(timer))

  async function answered(response: IncomingMessage): Promise<void> {
    clearTimeout(timer)
    const { statusCode: status = 0, headers: sent } = response
    const request = { ...soFar(), status, location: sent.location }
    const slow = request.ms >= SLOW_MS || undefined
    const mayHoldForm = type === 'document' && /html/i.test(sent['content-type'] ?? '')
    const reading = status >= 400 || mayHoldForm ? readAlong(response, MAX_PAGE_BYTES) : undefined
    if (mayHoldForm) void reading?.then((body) => body && forms?.notePage(body.toString()))
    if (status >= 400) {
      const body = await reading
      report({ ...request, excerpt: body && excerptOf(body, sent['content-type']) })
    } else if (isAppShell(response))
      report({ ...request, error: 'the server sent an HTML page in its place' })
    else if (type === 'document' || slow) report({ ...request, slow })
    response.once(
      'error',
      () => res.destroyed || report({ ...request, error: 'the server cut the response short' }),
    )
  }

  /** Whether the dev server answered a request for a missing file with its index page and status 200. */
  function isAppShell({ statusCode, headers: sent }: IncomingMessage): boolean {
    const isFile = /^(?:script|style|image|font|\w*worker)$/.test(`${headers['sec-fetch-dest']}`)
    return isFile && statusCode === 200 && /^text\/html/i.test(sent['content-type'] ?? '')
  }

  return {
    answered: (response) => void answered(response),
    failed(error) {
      clearTimeout(timer)
      report({ ...soFar(), error })
    },
  }
}
