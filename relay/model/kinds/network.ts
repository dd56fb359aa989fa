import { shortHash } from '../../../probes/core/text.ts'
import { clip, compact, duration, words } from '../../plain.ts'
import { lastingPath, shortUrl } from '../base/addresses.ts'
import { loggedText } from '../base/app-errors.ts'
import { type BodyError, bodyErrorText, errorInBody } from '../base/body-errors.ts'
import { isObject } from '../base/json.ts'
import { defineKind, withAnyName } from '../base/kind.ts'
import * as is from '../base/schema.ts'

const request = is.object({
  /** A slow request is recorded as `unfinished`, and again with the same id when it ends. */
  id: is.optional(is.either(is.number, is.string)),
  unfinished: is.optional(is.boolean),
  method: is.optional(is.string),
  url: is.optional(is.string),
  status: is.optional(is.either(is.number, is.string)),
  /** The time until the response began. */
  ms: is.optional(is.number),
  streaming: is.optional(is.boolean),
  /** The app cancelled the response's body. */
  cancelled: is.optional(is.boolean),
  /** Recording was paused while the request was open, so the rest of it is unknown. */
  paused: is.optional(is.boolean),
  /** These two are set only by the proxy, for a document or for a file that a document refers to. */
  slow: is.optional(is.boolean),
  location: is.optional(is.string),
  error: is.anyJson,
  requestHeaders: is.anyJson,
  requestBody: is.anyJson,
  responseHeaders: is.anyJson,
  responseBody: is.anyJson,
  /** This field and those below are for sockets and event streams. */
  event: is.optional(is.string),
  body: is.anyJson,
  code: is.optional(is.number),
  wasClean: is.optional(is.boolean),
  /** Differs between workers that have the same script, and so the same name. */
  workerId: is.optional(is.string),
})
type Request = is.TypeOf<typeof request>

/** Where the dev servers of webpack, Next.js and others talk to their own clients. */
const TOOL_PATH =
  /\/(?:_next\/(?:webpack-)?hmr|__webpack_hmr|sockjs-node|__vite_ping|__nextjs_|_next\/static\/development\/)|\.hot-update\.json/

export function isToolChatter({ url = '' }: Request): boolean {
  return TOOL_PATH.test(url)
}

function hasFailed({ status, error, unfinished, event, wasClean }: Request): boolean {
  return Number(status) >= 400 || !!error || !!unfinished || event === 'error' || wasClean === false
}

export function isSeenByProxy({ name }: { name: string }): boolean {
  return name === 'document' || name === 'resource'
}

/** The page's own `load` line already reports this request. */
function isPlainPageLoad({ name, data }: { name: string; data: Request }): boolean {
  return name === 'document' && data.method === 'GET' && !hasFailed(data) && !data.location && !data.slow
}

function errorDespiteStatus({ status, responseBody }: Request): BodyError | undefined {
  return Number(status) < 300 ? errorInBody(responseBody) : undefined
}

/** A mini program's host appends a GET request's `data` to the URL as a query. */
function addressOf(name: string, { method, url = '', requestBody: given }: Request): string {
  if (name !== 'request' || method !== 'GET' || !given) return url
  const text = (value: unknown): string => (typeof value === 'string' ? value : compact(value))
  const query = isObject(given)
    ? Object.entries(given)
        .map(([key, value]) => `${key}=${text(value)}`)
        .join('&')
    : text(given)
  return query ? `${url}${url.includes('?') ? '&' : '?'}${query}` : url
}

function outcomeOf(request: Request): string {
  const { status, unfinished, error, paused } = request
  const inBody = errorDespiteStatus(request)
  if (inBody) return `${status} but ${inBody.sign}`
  if (status) return error ? `${status} failed` : String(status)
  if (unfinished) return 'unfinished'
  if (paused) return 'not recorded'
  return error ? 'failed' : 'sent'
}

export const network = defineKind({
  schema: withAnyName(request),
  isEvidence: true,
  text({ name, data }, origin) {
    const { method, status, ms, error, unfinished, streaming, event, body, code, responseBody } = data
    const address = clip(shortUrl(addressOf(name, data), origin), 120)
    if (event)
      return words(
        name,
        event,
        address,
        code,
        body !== undefined && compact(body),
        error !== undefined && loggedText(error),
      )
    const inBody = errorDespiteStatus(data)
    return words(
      name === 'beacon' ? 'beacon' : method,
      address,
      status || undefined,
      data.location && `-> ${clip(shortUrl(data.location, origin), 80)}`,
      error !== undefined && `failed: ${loggedText(error)}`,
      unfinished && 'unfinished after',
      ms !== undefined && name !== 'beacon' && duration(ms),
      inBody && bodyErrorText(inBody),
      data.slow && '(slow)',
      streaming && 'streaming',
      data.cancelled && 'cancelled by the app',
      data.paused && '(the rest was not recorded: paused)',
      Number(status) >= 400 &&
        responseBody !== undefined &&
        clip(loggedText(responseBody), name === 'document' ? 140 : 80),
    )
  },
  isRoutine: (line) => isPlainPageLoad(line) || isToolChatter(line.data),
  rank({ name, data }) {
    if (data.slow) return { group: 'slow request', subject: name }
    if (!hasFailed(data) && !errorDespiteStatus(data)) return name === 'document' ? 'context' : 'ordinary'
    return { group: 'request', subject: shortHash(String(data.url).replace(/\?.*/, '')) }
  },
  identity: ({ data: { id: _id, ms: _ms, responseHeaders: _headers, workerId: _worker, ...lasting } }) =>
    lasting,
  step({ name, data }) {
    if (isPlainPageLoad({ name, data }) || isToolChatter(data)) return undefined
    if (name === 'resource' && !hasFailed(data)) return undefined
    const path = lastingPath(data.url)
    if (data.event) return { what: `${name} ${data.event} ${path}` }
    return { what: `${data.method} ${path}`, value: outcomeOf(data) }
  },
  diffOrder: 5,
  tone({ data }) {
    if (data.unfinished || errorDespiteStatus(data)) return 'warning'
    return hasFailed(data) ? 'error' : undefined
  },
  panels: ({ data: { requestBody, responseBody, requestHeaders, responseHeaders, ...rest } }) => [
    { title: 'Request body', value: requestBody },
    { title: 'Response body', value: responseBody },
    { title: 'Request headers', value: requestHeaders },
    { title: 'Response headers', value: responseHeaders },
    { title: 'Request', value: rest },
  ],
})
