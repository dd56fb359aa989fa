const RANDOM_ID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|\b(?!\d+\b)[\da-f]{16,}\b/gi
/** Ids and timestamps change on every run, so comparisons ignore them. */
const VOLATILE = new RegExp(`${RANDOM_ID.source}|\\d{4,}`, 'gi')

/** Unlike `withoutIds`, this keeps plain numbers. */
export function withoutRandomIds(text: string, placeholder: string): string {
  return text.replace(RANDOM_ID, placeholder)
}

export function withoutIds(text: string, placeholder = ':id'): string {
  return text.replace(VOLATILE, placeholder)
}

/** A URL's path without ids, which stays the same from one run to the next. */
export function lastingPath(url = ''): string {
  return withoutIds(url.replace(/^\w+:\/\/[^/]*|[?#].*/g, ''))
}

/** Drops the app's origin or a tunnel's host name, which is long and is the same on every line. */
export function shortUrl(url = '', origin?: string): string {
  if (origin && url.startsWith(`${origin}/`)) return url.slice(origin.length)
  return url.replace(/^(?:http|ws)s?:\/\/[\w-]+\.trycloudflare\.com(?=\/)/, '')
}
