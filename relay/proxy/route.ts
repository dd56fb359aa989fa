import type { Target } from '../config.ts'

/** How one request from a phone is routed to the dev server, or to a server listed with `--map`. */
export interface Route {
  /** Where the request goes. */
  target: Target
  /** The dev server, whose page made the request. */
  app: Target
  mapped: Target[]
  publicOrigin: string
  /** Path and query, as the server gets them. */
  path: string
  secrets: string[]
  /** Leave the public address in Host, Origin and Referer. */
  keepHost: boolean
  /** The app asked for no cookies to be sent or stored. */
  omitsCookies: boolean
  /**
   * Reports a change that could hide or cause a bug. The text must complete the sentence "The proxy had …".
   */
  noteChange(change: string): void
}

export function isMapped({ target, app }: Route): boolean {
  return target !== app
}
