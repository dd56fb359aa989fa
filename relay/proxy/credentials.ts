import type { IncomingHttpHeaders } from 'node:http'
import { NO_COOKIES_PARAMETER, NO_COOKIES_TYPE } from '../../probes/core/shim-wire.ts'

const IN_ADDRESS = new RegExp(`[?&]${NO_COOKIES_PARAMETER}$`)
const IN_ACCEPT = new RegExp(`(?:^|, *)${NO_COOKIES_TYPE}$`)

/**
 * Whether the shim marked this request as one for which, without Tapline, the browser would neither send nor
 * store cookies.
 */
export function omitsCookies(path: string, { accept = '' }: IncomingHttpHeaders): boolean {
  return IN_ADDRESS.test(path) || IN_ACCEPT.test(accept)
}

export function unmarkedPath(path: string): string {
  return path.replace(IN_ADDRESS, '')
}

export function unmarkedAccept(accept: string): string {
  return accept === NO_COOKIES_TYPE ? '*/*' : accept.replace(IN_ACCEPT, '')
}
