import { intercept } from '../core/patch.ts'
import { NO_COOKIES_PARAMETER, NO_COOKIES_TYPE } from '../core/shim-wire.ts'

const { Headers } = window

/**
 * Whether a URL leads to a mapped server.
 * On the computer that is another origin, which gets cookies only if the app asks.
 */
function isMapped(address: unknown): address is string {
  return typeof address === 'string' && address.startsWith(`${location.origin}/__tapline/to/`)
}

export function withoutCookies(address: string): string {
  return address.replace(
    /^[^#]*/,
    (start) => `${start}${/\?/.test(start) ? '&' : '?'}${NO_COOKIES_PARAMETER}`,
  )
}

/**
 * The relay refuses requests without the pairing cookie. So a fetch always sends cookies, and if the app
 * wanted none, it tells the proxy to drop them.
 */
export function withPairingCookie(address: string, options: RequestInit): RequestInit {
  const { credentials } = options
  const headers = new Headers(options.headers)
  if (credentials === 'omit' || (credentials !== 'include' && isMapped(address))) {
    headers.append('Accept', NO_COOKIES_TYPE)
  }
  return { ...options, headers, credentials: 'same-origin' }
}

/** Does the same for XHR and EventSource, which omit cookies only when they call another origin. */
export function markCallsWithoutCookies(): void {
  const { prototype } = XMLHttpRequest
  const { setRequestHeader } = prototype
  const mapped = new WeakSet<XMLHttpRequest>()
  intercept(prototype, 'open', {
    apply(open, xhr, args) {
      Reflect.apply(open, xhr, args)
      if (isMapped(args[1])) mapped.add(xhr)
      else mapped.delete(xhr)
    },
  })
  intercept(prototype, 'send', {
    apply(send, xhr, args) {
      if (mapped.delete(xhr) && !xhr.withCredentials) setRequestHeader.call(xhr, 'Accept', NO_COOKIES_TYPE)
      return Reflect.apply(send, xhr, args)
    },
  })
  intercept(window, 'EventSource', {
    construct(Native, args, Subclass) {
      const [address, init] = args
      const isAnonymous = isMapped(address) && !init?.withCredentials
      return Reflect.construct(Native, isAnonymous ? [withoutCookies(address), init] : args, Subclass)
    },
  })
}
