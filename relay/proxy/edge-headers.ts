import type { IncomingHttpHeaders } from 'node:http'

/**
 * The headers that Cloudflare adds. They are listed by name, since an app may send its own `CF-` headers,
 * such as `CF-Access-Client-Id`.
 */
const ADDED = new RegExp(
  `^(?:${[
    'cdn-loop|true-client-ip|x-real-ip',
    'cf-(?:connecting-.+|pseudo-ipv4|ray|request-id|visitor|worker|ew-via|warp-tag-id|cloudflared-.+)',
    'cf-(?:ip(?:country|city|continent|latitude|longitude)|region|(?:region|metro|postal)-code|timezone|device-type)',
  ].join('|')})$`,
)

export function cameThroughEdge(headers: IncomingHttpHeaders): boolean {
  return 'cf-ray' in headers || 'cf-connecting-ip' in headers || 'cdn-loop' in headers
}

/**
 * Returns a header's value as the phone sent it, or undefined if Cloudflare added the header. If the app
 * forwarded those headers to a site behind Cloudflare, the request would be refused.
 */
export function beforeEdge(name: string, value: string): string | undefined {
  // Cloudflare appends the phone's IP address to any that the app sent.
  if (name === 'x-forwarded-for') return value.replace(/,?[^,]*$/, '') || undefined
  return ADDED.test(name) ? undefined : value
}
