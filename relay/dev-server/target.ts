import type { Target } from '../config.ts'
import { UsageError } from '../errors.ts'

const REMEDY = "Give the dev server's port or address, such as 5173 or http://localhost:5173/cart."

/** Reads a target as people type or paste it: `5173`, `:5173`, `localhost:5173/cart` or a full URL. */
export function parseTarget(text: string): Target {
  const refuse = (cause: string) => new UsageError('bad_target', `${JSON.stringify(text)} ${cause}.`, REMEDY)
  const typed = text.replace(/^[\s"'`“”‘’<]+|[\s"'`“”‘’>]+$/g, '').replace(/^([^/]*)：/, '$1:')
  const address = withScheme(typed)

  if (!/^https?:/i.test(address)) throw refuse('is not an http or https address')
  const port = /^[^/]*\/\/[^/?#]*:(\d+)(?:[/?#]|$)/.exec(address)?.[1]
  if (port && (Number(port) < 1 || Number(port) > 65_535)) throw refuse('has a port outside 1 to 65535')
  if (!URL.canParse(address)) throw refuse('is not a port or an address')

  const url = new URL(address)
  if (url.username || url.password) {
    throw new UsageError(
      'bad_target',
      'The address holds a user name or a password.',
      'Leave them out. The phone asks for them when the dev server does.',
    )
  }
  // Without this check, a mistyped port or command ("517x", "dev") would be taken for a host name.
  const hasHostName = /^(?:https?:\/\/|localhost\b|\[|\d+(?:\.\d+){3}|[\w.-]+\.[a-z])/i.test(typed)
  if (!port && !hasHostName) throw refuse('is not a port or an address')
  // Servers print the wildcard address that they are bound to, but a client cannot connect to that.
  if (url.hostname === '0.0.0.0' || url.hostname === '[::]') url.hostname = 'localhost'
  return { origin: url.origin, path: url.pathname + url.search + url.hash }
}

export function targetPort(target: Target): number {
  return portOf(new URL(target.origin))
}

/** Whether `url` names the dev server, under either scheme and any name for this computer. */
export function isTargetUrl(url: URL, target: Target): boolean {
  const own = new URL(target.origin)
  const sameHost = url.hostname === own.hostname || (isLoopback(url.hostname) && isLoopback(own.hostname))
  return sameHost && (url.port === own.port || portOf(url) === portOf(own))
}

/** Takes a URL's host name or a socket's address. */
export function isLoopback(host: string): boolean {
  return /^(?:(?:.+\.)?localhost|(?:::ffff:)?127(?:\.\d+){3}|0\.0\.0\.0|::1|\[::1?\])$/.test(host)
}

function portOf(url: URL): number {
  return Number(url.port || (url.protocol === 'https:' ? 443 : 80))
}

function withScheme(text: string): string {
  if (/^:?\d+(?:[/?#]|$)/.test(text)) return `http://localhost:${text.replace(/^:/, '')}`
  if (/^[a-z][a-z\d+.-]*:\/\//i.test(text)) return text
  // A path or a mistyped scheme is left without a host, so that it fails to parse.
  return /^(?:[/\\]|https?[:/])/i.test(text) ? 'http://' : `http://${text}`
}
