/** What the proxy and its shim in the page agree on. docs/proxy.md explains the shim. */

/** Where the shim points an EventSource that it closes at once. */
export const NO_EVENTS_PATH = '/__tapline/no-events'
/** A script that the relay serves slowly. The shim uses it to block the page while modules preload. */
export const PAUSE_PATH = '/__tapline/pause.js'

/** The id of the import map that names each module's current version, and the query parameter that holds the version. */
export const MODULE_MAP_ID = 'tapline-modules'
export const VERSION_PARAMETER = 'tapline-v'

/** Maps each `host:port` that the proxy forwards to its path prefix. The dev server's prefix is empty. */
export type ShimRoutes = Record<string, string>

/** The subprotocol of a socket that carries an event stream. A second subprotocol holds the last event's id. */
export const EVENTS_PROTOCOL = 'tapline-events'
/** The close code for a response that was not an event stream. An EventSource does not reconnect after it. */
export const NOT_A_STREAM = 4000

/**
 * Every request must carry the pairing cookie, so it carries the app's cookies too. This marker and the next
 * flag a request that would have had no cookies, and the proxy removes the marker and the cookies. This one
 * is appended to `Accept`, which unlike a custom header survives `no-cors` and redirects.
 */
export const NO_COOKIES_TYPE = 'tapline/no-cookies'
/** The same marker as the URL's last parameter, for requests on which a page cannot set a header. */
export const NO_COOKIES_PARAMETER = 'tapline-no-cookies'
