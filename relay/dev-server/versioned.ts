import { VERSION_PARAMETER } from '../../probes/core/shim-wire.ts'

/** Matches the URL parameter with which the proxy lets a phone cache a module's version. The dev server never sees it. */
const VERSION = new RegExp(`[?&]${VERSION_PARAMETER}=(\\w+)$`)

export function withVersion(path: string, version: string): string {
  return `${path}${path.includes('?') ? '&' : '?'}${VERSION_PARAMETER}=${version}`
}

export function versionIn(url: string): string | undefined {
  return VERSION.exec(url)?.[1]
}

export function withoutVersion(url: string): string {
  return url.replace(VERSION, '')
}
