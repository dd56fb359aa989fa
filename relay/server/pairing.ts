import { createHmac } from 'node:crypto'
import type { IncomingMessage } from 'node:http'
import { isSecret } from './http.ts'

export const DEEP_LINK_COOKIE = 'tapline_to'
const FORM_TYPE = /^(application\/x-www-form-urlencoded|multipart\/form-data)/
const COOKIE_SECONDS = 30 * 24 * 60 * 60

export interface PairingCookie {
  header(isHttps: boolean): string
  isOn(request: IncomingMessage): boolean
  /** Whether the request may reach the app. */
  admits(request: IncomingMessage, publicOrigin: string): boolean
}

/** Cookies ignore ports, so the name differs for each session. Neither the name nor the value reveals the secret. */
export function createPairingCookie(secret: string): PairingCookie {
  const derive = (purpose: string): string => createHmac('sha256', secret).update(purpose).digest('hex')
  const name = `tapline_${derive('name').slice(0, 10)}`
  const value = derive('value').slice(0, 40)

  const isOn = ({ headers }: IncomingMessage): boolean =>
    (headers.cookie ?? '')
      .split(/; */)
      .some((pair) => pair.startsWith(`${name}=`) && isSecret(pair.slice(name.length + 1), value))

  return {
    isOn,
    // A payment page returns with a cross-site POST, which carries no Lax cookie. So `admits` checks the site instead.
    header: (isHttps) =>
      `${name}=${value}; Path=/; Max-Age=${COOKIE_SECONDS}; HttpOnly; ${isHttps ? 'Secure; SameSite=None' : 'SameSite=Lax'}`,
    admits: (request, publicOrigin) =>
      isOn(request) && (!isCrossSite(request, publicOrigin) || isTopLevelNavigation(request)),
  }
}

function isCrossSite({ headers }: IncomingMessage, publicOrigin: string): boolean {
  const site = headers['sec-fetch-site']
  if (site) return site !== 'same-origin' && site !== 'none'
  // Safari before 16.4, and any browser on plain HTTP, sends no Sec-Fetch headers.
  if (headers.origin) return headers.origin !== publicOrigin
  return !!headers.referer && !headers.referer.startsWith(`${publicOrigin}/`)
}

function isTopLevelNavigation({ method, headers }: IncomingMessage): boolean {
  if (headers.upgrade) return false
  if (headers['sec-fetch-dest']) return headers['sec-fetch-dest'] === 'document'
  if (!/text\/html/.test(headers.accept ?? '')) return false
  // Only a navigation carries this header, and no script can set it.
  if (headers['upgrade-insecure-requests']) return true
  // Safari before 16.4 sends neither header over HTTPS. But unless its tracking prevention is off, it sends no cookie
  // for another site's frames and scripts. A script that could read the reply to a GET would have sent an Origin.
  const isSafari = /AppleWebKit\/60\d/.test(headers['user-agent'] ?? '')
  return isSafari && (method === 'POST' ? FORM_TYPE.test(headers['content-type'] ?? '') : !headers.origin)
}

/** The path that the browser asked for before it was paired. The "not paired" page saved that path in a cookie. */
export function deepLinkOf({ headers }: IncomingMessage): string | undefined {
  const saved = new RegExp(`(?:^|; *)${DEEP_LINK_COOKIE}=([^;]*)`).exec(headers.cookie ?? '')?.[1]
  const path = new URLSearchParams(`path=${saved ?? ''}`).get('path') ?? ''
  return /^\/(?!__tapline\/)[!-~]+$/.test(path) ? path : undefined
}
