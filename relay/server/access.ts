import type { IncomingMessage } from 'node:http'
import { Refusal } from '../errors.ts'
import type { ProxyOptions } from '../proxy/proxy.ts'
import { isShimPath } from '../proxy/shim.ts'
import type { Secrets } from '../store/run-file.ts'
import { isSecret, notFound, pathAndQuery } from './http.ts'
import type { PairingCookie } from './pairing.ts'

/** Who may call which route, on every listener. */

const LOOPBACK = String.raw`(?:localhost|127(?:\.\d{1,3}){3}|\[::1\])(?::\d+)?`
const LOOPBACK_HOST = new RegExp(`^${LOOPBACK}$`, 'i')
const LOOPBACK_ORIGIN = new RegExp(String.raw`^https?://(?:[\w-]+\.(?=localhost))*${LOOPBACK}$`, 'i')
const EXTENSION_ORIGIN = /^(?:chrome|moz|safari-web|ms-browser)-extension:\/\/[\w.-]+$/i
const PROXY_HEADER = /^(?:cf-|x-forwarded-|forwarded$|x-real-ip$)/

/**
 * Who may call. `local`: any page or program on this computer. `programs`: a program or browser extension, but no web
 * page. `token`: whoever has the control token.
 */
type Audience = 'local' | 'programs' | 'token'

/** The parts of a server that only this computer reaches. */
export type LocalArea = 'conversations' | 'runs' | 'preflight' | 'log' | 'evidence' | 'control'

export interface AccessRule {
  area: LocalArea
  audience: Audience
  matches(request: IncomingMessage): boolean
}

/**
 * The rules of the relay's local listener. The first rule that matches decides. A request that matches none gets a 404.
 */
export const RELAY_RULES: AccessRule[] = [
  { area: 'preflight', audience: 'local', matches: ({ method }) => method === 'OPTIONS' },
  {
    area: 'log',
    audience: 'local',
    matches: ({ method, url = '' }) => method === 'POST' && /^\/(?:log|ingest\/[\w.-]+)$/.test(url),
  },
  { area: 'runs', audience: 'programs', matches: ({ url = '' }) => /^\/runs(?:\/|$)/.test(url) },
  { area: 'evidence', audience: 'local', matches: ({ url = '' }) => /^\/(?:health|sync)$/.test(url) },
  { area: 'control', audience: 'token', matches: ({ url = '' }) => /^\/(?:$|\?|api\/|feed\b)/.test(url) },
]

/** With `start --conversations`, this rule is tried before `RELAY_RULES`. */
export const CONVERSATIONS_RULE: AccessRule = {
  area: 'conversations',
  audience: 'programs',
  // A request for `/` that has an Authorization header is for the viewer instead.
  matches: ({ url = '', headers }) =>
    /^\/(?:conversations(?:[/?]|$)|shutdown$)/.test(url) || (url === '/' && !headers.authorization),
}

/** The rules of the viewer that runs without a relay, and of the feed on either server. */
export const TOKEN_ONLY_RULES: AccessRule[] = [{ area: 'control', audience: 'token', matches: () => true }]

/** Returns the area that a request is for. Throws if the caller may not reach that area. */
export function admitLocal(request: IncomingMessage, rules: AccessRule[], token: string): LocalArea {
  checkLocal(request)
  const rule = rules.find(({ matches }) => matches(request))
  if (!rule) throw notFound()
  if (rule.audience === 'programs') checkNotWebPage(request)
  if (rule.audience === 'token') checkToken(request, token)
  return rule.area
}

/** Checks headers, not the IP address: a tunnel connects from loopback too, and any web page can send requests there. */
export function checkLocal({ headers }: IncomingMessage): void {
  const refuse = (message: string): never => {
    const hint = 'From another machine or site, use the reportUrl that `tapline status` prints.'
    throw new Refusal(403, { code: 'not_local', message, hint })
  }
  for (const name in headers)
    if (PROXY_HEADER.test(name)) refuse('This listener refuses requests that came through a proxy.')
  if (!LOOPBACK_HOST.test(headers.host ?? ''))
    refuse('This listener answers only to localhost and 127.0.0.1.')
  const { origin } = headers
  if (origin !== undefined && !LOOPBACK_ORIGIN.test(origin) && !EXTENSION_ORIGIN.test(origin)) {
    refuse('This listener refuses requests from a page on another site.')
  }
}

function checkToken(request: IncomingMessage, token: string): void {
  const given =
    /^Bearer (.+)$/.exec(request.headers.authorization ?? '')?.[1] ?? pathAndQuery(request).query.get('token')
  if (isSecret(given, token)) return
  throw new Refusal(401, {
    code: 'no_token',
    message: 'This needs the session’s control token.',
    hint: 'Run `tapline view` for a new link, or use the feedUrl that `tapline status --json` prints.',
  })
}

/** A page sends no `Origin` when it loads a script or an image, but `Sec-Fetch-Site` still shows that a page asked. */
export function checkNotWebPage({ headers }: IncomingMessage): void {
  const { origin, 'sec-fetch-site': site = 'none' } = headers
  if (origin === undefined ? site === 'none' : EXTENSION_ORIGIN.test(origin)) return
  const hint = 'Call it from a program or a browser extension.'
  throw new Refusal(403, { code: 'web_page', message: 'This route is not served to web pages.', hint })
}

/** The areas of the device listener. Each needs a different secret. */
export type DeviceArea = 'report' | 'pairing' | 'app'

/** Returns a function that gives the area that a request's secret opens, or else reports the request to `onRefused`. */
export function createDeviceGuard(
  secrets: Secrets,
  cookie: PairingCookie,
  onRefused: ProxyOptions['onRefused'],
): (request: IncomingMessage, publicOrigin: string) => DeviceArea | undefined {
  return (request, publicOrigin) => {
    const { path } = pathAndQuery(request)
    const [, first, second, third] = path.split('/')
    const isOwn = first === '__tapline' && !isShimPath(path)
    if (isOwn && isSecret(second, secrets.report)) return 'report'
    if (isOwn && second === 'pair' && isSecret(third, secrets.pairing)) return 'pairing'
    if (!isOwn && cookie.admits(request, publicOrigin)) return 'app'

    // A wrong link may differ only slightly from the secret one, so never echo it.
    if (isOwn) onRefused({ path: '/__tapline/...', reason: 'the link is wrong or out of date' })
    else if (cookie.isOn(request)) onRefused({ path, reason: 'the request comes from another site' })
    else onRefused({ path, reason: 'that browser is not paired' })
    return undefined
  }
}
