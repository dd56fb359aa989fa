/** How a page behind the proxy tells the relay which copies of the app's files it got. See docs/proxy.md. */

export const LOADED_PATH = '/loaded'
/** The `Server-Timing` metric that says when a copy left the dev server. A cache stores the header with the copy. */
export const SERVED_METRIC = 'tapline'
export const MAX_LOADS = 5000

export interface Load {
  /** Path and query. */
  url: string
  /** When the file was requested and when it had arrived, on the page's clock. */
  start: number
  end: number
  from: 'network' | 'cache' | 'worker'
  /** When the copy left the dev server, on the relay's clock. Browsers expose this only to a secure page. */
  servedAt?: number | undefined
}

/** The relay replies with the number of loads that it has, so that a page can resend those that a restart lost. */
export interface LoadReport {
  stream: string
  sentAt: number
  /** How many loads come before these. A page's first load is the page itself. */
  offset: number
  loads: Load[]
}
